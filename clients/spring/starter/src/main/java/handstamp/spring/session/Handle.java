package handstamp.spring.session;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import handstamp.spring.api.Api;
import handstamp.spring.api.HandstampException;
import handstamp.spring.api.SessionInfo;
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

  void check(String presented) {
    info = backend.api().check(presented);
    token = presented;
  }

  /** Replaces any session held until now. The idle timeout may be null. */
  void start(ObjectNode login, Duration idleTimeout) {
    browser.requireRoomForCookie();
    browser.describeIn(login.put("previous_token", token));
    // A remembered login has the server's longer timeouts.
    if (!login.path("remember").asBoolean()) {
      if (idleTimeout != null) {
        putIdleTimeout(login, idleTimeout);
      }
      if (backend.lifetime() != null) {
        login.set("lifetime", Api.seconds(backend.lifetime()));
      }
    }
    take(backend.api().start(login));
    warnIfCutShort();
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
    info = backend.api().setTimeouts(token, putIdleTimeout(Api.object(), idleTimeout));
    warnIfCutShort();
  }

  void rotate() {
    browser.requireRoomForCookie();
    take(backend.api().rotate(token));
  }

  void logout() {
    if (token != null) {
      browser.setCookie(backend.api().logout(token));
      token = null;
      info = null;
    }
  }

  private void take(Api.Issued issued) {
    info = issued.session();
    token = issued.token();
    browser.setCookie(issued.setCookie());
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
