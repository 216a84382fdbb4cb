package example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import handstamp.spring.api.SessionInfo;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.LockedException;
import org.springframework.security.web.authentication.session.SessionAuthenticationException;

class LoginTest {
  private final String user = Site.newUser();

  @Test
  void loginOnOneInstanceHoldsOnTheOtherAndForForwardAuth() {
    Browser browser = new Browser().openForm(Site.A);
    String guest = browser.token();
    assertThat(browser.login(Site.B, user).cookies())
        .singleElement()
        .asString()
        .contains("__Host-session=hs1_", "Secure", "HttpOnly", "SameSite=Lax");
    assertThat(browser.user(Site.A)).isEqualTo(user);
    assertThat(browser.get(Site.SERVER_PORT, "/auth").status()).isEqualTo(200);
    assertThat(new Browser(guest).user(Site.A)).isNull();

    SessionInfo listed = Site.handstamp().sessions(user).get(0);
    assertThat(listed.ip()).isEqualTo("127.0.0.1");
    assertThat(listed.userAgent()).isEqualTo("Test browser");
  }

  @Test
  void malformedNeighbourCookieDoesNotLogOut() {
    String cookies = "consent={\"ads\": false}; __Host-session=" + Browser.of(user).token();
    assertThat(new Browser().get(Site.A, "/me", "Cookie", cookies).body()).isEqualTo(user);
  }

  @Test
  void logoutEndsTheTokenAndClearsTheCookie() {
    Browser browser = Browser.of(user);
    Browser copy = new Browser(browser.token());
    assertThat(browser.post(Site.B, "/logout", "").location()).endsWith("/login?logout");
    assertThat(browser.token()).isEmpty();
    assertThat(copy.user(Site.A)).isNull();
  }

  @Test
  void logoutThatKeepsTheHttpSessionEndsTheLoginAndLeavesTheGuestNoneOfItsData() {
    Browser browser = Browser.of(user);
    browser.post(Site.A, "/notes/a", "text=private");
    Probe.with(
        browser,
        request -> {
          request.getSession().getAttribute("note.a");
          request.getSession().setAttribute("note.b", "bye");
          request.getSession().removeAttribute("SPRING_SECURITY_CONTEXT");
        });
    assertThat(Site.handstamp().sessions(user)).isEmpty();
    Browser.Reply names =
        Probe.run(browser, Site.B, it -> Collections.list(it.getSession().getAttributeNames()));
    assertThat(names.body()).isEqualTo("[note.b]");
    assertThat(browser.user(Site.B)).isNull();
  }

  @Test
  void wrongPasswordShowsTheErrorPage() {
    Browser browser = new Browser().openForm(Site.A);
    assertThat(browser.login(Site.A, "nobody").location()).endsWith("/login?error");
    assertThat(lastFailure(browser)).isEqualTo(BadCredentialsException.class.getName());
  }

  @Test
  void loginReturnsToThePageThatAskedForIt() {
    Browser browser = new Browser();
    browser.get(Site.A, "/notes/a?page=2");
    String location = browser.openForm(Site.A).login(Site.B, user).location();
    assertThat(location).endsWith("/notes/a?page=2&continue");
  }

  @Test
  void secondLoginOfTheSameUserGetsANewToken() {
    Browser browser = Browser.of(user);
    Browser copy = new Browser(browser.token());
    assertThat(browser.login(Site.B, user).location()).endsWith("/me");
    assertThat(browser.user(Site.A)).isEqualTo(user);
    assertThat(copy.user(Site.A)).isNull();
  }

  @Test
  void loginAsAnotherUserInheritsNothing() {
    Browser browser = Browser.of(user);
    browser.post(Site.A, "/notes/a", "text=private");
    String other = Site.newUser();
    browser.login(Site.B, other);
    assertThat(browser.user(Site.A)).isEqualTo(other);
    assertThat(browser.get(Site.A, "/notes/a").body()).isEmpty();
    assertThat(Site.handstamp().sessions(user)).isEmpty();
  }

  @Test
  void limitOfOneLeavesOneOfTwentyParallelLogins() {
    List<Browser> browsers = Site.atOnce(20, i -> new Browser().openForm(Site.A));
    var replies = Site.atOnce(20, i -> browsers.get(i).login(Site.either(i), user));
    assertThat(replies).allMatch(reply -> reply.location().endsWith("/me"));
    assertThat(browsers).filteredOn(browser -> browser.user(Site.B) != null).hasSize(1);
    assertThat(Site.handstamp().sessions(user)).hasSize(1);
  }

  @Test
  void limitThatRefusesAdmitsOneOfTwentyParallelLogins() {
    try (var strict = Site.instance("example.refuse-extra-logins=true")) {
      String name = Site.newUser(strict);
      List<Browser> browsers = Site.atOnce(20, i -> new Browser().openForm(strict));
      var replies = Site.atOnce(20, i -> browsers.get(i).login(strict, name));
      assertThat(replies).filteredOn(it -> it.location().endsWith("/login?error")).hasSize(19);
      assertThat(browsers)
          .filteredOn(browser -> browser.user(Site.B) == null)
          .hasSize(19)
          .extracting(LoginTest::lastFailure)
          .containsOnly(SessionAuthenticationException.class.getName());
    }
  }

  @Test
  void bannedUserIsRefusedAsALockedOneUntilUnbanned() {
    Browser browser = Browser.of(user);
    Site.handstamp().ban(user, Duration.ofHours(1), "Spam");
    assertThat(Site.handstamp().isBanned(user)).isTrue();
    assertThat(browser.user(Site.B)).isNull();
    assertThat(browser.openForm(Site.B).login(Site.B, user).location()).endsWith("/login?error");
    assertThat(lastFailure(browser)).isEqualTo(LockedException.class.getName());
    assertThat(browser.user(Site.A)).isNull();

    Site.handstamp().unban(user);
    browser.openForm(Site.B).login(Site.B, user);
    assertThat(browser.user(Site.A)).isEqualTo(user);
  }

  @Test
  void statelessChainMakesNoCall() {
    String basic = "Basic " + Base64.getEncoder().encodeToString("bob:password".getBytes(UTF_8));
    Runnable visit =
        () ->
            assertThat(new Browser().get(Site.A, "/basic/me", "Authorization", basic).body())
                .isEqualTo("bob");
    assertThat(Site.RELAY.calls(visit)).isEmpty();
  }

  private static String lastFailure(Browser browser) {
    String name = "SPRING_SECURITY_LAST_EXCEPTION";
    return Probe.run(browser, Site.B, it -> it.getSession().getAttribute(name).getClass().getName())
        .body();
  }
}
