package handstamp.spring.security;

import handstamp.spring.api.Api;
import handstamp.spring.api.SessionInfo;
import handstamp.spring.session.SessionId;
import java.util.Date;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.session.SessionInformation;
import org.springframework.security.core.session.SessionRegistry;

/** Spring Security's view of users' sessions on all instances. Expiring one kicks it at once. */
public final class HandstampSessionRegistry implements SessionRegistry {
  private final Api api;

  /** Asks this server. */
  public HandstampSessionRegistry(Api api) {
    this.api = api;
  }

  @Override
  public List<SessionInformation> getAllSessions(Object principal, boolean includeExpired) {
    // A token knows how to take the name of each kind of principal.
    String userId = UsernamePasswordAuthenticationToken.unauthenticated(principal, null).getName();
    return api.sessions(userId).stream()
        .map(session -> new Listed(api, principal, session))
        .collect(Collectors.toList());
  }

  @Override
  public SessionInformation getSessionInformation(String sessionId) {
    return SessionId.parse(sessionId)
        .flatMap(id -> api.session(id.userId(), id.publicId()))
        .map(session -> new Listed(api, session.userId(), session))
        .orElse(null);
  }

  @Override
  public List<Object> getAllPrincipals() {
    throw new UnsupportedOperationException("an app key lists one user's sessions at a time");
  }

  // Login, checks and logout already keep the server's list.

  @Override
  public void registerNewSession(String sessionId, Object principal) {}

  @Override
  public void refreshLastRequest(String sessionId) {}

  @Override
  public void removeSessionInformation(String sessionId) {}

  private static final class Listed extends SessionInformation {
    private static final long serialVersionUID = 1;

    private final transient Runnable kick;

    Listed(Api api, Object principal, SessionInfo session) {
      super(principal, SessionId.of(session).toString(), Date.from(session.lastSeenAt()));
      kick = () -> api.kickSession(session.userId(), session.id());
    }

    @Override
    public void expireNow() {
      kick.run();
      super.expireNow();
    }
  }
}
