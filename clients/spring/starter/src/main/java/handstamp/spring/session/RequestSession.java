package handstamp.spring.session;

import static org.springframework.session.FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME;

import com.fasterxml.jackson.databind.node.ObjectNode;
import handstamp.spring.api.Api;
import handstamp.spring.api.HandstampException;
import handstamp.spring.api.Limit;
import handstamp.spring.api.Login;
import handstamp.spring.api.SessionInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.session.Session;

/** The session behind one request's HttpSession. Logins go at once; the rest waits for save. */
final class RequestSession implements Session {
  private final Backend backend;
  private final Handle handle;
  private final Supplier<Limit> limit;
  private Attributes attributes;

  /** Null unless the application has set it since the last save. */
  private Duration newIdleTimeout;

  /** Stands in from changeSessionId to the rotation, which a login makes needless. */
  private String interimId;

  /** Set once the server has refused a guest: the session then lasts for this request only. */
  private String unstoredId;

  /** Null unless this request has logged a user in. */
  private ObjectNode lastLogin;

  /** A write that failed may have taken effect, so it is never sent again. */
  private RuntimeException failure;

  RequestSession(Backend backend, Handle handle, Supplier<Limit> limit) {
    this.backend = backend;
    this.handle = handle;
    this.limit = limit;
    this.attributes = storedAttributes();
  }

  /** Null until a new session is saved. */
  SessionInfo info() {
    return handle.info();
  }

  /** The data joins whatever else has changed. */
  void login(Login login, ObjectNode data) {
    // A stored login that did not count must not come along, and count under the new user.
    loginNames().filter(name -> attributes.get(name) == null).forEach(attributes::remove);
    ObjectNode change = attributes.change();
    change.withObjectProperty("set").setAll(data);
    try {
      start(login.toJson(), change);
      lastLogin = login.toJson();
    } catch (HandstampException e) {
      failure = e.isRefusedLogin() ? failure : e;
      throw e;
    }
  }

  void logout() {
    handle.logout();
  }

  void save() {
    if (failure != null) {
      throw failure;
    }
    try {
      // Code may set an empty context first, and put the user into it afterwards.
      for (String name : attributes.touched()) {
        if (backend.loginAttribute().isNamed(name)) {
          setLoginAttribute(name, attributes.get(name));
        }
      }
      if (isNew()) {
        startGuest();
      } else if (newIdleTimeout != null && handle.isToBeRemembered()) {
        remember(newIdleTimeout);
      } else {
        update();
      }
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    }
  }

  /** Gives up a write that failed, so that the application's error page can be shown. */
  void dropFailedWrite() {
    if (failure != null) {
      failure = null;
      attributes = storedAttributes();
      newIdleTimeout = null;
      interimId = null;
    }
  }

  private Attributes storedAttributes() {
    return new Attributes(backend, handle.info());
  }

  private Stream<String> loginNames() {
    return attributes.names().stream().filter(backend.loginAttribute()::isNamed);
  }

  private void startGuest() {
    if (unstoredId != null) {
      return;
    }
    if (handle.startGuest(attributes.change(), wantedIdleTimeout())) {
      started();
    } else {
      unstoredId = UUID.randomUUID().toString();
    }
  }

  /** Spring Security says so only after the login, which a remembered one therefore replaces. */
  private void remember(Duration validity) {
    ObjectNode login =
        lastLogin != null
            ? lastLogin.deepCopy()
            : Login.of(handle.userId()).device(info().device()).toJson();
    login.put("remember", true);
    login.set("idle_timeout", Api.seconds(validity));
    login.set("lifetime", Api.seconds(validity));
    // A parallel login may have replaced the first, whose data then does not come along.
    ObjectNode change = attributes.change();
    for (String name : loginNames().toList()) {
      change.withObjectProperty("set").set(name, attributes.encode(name, attributes.get(name)));
    }
    start(login, change);
  }

