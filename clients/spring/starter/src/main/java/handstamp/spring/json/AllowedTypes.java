package handstamp.spring.json;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** The classes that may be rebuilt from stored JSON, which any holder of an app key can write. */
public final class AllowedTypes {
  /** What Spring itself keeps in a session. Only its Serializable classes count. */
  private static final List<String> SPRING =
      List.of(
          "org.springframework.security.*",
          "org.springframework.web.servlet.FlashMap",
          "org.springframework.util.LinkedMultiValueMap");

  private final List<String> patterns;
  private final ClassLoader loader;
  private final Map<String, Class<?>> loaded = new ConcurrentHashMap<>();

  /** A pattern is a class, with its nested classes, or {@code package.*}, with its subpackages. */
  public AllowedTypes(List<String> patterns, ClassLoader loader) {
    for (String pattern : patterns) {
      Assert.isTrue(
          pattern.matches("[^*\\s]+(\\.\\*)?"),
          "handstamp.allowed-types: '" + pattern + "' is neither a class nor package.*");
    }
    this.patterns = patterns.stream().map(AllowedTypes::dotted).toList();
    this.loader = loader;
  }

  /** Whether objects of this class may be stored. */
  public boolean allows(Class<?> type) {
    return matches(patterns, type.getName())
        || matches(SPRING, type.getName()) && Serializable.class.isAssignableFrom(type);
  }

  void require(Class<?> type) {
    if (Fields.isJdk(type)) {
      throw new IllegalArgumentException(
          type.getName() + " has no JSON form: store its content as text, a list or a map");
    }
    if (!allows(type)) {
      throw refusal(type.getName());
    }
  }

  /** Looks at the name first, so that no other class is even loaded. */
  Class<?> load(String name) {
    return loaded.computeIfAbsent(
        name,
        key -> {
          if (!matches(patterns, name) && !matches(SPRING, name)) {
            throw refusal(name);
          }
          Class<?> type = ClassUtils.resolveClassName(name, loader);
          require(type);
          return type;
        });
  }

  private static boolean matches(List<String> patterns, String className) {
    String name = dotted(className) + ".";
    return patterns.stream()
        .map(pattern -> pattern.endsWith("*") ? pattern.replace("*", "") : pattern + ".")
        .anyMatch(name::startsWith);
  }

  private static String dotted(String name) {
    return name.replace('$', '.');
  }

  private static IllegalArgumentException refusal(String name) {
    return new IllegalArgumentException(
        name + " is not allowed in a session: add it to handstamp.allowed-types");
  }
}
