package handstamp.spring.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;

/** What the server made of a request's cookies. Not a record, which would print the token. */
public final class Visited {
  private final JsonNode json;

  Visited(JsonNode json) {
    this.json = json;
  }

  /** The session and its token. Throws {@code no_session}, with the reason, if there is none. */
  public Api.Issued found() {
    if (json.hasNonNull("reason")) {
      ObjectNode problem = Api.object().put("code", HandstampException.NO_SESSION);
      problem.put("detail", "no cookie leads to a session").set("reason", json.get("reason"));
      problem.set("message", json.get("message"));
      throw new HandstampException(problem);
    }
    return new Api.Issued(json);
  }

  /** The Set-Cookie value that the response must carry, if any. */
  public Optional<String> setCookie() {
    return Optional.ofNullable(json.path("set_cookie").textValue());
  }
}
