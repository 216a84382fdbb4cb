package handstamp.spring.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Java values to JSON. What JSON has a form for stays plain, so that other languages can read it.
 * The rest is an object with {@code @class}, and its fields or a {@code @value}.
 */
public final class Encoder {
  static final String CLASS = "@class";
  static final String VALUE = "@value";

  /** The server's limit on nesting. */
  private static final int MAX_DEPTH = 64;

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private final AllowedTypes allowed;

  /** Refuses whatever could not be read back under these types. */
  public Encoder(AllowedTypes allowed) {
    this.allowed = allowed;
  }

  /** Fails with an IllegalArgumentException that names the class and the fix. */
  public JsonNode encode(Object value) {
    return encode(value, Object.class, 0);
  }

  private JsonNode encode(Object value, Class<?> declared, int depth) {
    if (value == null) {
      return NODES.nullNode();
    }
    Class<?> type = value instanceof Enum<?> it ? it.getDeclaringClass() : value.getClass();
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException(
          type.getName() + " is nested too deeply or refers to itself: make that field transient");
    }
    Scalar scalar = Scalar.of(type);
    if (scalar != null) {
      JsonNode json = scalar.write().apply(value);
      boolean plain = Scalar.of(declared) == scalar || readsBackAsItself(value);
      return plain ? json : tagged(scalar.type().getTypeName()).set(VALUE, json);
    }
    if (type.isArray()) {
      requireElement(type);
      ArrayNode items = NODES.arrayNode();
      for (int i = 0; i < Array.getLength(value); i++) {
        items.add(encode(Array.get(value, i), type.getComponentType(), depth + 1));
      }
      return tagged(type.getTypeName()).set(VALUE, items);
    }
    String container = Containers.nameOf(value);
    if (container == null) {
      return object(value, type, depth);
    }
    Containers.requireFit(container, declared);
    JsonNode content = content(value, depth);
    boolean plain = container.equals(content.isArray() ? Containers.LIST : Containers.MAP);
    return plain ? content : tagged(container).set(VALUE, content);
  }

  private JsonNode object(Object value, Class<?> type, int depth) {
    allowed.require(type);
    ObjectNode json = tagged(type.getName());
    if (value instanceof Enum<?> constant) {
      return json.put(VALUE, constant.name());
    }
    // Only the message: a failed login's exception also holds the password that was typed.
    if (value instanceof Throwable error) {
      requireConstructor(type, String.class);
      return json.put(VALUE, error.getMessage());
    }
    for (Map.Entry<String, Field> entry : Fields.of(type).entrySet()) {
      Field field = entry.getValue();
      Object content = ReflectionUtils.getField(field, value);
      json.set(entry.getKey(), encode(content, field.getType(), depth + 1));
    }
    if (Fields.extendsContainer(type)) {
      requireConstructor(type);
      json.set(VALUE, content(value, depth));
    }
    return json;
  }

  /** An array of items; an object; or, for keys that an object cannot have, an array of pairs. */
  private JsonNode content(Object container, int depth) {
    Function<Object, JsonNode> inner = item -> encode(item, Object.class, depth + 1);
    ArrayNode items = NODES.arrayNode();
    if (!(container instanceof Map<?, ?> map)) {
      ((Collection<?>) container).forEach(item -> items.add(inner.apply(item)));
    } else if (map.keySet().stream().allMatch(key -> key instanceof String && !CLASS.equals(key))) {
      ObjectNode object = NODES.objectNode();
      map.forEach((key, item) -> object.set((String) key, inner.apply(item)));
      return object;
    } else {
      map.forEach((key, item) -> items.addArray().add(inner.apply(key)).add(inner.apply(item)));
    }
    return items;
  }

  private void requireElement(Class<?> type) {
    if (type.isArray()) {
      requireElement(type.getComponentType());
    } else if (type != Object.class && Scalar.of(type) == null) {
      allowed.require(type);
    }
  }

  private static void requireConstructor(Class<?> type, Class<?>... parameters) {
    Assert.isTrue(
        ClassUtils.hasConstructor(type, parameters),
        () -> type.getName() + " needs a public constructor of " + Arrays.toString(parameters));
  }

  private static boolean readsBackAsItself(Object value) {
    return value instanceof String
        || value instanceof Boolean
        || value instanceof Integer
        || value instanceof Long whole && whole != whole.intValue()
        || value instanceof Double real && Double.isFinite(real);
  }

  private static ObjectNode tagged(String name) {
    return NODES.objectNode().put(CLASS, name);
  }
}
