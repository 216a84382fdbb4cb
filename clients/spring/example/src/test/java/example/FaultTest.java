package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FaultTest {
  private final String user = Site.newUser();
  private final Browser browser = Browser.of(user);

  private static void assertUnavailable(Browser.Reply reply) {
    assertThat(reply.status()).as("%s", reply).isEqualTo(503);
    assertThat(reply.cookies()).isEmpty();
    assertThat(reply.location()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"CUT", "NOT_FOUND"})
  void unreachableServerIs503AndTheCookieWorksAfterwards(Relay.Fault fault) {
    assertUnavailable(Site.RELAY.during(fault, () -> browser.get(Site.A, "/me")));
    assertUnavailable(Site.RELAY.during(fault, () -> browser.post(Site.A, "/logout", "")));
    assertThat(browser.user(Site.A)).isEqualTo(user);
  }

  @Test
  void silentServerIs503AtTheDeadline() {
    try (var hasty = Site.instance("handstamp.deadline=300ms")) {
      assertUnavailable(Site.RELAY.during(Relay.Fault.SILENT, () -> browser.get(hasty, "/me")));
    }
  }

  @Test
  void storeDownIs503AndTheCookieWorksAfterwards() {
    Browser guest = new Browser().openForm(Site.A);
    Site.withoutRedis(
        () -> {
          Site.await("the server's lease to end", () -> !browser.get(Site.A, "/me").isOk());
          assertUnavailable(browser.get(Site.B, "/me"));
          assertUnavailable(guest.login(Site.A, user));
          assertThatThrownBy(() -> Site.handstamp().kick(user)).hasMessageContaining("unavailable");
        });
    Site.await("Redis to load its data", () -> browser.get(Site.A, "/me").isOk());
  }

  @Test
  void wrongApiKeyIs503AndNotALogout() {
    try (var wrong = Site.instance("handstamp.api-key=not-the-key")) {
      assertUnavailable(browser.get(wrong, "/me"));
    }
    assertThat(browser.user(Site.A)).isEqualTo(user);
  }

  @Test
  void cookieNameThatIsNotTheServersFailsWithTheFix() {
    try (var wrong = Site.instance("handstamp.cookie-name=other")) {
      Function<HttpServletRequest, ?> start = it -> catchThrowable(() -> it.getSession().getId());
      StringBuffer error = new StringBuffer();
      assertThat(Probe.run(new Browser(), wrong, start.andThen(error::append)).status())
          .isEqualTo(500);
      assertThat(error).contains("set handstamp.cookie-name=__Host-session");
    }
  }

  @Test
  void writeWhoseAnswerIsLostIs503AndIsSentOnce() {
    Supplier<Browser.Reply> write =
        () -> Probe.with(browser, it -> it.getSession().setAttribute("a", 1));
    Runnable lost =
        () -> assertUnavailable(Site.RELAY.during(Relay.Fault.LOSE_ANSWER_TO_WRITE, write));
    assertThat(Site.RELAY.calls(lost)).containsOnlyOnce("PATCH /v1/session/data");
  }

  @Test
  void connectionsClosedWhileIdleFailNeitherAReadNorAWrite() throws IOException {
    Site.atOnce(8, i -> browser.user(Site.A));
    Site.RELAY.closeConnections();
    assertThat(browser.user(Site.A)).isEqualTo(user);
    Site.RELAY.closeConnections();
    assertThat(Site.handstamp().kick(user)).isEqualTo(1);
  }
}
