package handstamp.spring.session;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import handstamp.spring.api.Api;
import handstamp.spring.api.HandstampException;
import handstamp.spring.api.SessionInfo;
import handstamp.spring.api.Visited;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** One session on the server, held by its token. It starts empty, and is empty after a logout. */
final class Handle {
  private static final Log LOG = LogFactory.getLog(Handle.class);
  private static final AtomicBoolean WARNED = new AtomicBoolean();

  private final Backend backend;
  private final Browser browser;
  private String token;
  private SessionInfo info;

  Handle(Backend backend, Browser browser) {
    this.backend = backend;
    this.browser = browser;
  }

  /** Null while there is no session. */
  SessionInfo info() {
    return info;
  }

  String userId() {
    return info == null ? null : info.userId();
  }

  boolean isToBeRemembered() {
    return userId() != null && browser.asksToBeRemembered(backend.loginAttribute());
  }

  /** Finds the session of a request that has a cookie, or throws {@code no_session}. */
  void check() {
    if (hasSeveralCookies()) {
      hold(visit(browser.visit(null)).found());
    } else {
      token = browser.tokens().get(0);
      info = backend.api().check(token);
    }
  }

  /** Replaces any session held until now. The idle timeout may be null. */
  void start(ObjectNode login, Duration idleTimeout) {
    browser.requireRoomForCookie();
    browser.describeIn(login);
    // A remembered login has the server's longer timeouts.
    if (!login.path("remember").asBoolean()) {
      login.setAll(timeouts(idleTimeout));
    }
    if (hasSeveralCookies()) {
      hold(act("login", login).found());
    } else {
      take(backend.api().start(login.put("previous_token", token)));
    }
    browser.forgetTokens();
    warnIfCutShort();
  }

  /** False, with nothing stored, if a login or logout has just replaced this request's cookie. */
  boolean startGuest(ObjectNode change, Duration idleTimeout) {
    if (browser.tokens().isEmpty()) {
      // With no cookie to be replaced, one call can also carry the timeouts.
      start(Api.object().set("data", change.get("set")), idleTimeout);
      return true;
    }
    browser.requireRoomForCookie();
    try {
      hold(act("write", change).found());
    } catch (HandstampException e) {
      if (e.is(HandstampException.NO_SESSION)) {
        return false;
      }
      throw e;
    }
    ObjectNode timeouts = timeouts(idleTimeout);
    if (!timeouts.isEmpty()) {
      setTimeouts(timeouts);
    }
    return true;
  }

  void write(ObjectNode change) {
    try {
      info = backend.api().write(token, change);
    } catch (HandstampException e) {
      // What was only to be removed went with the session.
      if (!e.is(HandstampException.NO_SESSION) || change.has("set")) {
        throw e;
      }
    }
  }

  void setIdleTimeout(Duration idleTimeout) {
    setTimeouts(putIdleTimeout(Api.object(), idleTimeout));
  }

  void rotate() {
    browser.requireRoomForCookie();
    take(backend.api().rotate(token));
  }

  void logout() {
    if (token == null) {
      return;
    }
    if (hasSeveralCookies()) {
      act("logout", Api.object());
    } else {
      browser.setCookie(backend.api().logout(token));
    }
    browser.forgetTokens();
    token = null;
    info = null;
  }

  /** Then the server's rules decide which counts, and which end. */
  private boolean hasSeveralCookies() {
    return browser.tokens().size() > 1;
  }

  private Visited act(String action, ObjectNode body) {
    return visit(browser.visit(token).set("action", Api.object().set(action, body)));
  }

  private Visited visit(ObjectNode request) {
    Visited visited = backend.api().visit(request);
    visited.setCookie().ifPresent(browser::setCookie);
    return visited;
  }

  private void take(Api.Issued issued) {
    hold(issued);
    browser.setCookie(issued.setCookie());
  }

  private void hold(Api.Issued issued) {
    info = issued.session();
    token = issued.token();
  }

  private void setTimeouts(ObjectNode timeouts) {
    info = backend.api().setTimeouts(token, timeouts);
    warnIfCutShort();
  }

  private ObjectNode timeouts(Duration idleTimeout) {
    ObjectNode timeouts = Api.object();
    if (idleTimeout != null) {
      putIdleTimeout(timeouts, idleTimeout);
    }
    if (backend.lifetime() != null) {
      timeouts.set("lifetime", Api.seconds(backend.lifetime()));
    }
    return timeouts;
  }

  private static ObjectNode putIdleTimeout(ObjectNode body, Duration timeout) {
    boolean never = timeout.isNegative() || timeout.isZero();
    return body.set("idle_timeout", never ? TextNode.valueOf("never") : Api.seconds(timeout));
  }

  private void warnIfCutShort() {
    Duration allowed = Duration.between(info.createdAt(), info.expiresAt());
    if (allowed.compareTo(info.idleTimeout()) < 0 && !WARNED.getAndSet(true)) {
      LOG.warn("sessions reach their lifetime before their timeout: raise handstamp.lifetime");
    }
  }
}
