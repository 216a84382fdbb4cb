package example;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import handstamp.spring.api.Api;
import handstamp.spring.api.Login;
import org.junit.jupiter.api.Test;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContext;

class StoredContextTest {
  private static final String KEY = "SPRING_SECURITY_CONTEXT";

  private final String user = Site.newUser();
  private final Browser owner = Browser.of(user);
  private final JsonNode context = Site.data(user).get(KEY);

  /** As another service with an app key can. */
  private Browser withContext(Browser browser) {
    ObjectNode change = Api.object().set("set", Api.object().set(KEY, context));
    Site.A.getBean(Api.class).write(browser.token(), change);
    return browser;
  }

  @Test
  void contextInAGuestsOrAnotherUsersDataIsNoLogin() {
    assertThat(withContext(new Browser().openForm(Site.A)).user(Site.A)).isNull();
    assertThat(withContext(Browser.of(Site.newUser())).user(Site.A)).isNull();
    assertThat(withContext(owner).user(Site.A)).isEqualTo(user);
  }

  @Test
  void guestsContextDoesNotComeAlongIntoALoginOfThatUser() {
    Browser guest = withContext(new Browser().openForm(Site.A));
    assertThat(Probe.with(guest, it -> Site.handstamp().login(it, Login.of(user))).isOk()).isTrue();
    assertThat(guest.user(Site.A)).isNull();
  }

  @Test
  void unauthenticatedContextGrantsNoAuthorities() {
    ((ObjectNode) context.get("authentication")).put("authenticated", false);
    Browser guest = withContext(new Browser().openForm(Site.A));
    assertThat(Probe.run(guest, Site.A, it -> it.getSession().getAttribute(KEY)).body())
        .isEqualTo("null");
  }

  @Test
  void switchOfUserCountsInItsOwnRequestAndAfterwards() {
    String other = Site.newUser();
    Browser.Reply reply =
        Probe.run(
            owner,
            Site.A,
            request -> {
              var held = (SecurityContext) request.getSession().getAttribute(KEY);
              held.setAuthentication(new TestingAuthenticationToken(other, null, "ROLE_USER"));
              request.getSession().setAttribute(KEY, held);
              return request.getSession().getAttribute(KEY) == held;
            });
    assertThat(reply.body()).isEqualTo("true");
    assertThat(owner.user(Site.B)).isEqualTo(other);
    assertThat(Site.handstamp().kick(other)).isEqualTo(1);
  }
}
