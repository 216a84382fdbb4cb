package handstamp.spring.api;

import com.fasterxml.jackson.databind.JsonNode;

/** A call that the server refused or did not answer. It never holds a token or a key. */
public final class HandstampException extends RuntimeException {
  /** The server or its store did not answer. A write may or may not have taken effect. */
  public static final String UNAVAILABLE = "unavailable";

  /** The session has ended. No other code means "logged out". */
  public static final String NO_SESSION = "no_session";

  /** The user is banned, and the login was refused. */
  public static final String BANNED = "banned";

  /** The user has too many sessions, and the login was refused. */
  public static final String LIMIT_REACHED = "limit_reached";

  private static final long serialVersionUID = 1;

  private final String code;
  private final String reason;
  private final String notice;

  HandstampException(JsonNode problem) {
    super(problem.path("code").asText() + ": " + problem.path("detail").asText());
    code = problem.path("code").asText();
    reason = problem.path("reason").textValue();
    notice = problem.path("message").textValue();
  }

  static HandstampException unavailable(String detail) {
    return new HandstampException(Api.object().put("code", UNAVAILABLE).put("detail", detail));
  }

  /** The HTTP API's stable error code. */
  public String code() {
    return code;
  }

  /** Whether the error has this code. */
  public boolean is(String expected) {
    return code.equals(expected);
  }

  /** Whether a login was refused for a reason that the user should be told. */
  public boolean isRefusedLogin() {
    return is(BANNED) || is(LIMIT_REACHED);
  }

  /** With {@code no_session}: why, such as {@code kicked} or {@code idle}. Otherwise null. */
  public String reason() {
    return reason;
  }

  /** What the kick or the ban said to the user, or null. */
  public String notice() {
    return notice;
  }
}
