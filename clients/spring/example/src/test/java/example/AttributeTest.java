package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import jakarta.servlet.http.HttpServletRequest;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class AttributeTest {
  private final String user = Site.newUser();
  private final Browser browser = Browser.of(user);

  record Basket(int items) {}

  @Test
  void twentyParallelWritesAllSurvive() {
    var replies = Site.atOnce(20, i -> browser.post(Site.either(i), "/notes/" + i, "text=" + i));
    assertThat(replies).allMatch(Browser.Reply::isOk);
    for (int i = 0; i < 20; i++) {
      assertThat(browser.get(Site.B, "/notes/" + i).body()).isEqualTo(String.valueOf(i));
    }
  }

  @Test
  void checkIsOneCallAndNoWrite() {
    assertThat(Site.RELAY.calls(() -> assertThat(browser.user(Site.B)).isEqualTo(user)))
        .containsExactly("GET /v1/session");
  }

  @Test
  void onlyWhatChangedIsSent() {
    browser.post(Site.A, "/notes/a", "text=1");
    assertThat(Site.RELAY.record(() -> browser.post(Site.B, "/notes/b", "text=2")))
        .endsWith("\r\n{\"set\":{\"note.b\":\"2\"}}");
    assertThat(Site.RELAY.calls(() -> browser.post(Site.B, "/notes/b", "text=2"))).hasSize(1);
    Probe.with(browser, it -> it.getSession().removeAttribute("note.a"));
    assertThat(Site.data(user).has("note.a")).isFalse();
    assertThat(Site.data(user).has("note.b")).isTrue();
  }

  @Test
  void attributeThatHoldsATokenIsStoredAsItIs() {
    String token = new Browser().openForm(Site.A).token();
    browser.post(Site.A, "/notes/a", "text=" + token);
    assertThat(browser.get(Site.B, "/notes/a").body()).startsWith("hs1_").isEqualTo(token);
  }

  @Test
  void newSessionsIdIsTheOneThatLaterRequestsSee() {
    Browser guest = new Browser();
    String first = Probe.run(guest, Site.A, it -> it.getSession().getId()).body();
    assertThat(Probe.run(guest, Site.B, it -> it.getSession(false).getId()).body())
        .isEqualTo(first);
  }

  @Test
  void flashAttributesAndAsynchronousWritesWork() {
    assertThat(browser.get(Site.A, "/open/flash").location()).endsWith("?page=2");
    assertThat(browser.get(Site.B, "/open/flashed?page=2").body()).isEqualTo("saved");
    assertThat(browser.get(Site.A, "/open/later").body()).isEqualTo("done");
    assertThat(Site.data(user).path("later").asText()).isEqualTo("yes");
  }

  @Test
  void ownClassNeedsTheAllowList() {
    Consumer<HttpServletRequest> store = it -> it.getSession().setAttribute("b", new Basket(2));
    Function<HttpServletRequest, ?> read = it -> it.getSession().getAttribute("b");
    Function<HttpServletRequest, ?> refusal = it -> catchThrowable(() -> store.accept(it));
    assertThat(Probe.run(browser, Site.A, refusal).body())
        .contains("attribute b", Basket.class.getName(), "handstamp.allowed-types");

    try (var allowing = Site.instance("handstamp.allowed-types=example.*")) {
      Probe.run(browser, allowing, refusal);
      assertThat(Probe.run(browser, allowing, read).body()).isEqualTo("Basket[items=2]");
    }
    assertThat(Probe.run(browser, Site.A, read).body()).isEqualTo("null");
    assertThat(browser.user(Site.A)).isEqualTo(user);
  }

  @Test
  void dataPastTheServersLimitFailsAndChangesNothing() {
    Browser.Reply reply = browser.post(Site.A, "/notes/a", "text=" + "x".repeat(70_000));
    assertThat(reply.status()).isEqualTo(500);
    assertThat(reply.body()).as("the application's error page").contains("\"path\":\"/notes/a\"");
    assertThat(browser.get(Site.A, "/notes/a").body()).isEmpty();
  }

  @Test
  void configuredTimeoutIsTheSessionsAndCodeCanChangeIt() {
    assertThat(Site.handstamp().sessions(user).get(0).idleTimeout()).hasMinutes(45);
    Probe.with(browser, it -> it.getSession().setMaxInactiveInterval(0));
    assertThat(Site.handstamp().sessions(user).get(0).idleTimeout()).isNegative();
    Probe.with(browser, it -> it.getSession().setMaxInactiveInterval(1));
    Site.await("the session to time out", () -> Site.handstamp().sessions(user).isEmpty());
    assertThat(browser.user(Site.B)).isNull();
  }
}
