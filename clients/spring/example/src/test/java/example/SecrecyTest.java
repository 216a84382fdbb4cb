package example;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class SecrecyTest {
  private final String user = Site.newUser();

  @Test
  void noIdWorksAsACookie() {
    String id = Probe.run(Browser.of(user), Site.A, it -> it.getSession().getId()).body();
    String listed = Site.handstamp().sessions(user).get(0).id();
    assertThat(id).startsWith(listed);
    assertThat(new Browser(id).user(Site.A)).isNull();
    assertThat(new Browser(listed).user(Site.A)).isNull();
  }

  @Test
  void noTokenReachesTheStoreOrSpringsMostDetailedLog() {
    Runnable visits =
        () -> {
          Browser browser = new Browser().openForm(Site.A);
          browser.get(Site.A, "/notes/a");
          browser.login(Site.B, user);
          assertThat(Site.data(user).toString()).contains("SavedRequest").doesNotContain("hs1_");
          Browser stale = new Browser(browser.token());
          Site.RELAY.during(Relay.Fault.CUT, () -> browser.get(Site.A, "/me"));
          browser.openForm(Site.A).post(Site.A, "/logout", "");
          stale.user(Site.B);
        };
    assertThat(traceOf(visits, "org.springframework", "org.apache.hc", "handstamp"))
        .contains("Changed session id", "Invalidated session", "answering 503")
        .doesNotContain("hs1_", Site.KEY);
  }

  private static String traceOf(Runnable action, String... names) {
    StringBuffer log = new StringBuffer();
    var appender =
        new AppenderBase<ILoggingEvent>() {
          @Override
          protected void append(ILoggingEvent event) {
            log.append(event.getFormattedMessage());
            log.append(ThrowableProxyUtil.asString(event.getThrowableProxy()));
          }
        };
    appender.start();
    var loggers = Stream.of(names).map(name -> (Logger) LoggerFactory.getLogger(name)).toList();
    for (Logger logger : loggers) {
      logger.setLevel(Level.TRACE);
      logger.setAdditive(false);
      logger.addAppender(appender);
    }
    try {
      action.run();
      return log.toString();
    } finally {
      for (Logger logger : loggers) {
        logger.setLevel(null);
        logger.setAdditive(true);
        logger.detachAppender(appender);
      }
    }
  }
}
