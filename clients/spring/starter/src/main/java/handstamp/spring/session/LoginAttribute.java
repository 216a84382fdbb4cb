package handstamp.spring.session;

import jakarta.servlet.http.HttpServletRequest;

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

  /** Whether this stored value may count in a session of this user, who is null for a guest. */
  default boolean fits(Object value, String userId) {
    return true;
  }

  /** Whether this value, of any attribute, is a copy of a request, and so holds its cookies. */
  default boolean isSavedRequest(Object value) {
    return false;
  }

  /** Whether the user has asked, at this request's login, to be remembered. */
  default boolean remembers(HttpServletRequest request) {
    return false;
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
