package handstamp.spring.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import handstamp.spring.api.Limit;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.security.core.userdetails.User;
import org.springframework.util.LinkedMultiValueMap;

class JsonTest {
  private static final AllowedTypes ALLOWED =
      new AllowedTypes(List.of("handstamp.spring.json.JsonTest"), JsonTest.class.getClassLoader());

  enum Size {
    SMALL,
    LARGE {}
  }

  record Line(String item, long count, Size size, Object extra, Set<LocalDate> days) {}

  record Sorted(SortedSet<String> set, SortedMap<String, Integer> map) {}

  record Sizes(Set<Size> any, EnumSet<Size> exact) {}

  /** As applications write them: no default constructor, no setters, nothing for Jackson. */
  static final class Customer extends User {
    private static final long serialVersionUID = 1;
    private final long number;
    private final transient String scratch = "x".repeat(2);

    Customer(long number) {
      super("alice", "", AuthorityUtils.createAuthorityList("ROLE_USER"));
      this.number = number;
    }
  }

  private static String write(Object value) {
    return new Encoder(ALLOWED).encode(value).toString();
  }

  private static Object read(String json) throws IOException {
    return new Decoder(ALLOWED).decode(new ObjectMapper().readTree(json));
  }

  static Stream<Object> values() {
    return Stream.of(
        "text \"é\" 😀",
        5,
        5L,
        Long.MAX_VALUE,
        (short) 5,
        'c',
        1.0,
        0.1f,
        Double.NaN,
        new BigDecimal("1.10"),
        BigInteger.ONE,
        UUID.randomUUID(),
        Locale.CANADA_FRENCH,
        ZoneId.of("Europe/Amsterdam"),
        new Date(),
        Instant.now(),
        new byte[] {0, -1},
        new long[] {1, 2},
        new Size[][] {{Size.LARGE}},
        List.of(1, 2L, List.of()),
        Set.of("a"),
        Map.of(),
        Map.of(1L, "one"),
        Map.of("@class", "java.lang.Long", "@value", "5"),
        new LinkedMultiValueMap<>(Map.of("a", List.of("b"))),
        new Line("tea", 2, Size.LARGE, 7L, Set.of(LocalDate.of(2020, 2, 29))));
  }

  @Test
  void valuesComeBackEqual() throws IOException {
    for (Object value : values().toList()) {
      assertThat(read(write(value))).as(write(value)).isEqualTo(value);
    }
  }

  @Test
  void collectionsKeepTheClassThatCodeMayCastTo() throws IOException {
    for (Object value : List.of(new LinkedList<>(), new HashMap<>(), new ConcurrentHashMap<>())) {
      assertThat(read(write(value))).isInstanceOf(value.getClass());
    }
    var headers = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    headers.put("Accept", "*/*");
    assertThat(((TreeMap<?, ?>) read(write(headers))).get("ACCEPT")).isEqualTo("*/*");
  }

  @Test
  void sortedViewsComeBackInFieldsOfSortedTypes() throws IOException {
    var map = new TreeMap<String, Integer>(String.CASE_INSENSITIVE_ORDER);
    map.put("Tea", 1);
    var set = Collections.unmodifiableSortedSet(new TreeSet<>(Set.of("b", "a")));
    var after = (Sorted) read(write(new Sorted(set, Collections.unmodifiableSortedMap(map))));
    assertThat(after.set()).containsExactly("a", "b");
    assertThat(after.map().get("TEA")).isEqualTo(1);
  }

  @Test
  void containerThatWouldNotFitItsFieldIsRefusedWhenWritten() throws IOException {
    Sizes fitting = new Sizes(EnumSet.of(Size.SMALL), null);
    assertThat(read(write(fitting))).isEqualTo(fitting);
    assertThatThrownBy(() -> write(new Sizes(null, EnumSet.of(Size.SMALL))))
        .hasMessageContainingAll("java.util.EnumSet", "declare it as a Set");
    var reversed = Collections.unmodifiableSortedSet(new TreeSet<String>().descendingSet());
    assertThatThrownBy(() -> write(new Sorted(reversed, null)))
        .hasMessageContaining("java.util.SortedSet");
  }

  @Test
  void whatJsonCanSayStaysPlainForOtherLanguages() throws IOException {
    String json = "{\"cart\":[\"tea\",2,1.5,true,null,9007199254740993,{}]}";
    assertThat(write(read(json))).isEqualTo(json);
  }

  @Test
  void customPrincipalKeepsItsClassAndFields() throws IOException {
    Customer before = new Customer(42);
    var login =
        UsernamePasswordAuthenticationToken.authenticated(before, null, before.getAuthorities());
    var context = (SecurityContext) read(write(new SecurityContextImpl(login)));
    assertThat(context.getAuthentication()).isEqualTo(login);
    Customer after = (Customer) context.getAuthentication().getPrincipal();
    assertThat(after.number).isEqualTo(42);
    assertThat(after.scratch).isNull();
  }

  @Test
  void recordThatGainedAndLostFieldsStillReads() throws IOException {
    String old = "{\"@class\":\"" + Line.class.getName() + "\",\"item\":\"tea\",\"gone\":1}";
    assertThat(read(old)).isEqualTo(new Line("tea", 0, null, null, null));
  }

  @Test
  void failedLoginKeepsOnlyItsMessage() throws IOException {
    var failure = new BadCredentialsException("Bad credentials");
    failure.setAuthenticationRequest(new TestingAuthenticationToken("alice", "hunter2"));
    assertThat(write(failure)).doesNotContain("hunter2");
    assertThat((BadCredentialsException) read(write(failure))).hasMessage("Bad credentials");
  }

  @Test
  void classNotAllowedIsRefusedWithItsNameAndTheFix() {
    assertThatThrownBy(() -> write(List.of(Limit.evict(1))))
        .hasMessageContainingAll(Limit.class.getName(), "handstamp.allowed-types");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "java.lang.ProcessBuilder",
        "java.lang.Thread[]",
        "handstamp.spring.json.JsonTestSuffix",
        "org.springframework.security.provisioning.InMemoryUserDetailsManager"
      })
  void storedClassNotAllowedIsNotRebuilt(String name) {
    assertThatThrownBy(() -> read("[{\"@class\":\"" + name + "\"}]"))
        .hasMessageContainingAll(name.replace("[]", ""), "not allowed");
  }

  @Test
  void valuesWithNoJsonFormAreRefusedByName() {
    List<Object> loop = new ArrayList<>();
    loop.add(loop);
    assertThatThrownBy(() -> write(loop)).hasMessageContaining("refers to itself");
    assertThatThrownBy(() -> write(new StringBuilder())).hasMessageContaining("StringBuilder");
    assertThatThrownBy(() -> write(new TreeSet<String>(Comparator.reverseOrder())))
        .hasMessageContaining("comparator");
  }
}
