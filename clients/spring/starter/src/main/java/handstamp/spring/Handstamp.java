package handstamp.spring;

import com.fasterxml.jackson.databind.node.ObjectNode;
import handstamp.spring.api.Api;
import handstamp.spring.api.HandstampException;
import handstamp.spring.api.Login;
import handstamp.spring.api.SessionInfo;
import handstamp.spring.session.Visit;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Logs in, lists, kicks and bans. A call takes effect on every instance before it returns, or
 * throws a HandstampException.
 */
public final class Handstamp {
  private final Api api;

  Handstamp(Api api) {
    this.api = api;
  }

  /**
   * Logs in a user whose password the application has checked, keeps a guest's attributes and sets
   * the cookie. Spring Security's logins need no such call.
   */
  public SessionInfo login(HttpServletRequest request, Login login) {
    request.getSession();
    return Visit.of(request).login(login);
  }

  /** The request's session, wherever it was started: in Spring, or by another service. */
  public Optional<SessionInfo> current(HttpServletRequest request) {
    return request.getSession(false) == null ? Optional.empty() : Visit.of(request).session();
  }

  /** Why the request's cookie no longer works, such as {@code kicked} or {@code replaced}. */
  public Optional<String> endReason(HttpServletRequest request) {
    return Visit.of(request).ending().map(HandstampException::reason);
  }

  /** The user's live sessions, oldest first. */
  public List<SessionInfo> sessions(String userId) {
    return api.sessions(userId);
  }

  /** Ends all the user's sessions, and counts them. */
  public int kick(String userId) {
    return api.kick(userId, Map.of());
  }

  /** Ends all the user's sessions with a message for their clients, and counts them. */
  public int kick(String userId, String message) {
    return api.kick(userId, Map.of("message", message));
  }

  /** Ends the other sessions of this one's user, as after a change of password. */
  public int kickOthers(SessionInfo kept) {
    return api.kick(kept.userId(), Map.of("except", kept.id()));
  }

  /** Ends the session that has this {@link SessionInfo#id}, and tells whether it was live. */
  public boolean kickSession(String userId, String sessionId) {
    return api.kickSession(userId, sessionId);
  }

  /** Ends the user's sessions and blocks login: for good if the duration is null. */
  public void ban(String userId, Duration duration, String message) {
    ObjectNode ban = Api.object().put("message", message);
    api.ban(userId, duration == null ? ban : ban.set("duration", Api.seconds(duration)));
  }

  /** Lifts any ban. */
  public void unban(String userId) {
    api.unban(userId);
  }

  /** Whether a ban is in force. */
  public boolean isBanned(String userId) {
    return api.isBanned(userId);
  }
}
