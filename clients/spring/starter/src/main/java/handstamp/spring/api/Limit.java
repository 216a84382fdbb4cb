package handstamp.spring.api;

import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * How many sessions a user may have at once. The server enforces it, within the login.
 *
 * @param max 1 to 1,000
 * @param refuses whether a login past the limit fails, or else ends the least recently used session
 */
public record Limit(int max, boolean refuses) {
  /** A login past the limit ends the least recently used session. */
  public static Limit evict(int max) {
    return new Limit(max, false);
  }

  /** A login past the limit fails with {@code limit_reached}. */
  public static Limit refuse(int max) {
    return new Limit(max, true);
  }

  /** As a login's body has it. */
  public ObjectNode toJson() {
    return Api.object().put("max", max).put("overflow", refuses ? "refuse" : "evict");
  }
}
