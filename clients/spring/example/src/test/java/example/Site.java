package example;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import handstamp.spring.Handstamp;
import handstamp.spring.api.Api;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.util.FileSystemUtils;

/** Redis, a handstamp server and two instances of the example, shared by all tests. */
final class Site {
  static final String KEY = "key-for-the-spring-tests-0123456789";
  static final Path DIR = temporaryDirectory();
  static final int REDIS_PORT = freePort();
  static final int SERVER_PORT = freePort();
  static final Relay RELAY = new Relay(SERVER_PORT);

  /** By port. */
  private static final Map<Integer, Process> STARTED = new ConcurrentHashMap<>();

  private static final AtomicInteger USERS = new AtomicInteger();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Site::stop));
    startRedis();
    String binary = System.getenv("HANDSTAMP_TEST_BINARY");
    start(
        SERVER_PORT,
        binary == null ? "../../../target/debug/handstamp" : binary,
        "serve",
        "--app=spring",
        "--listen=127.0.0.1:" + SERVER_PORT,
        "--store=redis://127.0.0.1:" + REDIS_PORT);
  }

  /** Both have a limit of one session a user. */
  static final ConfigurableApplicationContext A = instance();

  static final ConfigurableApplicationContext B = instance();

  private Site() {}

  static ConfigurableApplicationContext instance(String... overrides) {
    Map<String, String> settings = new HashMap<>();
    settings.put("server.port", "0");
    settings.put("spring.main.banner-mode", "off");
    settings.put("logging.level.root", "warn");
    settings.put("handstamp.url", "http://127.0.0.1:" + RELAY.port());
    settings.put("handstamp.api-key", KEY);
    settings.put("handstamp.deadline", "60s");
    // One of the Probe's chains has that cookie.
    settings.put("handstamp.remember-me-survives-kicks", "true");
    settings.put("server.servlet.session.timeout", "45m");
    settings.put("example.maximum-sessions", "1");
    Arrays.stream(overrides).map(it -> it.split("=", 2)).forEach(it -> settings.put(it[0], it[1]));
    String[] flags = settings.entrySet().stream().map(it -> "--" + it).toArray(String[]::new);
    return new SpringApplicationBuilder(Application.class).run(flags);
  }

  /** A new user on these instances as well as A and B, with a name that a URL must escape. */
  static String newUser(ConfigurableApplicationContext... more) {
    String name = "user " + USERS.incrementAndGet() + "/é?%";
    for (var instance : Stream.concat(Stream.of(A, B), Stream.of(more)).toList()) {
      var user = User.withUsername(name).password("{noop}password").roles("USER").build();
      ((InMemoryUserDetailsManager) instance.getBean("users")).createUser(user);
    }
    return name;
  }

  static ConfigurableApplicationContext either(int turn) {
    return turn % 2 == 0 ? A : B;
  }

  static Handstamp handstamp() {
    return A.getBean(Handstamp.class);
  }

  /** What is stored for the user's first session. */
  static JsonNode data(String user) {
    String id = handstamp().sessions(user).get(0).id();
    return A.getBean(Api.class).session(user, id).orElseThrow().data();
  }

  static <T> List<T> atOnce(int count, IntFunction<T> task) {
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      return IntStream.range(0, count)
          .mapToObj(i -> CompletableFuture.supplyAsync(() -> task.apply(i), threads))
          .toList()
          .stream()
          .map(CompletableFuture::join)
          .toList();
    } finally {
      threads.shutdown();
    }
  }

  static void await(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("waiting for " + what).isPositive();
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
    }
  }

  static void withoutRedis(Runnable test) {
    Process redis = STARTED.get(REDIS_PORT);
    redis.destroy();
    redis.onExit().join();
    try {
      test.run();
    } finally {
      startRedis();
      await("the server to reconnect", () -> new Browser().get(SERVER_PORT, "/readyz").isOk());
    }
  }

  private static void startRedis() {
    String port = String.valueOf(REDIS_PORT);
    start(REDIS_PORT, "redis-server", "--bind", "127.0.0.1", "--port", port, "--dir", DIR + "");
  }

  private static void start(int port, String... command) {
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.redirectOutput(DIR.resolve(port + ".log").toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("HANDSTAMP_"));
    builder.environment().put("HANDSTAMP_ADMIN_KEY", KEY);
    builder.environment().put("HANDSTAMP_STORE_DEADLINE", "5s");
    try {
      STARTED.put(port, builder.start());
    } catch (IOException e) {
      throw new AssertionError("install redis-server, and run cargo build -p handstamp-server", e);
    }
    await(command[0] + " to listen", () -> listens(port));
  }

  private static boolean listens(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }

  private static void stop() {
    STARTED.values().forEach(process -> process.destroyForcibly().onExit().join());
    FileSystemUtils.deleteRecursively(DIR.toFile());
  }

  private static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path temporaryDirectory() {
    try {
      return Files.createTempDirectory("handstamp-spring");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
