package handstamp.spring.api;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.Objects;

/** Who logs in, and how. What is left out comes from the server's settings. */
public final class Login {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final ObjectNode body = Api.object();

  private Login(String userId) {
    body.put("user_id", Objects.requireNonNull(userId, "userId"));
  }

  /** A login of this user. */
  public static Login of(String userId) {
    return new Login(userId);
  }

  /** The device type, such as {@code web} or {@code app}. */
  public Login device(String device) {
    body.put("device", device);
    return this;
  }

  /** Replaces the profile that all the user's sessions show, in every language. */
  public Login profile(Map<String, ?> profile) {
    body.set("profile", JSON.valueToTree(profile));
    return this;
  }

  /** Uses the server's longer timeouts, and a cookie that outlasts the browser. */
  public Login remember(boolean remember) {
    body.put("remember", remember);
    return this;
  }

  /** Replaces the server's limit on the user's sessions, for this login. */
  public Login limit(Limit limit) {
    body.set("limit", limit.toJson());
    return this;
  }

  /** The request's body. */
  public ObjectNode toJson() {
    return body.deepCopy();
  }
}
