package handstamp.spring.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;

/** A session as the server described it. Times are parsed only when asked for. */
public final class SessionInfo {
  private final JsonNode json;

  SessionInfo(JsonNode json) {
    if (!json.path("id").isTextual()) {
      throw HandstampException.unavailable("the answer is not a session: check handstamp.url");
    }
    this.json = json;
  }

  /** The public id, as in lists, events and the console. It is not a credential. */
  public String id() {
    return text("id");
  }

  /** Null for a guest. */
  public String userId() {
    return text("user_id");
  }

  /** The device type given at login, or null. */
  public String device() {
    return text("device");
  }

  /** The client's address at login, or null. */
  public String ip() {
    return text("ip");
  }

  /** The client's User-Agent at login, or null. */
  public String userAgent() {
    return text("user_agent");
  }

  /** The profile that all the user's sessions show. */
  public JsonNode profile() {
    return json.path("profile");
  }

  /** The attributes as they are stored. Lists leave them out. */
  public JsonNode data() {
    return json.path("data");
  }

  /** When it started. */
  public Instant createdAt() {
    return Instant.parse(text("created_at"));
  }

  /** When it was last renewed. */
  public Instant lastSeenAt() {
    return Instant.parse(text("last_seen_at"));
  }

  /** The nearer of the idle deadline and the end of the lifetime. */
  public Instant expiresAt() {
    return Instant.parse(text("expires_at"));
  }

  /** Negative for none, as in the servlet API. */
  public Duration idleTimeout() {
    JsonNode seconds = json.path("idle_timeout");
    return Duration.ofMillis(Math.round(1000 * (seconds.isNumber() ? seconds.doubleValue() : -1)));
  }

  @Override
  public String toString() {
    return "SessionInfo[" + id() + "]";
  }

  private String text(String name) {
    return json.path(name).textValue();
  }
}