  private void start(ObjectNode login, ObjectNode change) {
    login.set("data", change.get("set"));
    login.set("remove", change.get("remove"));
    Limit wanted = limit.get();
    if (wanted != null && !login.has("limit")) {
      login.set("limit", wanted.toJson());
    }
    handle.start(login, wantedIdleTimeout());
    started();
  }

  private void started() {
    attributes.saved(handle.info());
    newIdleTimeout = null;
    interimId = null;
    unstoredId = null;
  }

  private Duration wantedIdleTimeout() {
    return newIdleTimeout == null ? backend.idleTimeout() : newIdleTimeout;
  }

  private void update() {
    ObjectNode change = attributes.change();
    if (!change.isEmpty()) {
      handle.write(change);
      attributes.saved(handle.info());
    }
    if (newIdleTimeout != null && !newIdleTimeout.equals(handle.info().idleTimeout())) {
      handle.setIdleTimeout(newIdleTimeout);
    }
    newIdleTimeout = null;
    if (interimId != null) {
      handle.rotate();
      interimId = null;
    }
  }

  private boolean isNew() {
    return handle.info() == null;
  }

  /** The server chooses the id, so asking for a new session's saves it. */
  @Override
  public String getId() {
    if (isNew()) {
      save();
    }
    if (interimId != null) {
      return interimId;
    }
    return isNew() ? unstoredId : SessionId.of(handle.info()).toString();
  }

  @Override
  public String changeSessionId() {
    interimId = UUID.randomUUID().toString();
    return getId();
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T> T getAttribute(String name) {
    return (T) (PRINCIPAL_NAME_INDEX_NAME.equals(name) ? handle.userId() : attributes.get(name));
  }

  @Override
  public Set<String> getAttributeNames() {
    return attributes.names();
  }

  @Override
  public void setAttribute(String name, Object value) {
    if (PRINCIPAL_NAME_INDEX_NAME.equals(name)) {
      become((String) value, Api.object());
    } else if (backend.loginAttribute().isNamed(name)) {
      setLoginAttribute(name, value);
    } else {
      attributes.set(name, value);
    }
  }

  /** The value travels with the login, so that a refused one leaves no trace in a guest. */
  private void setLoginAttribute(String name, Object value) {
    String userId = backend.loginAttribute().userId(value);
    try {
      if (userId != null) {
        become(userId, Api.object().set(name, attributes.encode(name, value)));
      } else if (attributes.names().contains(name)) {
        become(null, Api.object());
      }
    } catch (RuntimeException e) {
      throw backend.loginAttribute().failed(value, e);
    }
    attributes.set(name, value);
  }

  /** The same user again is not a login, which could revive a session that was just kicked. */
  private void become(String userId, ObjectNode data) {
    if (Objects.equals(userId, handle.userId())) {
      return;
    }
    if (userId == null) {
      // Other services would otherwise go on accepting the token.
      handle.logout();
      attributes.forgetStored();
      loginNames().forEach(attributes::remove);
    } else {
      login(Login.of(userId), data);
    }
  }

  @Override
  public void removeAttribute(String name) {
    setAttribute(name, null);
  }

  @Override
  public Instant getCreationTime() {
    return isNew() ? Instant.now() : handle.info().createdAt();
  }

  @Override
  public Instant getLastAccessedTime() {
    return isNew() ? Instant.now() : handle.info().lastSeenAt();
  }

  @Override
  public void setLastAccessedTime(Instant time) {
    // The check has renewed the session, by the server's clock.
  }

  @Override
  public Duration getMaxInactiveInterval() {
    if (newIdleTimeout != null) {
      return newIdleTimeout;
    }
    if (isNew()) {
      save();
    }
    return isNew()
        ? Objects.requireNonNullElse(backend.idleTimeout(), Duration.ZERO)
        : handle.info().idleTimeout();
  }

  @Override
  public void setMaxInactiveInterval(Duration interval) {
    newIdleTimeout = interval;
  }

  @Override
  public boolean isExpired() {
    return false;
  }
}
