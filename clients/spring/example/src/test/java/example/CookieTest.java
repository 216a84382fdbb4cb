package example;

import static org.assertj.core.api.Assertions.assertThat;

import handstamp.spring.api.Api;
import handstamp.spring.api.Login;
import jakarta.servlet.http.HttpServletRequest;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class CookieTest {
  private static final Function<HttpServletRequest, ?> READ =
      it -> it.getSession().getAttribute("a");

  private final String user = Site.newUser();

  private static boolean isLive(Browser browser) {
    return Probe.run(browser, Site.B, it -> it.getSession(false) != null).body().equals("true");
  }

  @Test
  void requestOvertakenByALoginIsAnsweredAndSetsNoCookie() {
    Browser browser = new Browser().openForm(Site.A);
    Browser late = new Browser(browser.token());
    browser.login(Site.A, user);
    Browser.Reply reply =
        Probe.run(
            late,
            Site.A,
            request -> {
              request.getSession().setAttribute("a", "for now");
              request.getSession().getId();
              request.getSession().getMaxInactiveInterval();
              return READ.apply(request);
            });
    assertThat(reply.body()).isEqualTo("for now");
    assertThat(reply.cookies()).isEmpty();
    assertThat(Site.data(user).has("a")).isFalse();
  }

  @Test
  void sessionStartedAfterALogoutInTheSameRequestIsKept() {
    Browser browser = Browser.of(user);
    Probe.with(
        browser,
        request -> {
          request.getSession().invalidate();
          request.getSession().setAttribute("a", "bye");
        });
    assertThat(Probe.run(browser, Site.B, READ).body()).isEqualTo("bye");
    assertThat(browser.user(Site.B)).isNull();
  }

  @Test
  void kickedCookieGivesWayToAGuestWithTheConfiguredTimeout() {
    Browser browser = Browser.of(user);
    Site.handstamp().kick(user);
    Probe.with(browser, it -> it.getSession().setAttribute("a", "new"));
    assertThat(Probe.run(browser, Site.B, READ).body()).isEqualTo("new");
    var guest = Site.A.getBean(Api.class).check(browser.token());
    assertThat(guest.idleTimeout()).hasMinutes(45);
    assertThat(guest.ip()).isEqualTo("127.0.0.1");
    assertThat(guest.userAgent()).isEqualTo("Test browser");
  }

  @Test
  void amongSeveralCookiesAUserBeatsAGuestAndTwoUsersAreNobody() {
    Browser browser = Browser.of(user);
    Browser both = Browser.withCookiesOf(new Browser().openForm(Site.A), browser);
    assertThat(Site.RELAY.calls(() -> assertThat(both.user(Site.A)).isEqualTo(user)))
        .containsExactly("POST /v1/visit");
    assertThat(Browser.withCookiesOf(Browser.of(Site.newUser()), browser).user(Site.A)).isNull();
  }

  @Test
  void loginEndsEverySessionPresented() {
    Browser[] old = {new Browser().openForm(Site.A), Browser.of(Site.newUser())};
    Browser browser = Browser.withCookiesOf(old);
    Probe.with(browser, it -> Site.handstamp().login(it, Login.of(user)));
    assertThat(old).noneMatch(CookieTest::isLive);
    assertThat(Site.A.getBean(Api.class).check(browser.token()).userId()).isEqualTo(user);
  }

  @Test
  void logoutEndsEverySessionPresented() {
    Browser[] old = {new Browser().openForm(Site.A), Browser.of(user)};
    Browser browser = Browser.withCookiesOf(old);
    Probe.with(browser, it -> it.getSession().invalidate());
    assertThat(browser.token()).isEmpty();
    assertThat(old).noneMatch(CookieTest::isLive);
  }

  @Test
  void cachesMayNotKeepACookieNorShareWhatASessionShaped() {
    Browser browser = new Browser();
    var first = browser.get(Site.A, "/open/cached").headers();
    assertThat(first.allValues("Cache-Control")).containsExactly("no-store");
    var second = browser.get(Site.A, "/open/cached").headers();
    assertThat(second.allValues("Cache-Control")).containsExactly("max-age=60");
    assertThat(String.join(",", second.allValues("Vary"))).contains("Accept", "Cookie");
    assertThat(browser.get(Site.A, "/login").headers().allValues("Vary")).contains("Cookie");
  }
}
