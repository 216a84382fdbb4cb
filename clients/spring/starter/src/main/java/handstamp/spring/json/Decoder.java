package handstamp.spring.json;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.springframework.beans.BeanUtils;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** JSON to Java values: the reverse of the Encoder, and plain JSON from any language. */
public final class Decoder {
  private static final SpringObjenesis INSTANCES = new SpringObjenesis();

  private final AllowedTypes allowed;

  /** Rebuilds only these types. */
  public Decoder(AllowedTypes allowed) {
    this.allowed = allowed;
  }

  /** Fails with a RuntimeException if a class is not allowed, or no longer fits its JSON. */
  public Object decode(JsonNode json) {
    return decode(json, Object.class);
  }

  private Object decode(JsonNode json, Class<?> declared) {
    if (json.isNull() || json.isMissingNode()) {
      return declared.isPrimitive() ? Array.get(Array.newInstance(declared, 1), 0) : null;
    }
    if (json.isValueNode()) {
      Scalar scalar = Scalar.of(declared);
      return scalar == null ? plain(json) : scalar.parse().apply(json.asText());
    }
    String name = json.path(Encoder.CLASS).textValue();
    if (name == null) {
      return fill(Containers.empty(json.isArray() ? Containers.LIST : Containers.MAP), json);
    }
    JsonNode value = json.path(Encoder.VALUE);
    Object container = Containers.empty(name);
    if (container != null) {
      return fill(container, value);
    }
    Class<?> type = type(name);
    if (Scalar.of(type) != null) {
      return Scalar.of(type).parse().apply(value.asText());
    }
    return type.isArray() ? array(type.getComponentType(), value) : object(type, json);
  }

  private static Object plain(JsonNode json) {
    if (json.isNumber()) {
      return json.numberValue();
    }
    return json.isBoolean() ? (Object) json.booleanValue() : json.textValue();
  }

  private Class<?> type(String name) {
    if (name.endsWith("[]")) {
      String element = name.substring(0, name.length() - 2);
      Class<?> basic =
          Object.class.getName().equals(element)
              ? Object.class
              : ClassUtils.resolvePrimitiveClassName(element);
      return (basic == null ? type(element) : basic).arrayType();
    }
    Scalar scalar = Scalar.named(name);
    return scalar == null ? allowed.load(name) : scalar.type();
  }

  private Object array(Class<?> element, JsonNode items) {
    Object array = Array.newInstance(element, items.size());
    for (int i = 0; i < items.size(); i++) {
      Array.set(array, i, decode(items.path(i), element));
    }
    return array;
  }

  private Object object(Class<?> type, JsonNode json) {
    JsonNode value = json.path(Encoder.VALUE);
    if (type.isEnum()) {
      return Arrays.stream(type.getEnumConstants())
          .filter(constant -> ((Enum<?>) constant).name().equals(value.textValue()))
          .findFirst()
          .orElseThrow(() -> new IllegalArgumentException(type.getName() + " has no " + value));
    }
    if (Throwable.class.isAssignableFrom(type)) {
      return construct(type, new Class<?>[] {String.class}, value.textValue());
    }
    if (type.isRecord()) {
      return fromComponents(type, json);
    }
    Object object =
        Fields.extendsContainer(type)
            ? fill(BeanUtils.instantiateClass(type), value)
            : INSTANCES.newInstance(type);
    for (Map.Entry<String, Field> entry : Fields.of(type).entrySet()) {
      Field field = entry.getValue();
      ReflectionUtils.setField(field, object, decode(json.path(entry.getKey()), field.getType()));
    }
    return object;
  }

  private Object fromComponents(Class<?> type, JsonNode json) {
    List<RecordComponent> parts = List.of(type.getRecordComponents());
    return construct(
        type,
        parts.stream().map(RecordComponent::getType).toArray(Class<?>[]::new),
        parts.stream().map(part -> decode(json.path(part.getName()), part.getType())).toArray());
  }

  private static Object construct(Class<?> type, Class<?>[] parameters, Object... arguments) {
    try {
      return BeanUtils.instantiateClass(type.getDeclaredConstructor(parameters), arguments);
    } catch (NoSuchMethodException e) {
      throw new IllegalArgumentException(type.getName() + " has no fitting constructor", e);
    }
  }

  @SuppressWarnings("unchecked")
  private Object fill(Object container, JsonNode content) {
    if (container instanceof Collection) {
      content.forEach(item -> ((Collection<Object>) container).add(decode(item)));
      return container;
    }
    var map = (Map<Object, Object>) container;
    if (content.isArray()) {
      content.forEach(pair -> map.put(decode(pair.path(0)), decode(pair.path(1))));
    } else {
      content.properties().forEach(entry -> map.put(entry.getKey(), decode(entry.getValue())));
    }
    return map;
  }
}
