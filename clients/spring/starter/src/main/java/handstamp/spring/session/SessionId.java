package handstamp.spring.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import handstamp.spring.api.SessionInfo;
import java.util.Base64;
import java.util.Optional;

/**
 * What {@code HttpSession.getId()} returns: the public id and, since the server finds a session by
 * its user, the user's id. Spring logs and stores it freely, so it is never the token.
 *
 * @param publicId as in lists and events
 * @param userId null for a guest
 */
public record SessionId(String publicId, String userId) {
  /** The id of this session. */
  public static SessionId of(SessionInfo session) {
    return new SessionId(session.id(), session.userId());
  }

  /** Empty unless this is the id of a user's session. */
  public static Optional<SessionId> parse(String text) {
    String[] parts = text.split("\\.");
    if (parts.length != 2 || parts[0].isEmpty()) {
      return Optional.empty();
    }
    try {
      String userId = new String(Base64.getUrlDecoder().decode(parts[1]), UTF_8);
      return Optional.of(new SessionId(parts[0], userId));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  @Override
  public String toString() {
    if (userId == null) {
      return publicId;
    }
    byte[] user = userId.getBytes(UTF_8);
    return publicId + "." + Base64.getUrlEncoder().withoutPadding().encodeToString(user);
  }
}
