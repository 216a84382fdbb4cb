package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import handstamp.spring.api.Limit;
import handstamp.spring.api.Login;
import handstamp.spring.api.SessionInfo;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.session.security.web.authentication.SpringSessionRememberMeServices;

class RememberMeTest {
  private final String user = Site.newUser();

  @Test
  void rememberedLoginOutlastsTheBrowserAndEndsWithAKick() {
    Browser browser = new Browser();
    Probe.with(browser, it -> it.getSession().setAttribute("note.a", "tea"));
    String form = Browser.credentials(user) + "&remember-me=on";
    List<String> cookies = browser.post(Site.A, "/lasting/login", form).cookies();
    assertThat(cookies).allMatch(it -> it.startsWith("__Host-session="));
    assertThat(cookies).last().asString().containsPattern("Max-Age=259\\d{4}");
    assertThat(browser.get(Site.B, "/lasting/me").body()).isEqualTo(user);
    assertThat(browser.get(Site.B, "/notes/a").body()).isEqualTo("tea");
    assertThat(Site.handstamp().sessions(user))
        .map(SessionInfo::idleTimeout)
        .containsExactly(Duration.ofDays(30));

    Site.handstamp().kick(user);
    assertThat(browser.get(Site.B, "/lasting/me").location()).endsWith("/login");
  }

  @Test
  void rememberedLoginIsWholeEvenIfItsSessionEndsDuringTheRequest() {
    Browser browser = new Browser();
    var login = UsernamePasswordAuthenticationToken.authenticated(user, null, List.of());
    Probe.with(
        browser,
        it -> {
          it.getSession().setAttribute("SPRING_SECURITY_CONTEXT", new SecurityContextImpl(login));
          remember(it);
          Site.handstamp().kick(user);
        });
    assertThat(browser.get(Site.B, "/lasting/me").body()).isEqualTo(user);
  }

  @Test
  void rememberedLoginKeepsItsDeviceType() {
    Probe.with(
        new Browser(),
        it -> {
          Site.handstamp().login(it, Login.of(user).device("PC"));
          remember(it);
        });
    assertThat(Site.handstamp().sessions(user))
        .map(it -> it.device() + " " + it.idleTimeout().toDays())
        .containsExactly("PC 30");
  }

  @Test
  void rememberedLoginKeepsItsLimitAgainstALoginThatCameBetween() {
    Login alone = Login.of(user).limit(Limit.evict(1));
    Probe.with(
        new Browser(),
        it -> {
          Site.handstamp().login(it, alone);
          Probe.with(new Browser(), between -> Site.handstamp().login(between, alone));
          remember(it);
        });
    assertThat(Site.handstamp().sessions(user))
        .map(SessionInfo::idleTimeout)
        .containsExactly(Duration.ofDays(30));
  }

  @Test
  void loginThatDoesNotAskIsNotRemembered() {
    Browser.Reply login = new Browser().post(Site.A, "/lasting/login", Browser.credentials(user));
    assertThat(login.cookies()).noneMatch(it -> it.contains("Max-Age"));
    assertThat(Site.handstamp().sessions(user))
        .map(SessionInfo::idleTimeout)
        .containsExactly(Duration.ofMinutes(45));
  }

  @Test
  void cookieThatWouldSurviveAKickStopsTheApplicationUnlessAllowed() {
    assertThatThrownBy(() -> Site.instance("handstamp.remember-me-survives-kicks=false"))
        .rootCause()
        .hasMessageContaining("would log a kicked user in again");
  }

  @Test
  void allowedCookieDoesNotGetPastABan() {
    Browser.Reply login = new Browser().post(Site.A, "/remember/login", Browser.credentials(user));
    String cookie =
        login.cookies().stream().filter(it -> it.startsWith("remember-me")).findAny().get();
    Supplier<Browser.Reply> visit =
        () -> new Browser().get(Site.A, "/remember/me", "Cookie", cookie.split(";")[0]);
    assertThat(visit.get().body()).isEqualTo(user);
    Site.handstamp().ban(user, null, null);
    assertThat(visit.get().location()).endsWith("/login");
  }

  private static void remember(HttpServletRequest request) {
    var services = new SpringSessionRememberMeServices();
    services.setAlwaysRemember(true);
    services.loginSuccess(request, null, null);
  }
}
