package handstamp.spring.session;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import handstamp.spring.api.Api;
import handstamp.spring.api.SessionInfo;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.util.Assert;

/** A session's attributes: decoded when first read, and sent only if they changed. */
final class Attributes {
  private static final Log LOG = LogFactory.getLog(Attributes.class);

  private final Backend backend;
  private final Map<String, Object> values = new HashMap<>();
  private final Set<String> touched = new HashSet<>();
  private JsonNode stored = MissingNode.getInstance();
  private String userId;

  /** The session is null if the server does not have it yet. */
  Attributes(Backend backend, SessionInfo session) {
    this.backend = backend;
    if (session != null) {
      saved(session);
    }
  }

  Object get(String name) {
    if (!values.containsKey(name) && stored.has(name)) {
      values.put(name, decode(name));
    }
    return values.get(name);
  }

  Set<String> names() {
    Set<String> names = new LinkedHashSet<>();
    stored.fieldNames().forEachRemaining(names::add);
    names.addAll(touched);
    names.removeIf(name -> touched.contains(name) && values.get(name) == null);
    return names;
  }

  /** What has been set or removed since the last save. */
  List<String> touched() {
    return List.copyOf(touched);
  }

  /** Null removes. Encodes on trial, so that a refusal comes from the line that caused it. */
  void set(String name, Object value) {
    encode(name, value);
    values.put(name, value);
    touched.add(name);
  }

  void remove(String name) {
    set(name, null);
  }

  /** A write's {@code set} and {@code remove}. Empty if nothing differs from what is stored. */
  ObjectNode change() {
    ObjectNode change = Api.object();
    for (String name : touched) {
      Object value = values.get(name);
      if (value != null) {
        JsonNode json = encode(name, value);
        // As text, since a long that was parsed as an int is not an equal node.
        if (!json.toString().equals(stored.path(name).toString())) {
          change.withObjectProperty("set").set(name, json);
        }
      } else if (stored.has(name)) {
        change.withArrayProperty("remove").add(name);
      }
    }
    return change;
  }

  JsonNode encode(String name, Object value) {
    try {
      JsonNode json = backend.encoder().encode(backend.loginAttribute().storable(value));
      return backend.loginAttribute().isSavedRequest(value) ? Tokens.removeFrom(json) : json;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("session attribute " + name + ": " + e.getMessage(), e);
    }
  }

  /** The server now has this. What was read before and is no longer there is forgotten. */
  void saved(SessionInfo session) {
    stored = session.data();
    userId = session.userId();
    touched.clear();
    values.keySet().removeIf(name -> !stored.has(name));
    values.values().removeIf(Objects::isNull);
  }

  /** The session has ended, and its data with it. What is yet to be saved remains. */
  void forgetStored() {
    values.keySet().retainAll(touched);
    stored = MissingNode.getInstance();
  }

  /** To throw would lock the user out: setting, removing and logging out all read first. */
  private Object decode(String name) {
    try {
      Object value = backend.decoder().decode(stored.get(name));
      LoginAttribute login = backend.loginAttribute();
      // Kicks and bans go by the session's user, so a login of anyone else would escape them.
      Assert.state(
          !login.isNamed(name) || login.fits(value, userId),
          "it holds a login that is not of the session's user");
      return value;
    } catch (RuntimeException e) {
      String message = "session attribute " + name + " reads as null: " + e.getMessage();
      LOG.error(message.replaceAll("\\p{Cntrl}", "?"));
      return null;
    }
  }
}
