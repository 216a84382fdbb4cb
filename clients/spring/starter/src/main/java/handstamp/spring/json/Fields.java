package handstamp.spring.json;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** An object's state, chosen as Java serialization does: every field but the transient ones. */
final class Fields {
  private static final ClassValue<Map<String, Field>> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Map<String, Field> computeValue(Class<?> type) {
          return find(type);
        }
      };

  private Fields() {}

  /** By the names under which they are stored. */
  static Map<String, Field> of(Class<?> type) {
    return BY_CLASS.get(type);
  }

  static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  /** Whether it extends one of the JDK's collections or maps, whose fields are closed to us. */
  static boolean extendsContainer(Class<?> type) {
    Class<?> base = jdkBase(type);
    return Collection.class.isAssignableFrom(base) || Map.class.isAssignableFrom(base);
  }

  private static Class<?> jdkBase(Class<?> type) {
    return isJdk(type) ? type : jdkBase(type.getSuperclass());
  }

  private static Map<String, Field> find(Class<?> type) {
    Class<?> base = jdkBase(type);
    if (base != Object.class && base != Record.class && !extendsContainer(type)) {
      throw new IllegalArgumentException(
          type.getName() + " extends " + base.getName() + ", which has no JSON form");
    }
    Map<String, Field> fields = new LinkedHashMap<>();
    for (Class<?> owner = type; owner != base; owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
          field.setAccessible(true);
          String name = field.getName();
          fields.put(fields.containsKey(name) ? owner.getName() + "." + name : name, field);
        }
      }
    }
    return fields;
  }
}
