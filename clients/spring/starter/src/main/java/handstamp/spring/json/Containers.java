package handstamp.spring.json;

import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** The JDK's collections and maps, by the names under which they are stored. */
final class Containers {
  static final String LIST = ArrayList.class.getName();
  static final String MAP = LinkedHashMap.class.getName();

  private static final String SET = LinkedHashSet.class.getName();
  private static final String IGNORING_CASE = " ignoring case";
  private static final Map<String, Supplier<Object>> EMPTY = new HashMap<>();

  static {
    List<Supplier<Object>> kinds =
        List.of(
            ArrayList::new,
            LinkedList::new,
            ArrayDeque::new,
            Vector::new,
            CopyOnWriteArrayList::new,
            LinkedHashSet::new,
            TreeSet::new,
            LinkedHashMap::new,
            TreeMap::new,
            ConcurrentHashMap::new);
    kinds.forEach(kind -> EMPTY.put(kind.get().getClass().getName(), kind));
    Comparator<String> order = String.CASE_INSENSITIVE_ORDER;
    EMPTY.put(TreeSet.class.getName() + IGNORING_CASE, () -> new TreeSet<>(order));
    EMPTY.put(TreeMap.class.getName() + IGNORING_CASE, () -> new TreeMap<>(order));
  }

  private Containers() {}

  /** Null if this is not a JDK container that can be rebuilt as the same kind. */
  static String nameOf(Object value) {
    Class<?> type = value.getClass();
    Comparator<?> order = null;
    if (value instanceof SortedMap<?, ?> map) {
      order = map.comparator();
    } else if (value instanceof SortedSet<?> set) {
      order = set.comparator();
    }
    boolean knownOrder = order == null || order == String.CASE_INSENSITIVE_ORDER;
    String suffix = order == null ? "" : IGNORING_CASE;
    if (EMPTY.containsKey(type.getName())) {
      if (!knownOrder) {
        throw new IllegalArgumentException(
            "a " + type.getName() + " with a comparator has no JSON form: store a list or a map");
      }
      return type.getName() + suffix;
    }
    // Nobody can cast to the hidden classes behind List.of and the like, only to their interfaces.
    boolean hidden = Fields.isJdk(type) && !Modifier.isPublic(type.getModifiers());
    if (!hidden && type != HashMap.class && type != HashSet.class) {
      return null;
    }
    if (value instanceof Map) {
      return value instanceof SortedMap && knownOrder ? TreeMap.class.getName() + suffix : MAP;
    }
    if (value instanceof Set) {
      return value instanceof SortedSet && knownOrder ? TreeSet.class.getName() + suffix : SET;
    }
    return value instanceof Collection ? LIST : null;
  }

  /** Refuses a container that could not be put back where it came from. */
  static void requireFit(String name, Class<?> declared) {
    Object rebuilt = empty(name);
    if (!declared.isInstance(rebuilt)) {
      throw new IllegalArgumentException(
          "this %s would be read back as a %s: declare it as a Set, List, Collection or Map"
              .formatted(declared.getName(), rebuilt.getClass().getName()));
    }
  }

  /** Null if no container has this name. */
  static Object empty(String name) {
    Supplier<Object> kind = EMPTY.get(name);
    return kind == null ? null : kind.get();
  }
}
