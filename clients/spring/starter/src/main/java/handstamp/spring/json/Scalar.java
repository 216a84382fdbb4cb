package handstamp.spring.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Base64;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.util.ClassUtils;

/** A JDK value that is stored as one JSON string or number. */
record Scalar(Class<?> type, Function<Object, JsonNode> write, Function<String, ?> parse) {
  private static final List<Scalar> ALL =
      List.of(
          text(String.class, text -> text),
          literal(Boolean.class, Boolean::valueOf, JsonNodeFactory.instance::booleanNode),
          literal(Byte.class, Byte::valueOf, JsonNodeFactory.instance::numberNode),
          literal(Short.class, Short::valueOf, JsonNodeFactory.instance::numberNode),
          literal(Integer.class, Integer::valueOf, JsonNodeFactory.instance::numberNode),
          literal(Long.class, Long::valueOf, JsonNodeFactory.instance::numberNode),
          literal(BigInteger.class, BigInteger::new, JsonNodeFactory.instance::numberNode),
          literal(Double.class, Double::valueOf, JsonNodeFactory.instance::numberNode),
          literal(Float.class, Float::valueOf, JsonNodeFactory.instance::numberNode),
          text(BigDecimal.class, BigDecimal::new),
          text(Character.class, text -> text.charAt(0)),
          text(byte[].class, Base64.getDecoder()::decode, Base64.getEncoder()::encodeToString),
          text(UUID.class, UUID::fromString),
          text(URI.class, URI::create),
          text(URL.class, Scalar::url),
          text(Locale.class, Locale::forLanguageTag, Locale::toLanguageTag),
          text(Currency.class, Currency::getInstance),
          text(TimeZone.class, TimeZone::getTimeZone, TimeZone::getID),
          text(ZoneId.class, ZoneId::of),
          text(Date.class, text -> Date.from(Instant.parse(text)), it -> it.toInstant().toString()),
          text(Instant.class, Instant::parse),
          text(Duration.class, Duration::parse),
          text(Period.class, Period::parse),
          text(YearMonth.class, YearMonth::parse),
          text(LocalDate.class, LocalDate::parse),
          text(LocalTime.class, LocalTime::parse),
          text(LocalDateTime.class, LocalDateTime::parse),
          text(OffsetDateTime.class, OffsetDateTime::parse),
          text(ZonedDateTime.class, ZonedDateTime::parse),
          text(AtomicInteger.class, text -> new AtomicInteger(Integer.parseInt(text))),
          text(AtomicLong.class, text -> new AtomicLong(Long.parseLong(text))));

  private static final Map<String, Scalar> BY_NAME =
      ALL.stream().collect(Collectors.toMap(scalar -> scalar.type.getTypeName(), scalar -> scalar));

  /** Null if there is none. */
  static Scalar named(String name) {
    return BY_NAME.get(name);
  }

  /** Null if there is none. */
  static Scalar of(Class<?> type) {
    // These two are abstract, and their subclasses are the JDK's secret.
    for (Class<?> base : List.of(ZoneId.class, TimeZone.class)) {
      if (base.isAssignableFrom(type)) {
        return named(base.getName());
      }
    }
    return named(ClassUtils.resolvePrimitiveIfNecessary(type).getTypeName());
  }

  private static <T> Scalar literal(
      Class<T> type, Function<String, T> parse, Function<T, JsonNode> write) {
    return new Scalar(type, value -> write.apply(type.cast(value)), parse);
  }

  private static <T> Scalar text(Class<T> type, Function<String, T> parse) {
    return text(type, parse, Object::toString);
  }

  private static <T> Scalar text(
      Class<T> type, Function<String, T> parse, Function<T, String> print) {
    return literal(type, parse, value -> TextNode.valueOf(print.apply(value)));
  }

  private static URL url(String text) {
    try {
      return URI.create(text).toURL();
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
