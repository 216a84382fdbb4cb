package handstamp.spring.session;

/** The attribute in which a security framework keeps its login. The defaults know of none. */
public interface LoginAttribute {
  /** Whether this is its name. */
  default boolean isNamed(String name) {
    return false;
  }

  /** Who this value logs in, or null. */
  default String userId(Object value) {
    return null;
  }

  /** Undoes the framework's half of a failed login, and returns what to throw at it. */
  default RuntimeException failed(Object value, RuntimeException error) {
    return error;
  }

  /** What to store for a value of any attribute. */
  default Object storable(Object value) {
    return value;
  }
}
