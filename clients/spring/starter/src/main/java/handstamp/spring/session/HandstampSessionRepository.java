package handstamp.spring.session;

import handstamp.spring.api.SessionInfo;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.session.MapSession;

/**
 * Finds and ends users' sessions from outside their own requests. Writing needs the token, which
 * only the browser has, so what is found here is a copy.
 */
public final class HandstampSessionRepository
    implements FindByIndexNameSessionRepository<MapSession> {
  private static final String READ_ONLY =
      "a session is created and changed only through its own request's HttpSession";

  private final Backend backend;

  /** Looks in this backend. */
  public HandstampSessionRepository(Backend backend) {
    this.backend = backend;
  }

  @Override
  public Map<String, MapSession> findByIndexNameAndIndexValue(String index, String userId) {
    Map<String, MapSession> found = new LinkedHashMap<>();
    if (PRINCIPAL_NAME_INDEX_NAME.equals(index)) {
      for (SessionInfo listed : backend.api().sessions(userId)) {
        find(SessionId.of(listed)).ifPresent(session -> found.put(session.getId(), session));
      }
    }
    return found;
  }

  @Override
  public MapSession findById(String id) {
    return SessionId.parse(id).flatMap(this::find).orElse(null);
  }

  @Override
  public void deleteById(String id) {
    String unknown = "not the id of a user's session, as findByPrincipalName gives them";
    SessionId parsed = SessionId.parse(id).orElseThrow(() -> new IllegalArgumentException(unknown));
    backend.api().kickSession(parsed.userId(), parsed.publicId());
  }

  @Override
  public MapSession createSession() {
    throw new UnsupportedOperationException(READ_ONLY);
  }

  @Override
  public void save(MapSession session) {
    throw new UnsupportedOperationException(READ_ONLY);
  }

  private Optional<MapSession> find(SessionId id) {
    return backend.api().session(id.userId(), id.publicId()).map(this::copy);
  }

  private MapSession copy(SessionInfo info) {
    MapSession session = new MapSession(SessionId.of(info).toString());
    session.setCreationTime(info.createdAt());
    session.setLastAccessedTime(info.lastSeenAt());
    session.setMaxInactiveInterval(info.idleTimeout());
    Attributes attributes = new Attributes(backend, info);
    attributes.names().forEach(name -> session.setAttribute(name, attributes.get(name)));
    session.setAttribute(PRINCIPAL_NAME_INDEX_NAME, info.userId());
    return session;
  }
}
