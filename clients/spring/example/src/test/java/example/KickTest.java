package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.session.FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME;

import handstamp.spring.Handstamp;
import handstamp.spring.api.Limit;
import handstamp.spring.api.Login;
import handstamp.spring.api.SessionInfo;
import jakarta.servlet.http.HttpSession;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.security.core.session.SessionInformation;
import org.springframework.security.core.session.SessionRegistry;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.session.Session;

class KickTest {
  private final String user = Site.newUser();
  private final Handstamp handstamp = Site.handstamp();

  @Test
  void kickTakesEffectAtOnceOnBothInstancesAndTellsWhy() {
    Browser browser = Browser.of(user);
    String token = browser.token();
    assertThat(browser.user(Site.B)).isEqualTo(user);
    assertThat(handstamp.kick(user, "Bye & thanks")).isEqualTo(1);
    assertThat(new Browser(token).user(Site.A)).isNull();
    assertThat(new Browser(token).user(Site.B)).isNull();
    assertThat(Probe.run(browser, Site.B, it -> handstamp.endReason(it).get()).body())
        .isEqualTo("kicked");
  }

  @Test
  void requestInFlightCannotReviveAKickedSession() {
    Browser.Reply reply =
        Probe.with(
            Browser.of(user),
            request -> {
              HttpSession session = request.getSession();
              Object context = session.getAttribute("SPRING_SECURITY_CONTEXT");
              handstamp.kick(user);
              request.changeSessionId();
              session.setAttribute("SPRING_SECURITY_CONTEXT", context);
              session.setAttribute("late", true);
            });
    assertThat(reply.status()).isEqualTo(401);
    assertThat(reply.cookies()).isEmpty();
    assertThat(handstamp.sessions(user)).isEmpty();
  }

  @Test
  void contextFilledInAfterItWasSetIsStillALoginThatCanBeKicked() {
    Browser browser = new Browser();
    Probe.with(
        browser,
        request -> {
          SecurityContext context = new SecurityContextImpl();
          request.getSession().setAttribute("SPRING_SECURITY_CONTEXT", context);
          context.setAuthentication(new TestingAuthenticationToken(user, null, "ROLE_USER"));
        });
    assertThat(browser.user(Site.B)).isEqualTo(user);
    assertThat(handstamp.kick(user)).isEqualTo(1);
  }

  @Test
  void removingThePrincipalLeavesNoLoginInTheGuest() {
    Browser browser = Browser.of(user);
    Probe.with(browser, it -> it.getSession().removeAttribute(PRINCIPAL_NAME_INDEX_NAME));
    assertThat(browser.user(Site.B)).isNull();
  }

  @Test
  void registryListsSessionsOfOtherInstancesAndExpiresThem() {
    Browser browser = Browser.of(user);
    String id = Probe.run(browser, Site.A, it -> it.getSession().getId()).body();
    SessionRegistry registry = Site.B.getBean(SessionRegistry.class);
    var principal = Site.B.getBean(UserDetailsService.class).loadUserByUsername(user);
    assertThat(registry.getAllSessions(principal, false))
        .extracting(SessionInformation::getSessionId)
        .containsExactly(id);
    registry.getSessionInformation(id).expireNow();
    assertThat(browser.user(Site.A)).isNull();
    assertThat(registry.getSessionInformation(id)).isNull();
  }

  @Test
  void repositoryFindsAUsersSessionsAndDeletesThem() {
    Browser browser = Browser.of(user);
    browser.post(Site.A, "/notes/a", "text=hello");
    FindByIndexNameSessionRepository<?> repository =
        Site.B.getBean(FindByIndexNameSessionRepository.class);
    Session found = repository.findByPrincipalName(user).values().iterator().next();
    assertThat(found.<String>getAttribute("note.a")).isEqualTo("hello");
    repository.deleteById(found.getId());
    assertThat(browser.user(Site.A)).isNull();
  }

  @Test
  void beanLogsInListsAndKicksWithoutSpringSecurity() {
    Browser phone = new Browser();
    Probe.with(phone, it -> it.getSession().setAttribute("cart", "tea"));
    Login login = Login.of(user).device("app").profile(Map.of("role", "buyer")).remember(true);
    assertThat(Probe.with(phone, it -> handstamp.login(it, login)).cookies())
        .singleElement()
        .asString()
        .contains("Max-Age=");
    Probe.with(new Browser(), it -> it.getSession().setAttribute(PRINCIPAL_NAME_INDEX_NAME, user));
    assertThat(handstamp.sessions(user)).map(SessionInfo::device).containsExactly("app", null);
    assertThat(Site.data(user).path("cart").asText()).isEqualTo("tea");

    Login third = Login.of(user).limit(Limit.refuse(2));
    assertThat(Probe.with(new Browser(), it -> handstamp.login(it, third)).status()).isEqualTo(409);

    Probe.with(phone, it -> handstamp.kickOthers(handstamp.current(it).get()));
    assertThat(handstamp.sessions(user)).hasSize(1);
    SessionInfo left = handstamp.sessions(user).get(0);
    assertThat(left.profile().path("role").asText()).isEqualTo("buyer");
    assertThatThrownBy(() -> handstamp.kickSession(user, "")).hasMessageContaining("empty");
    assertThat(handstamp.kickSession(user, left.id())).isTrue();
  }
}
