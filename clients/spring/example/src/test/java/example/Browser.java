package example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;

/** Keeps the session cookie and the form's CSRF token, and follows no redirect. */
final class Browser {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Pattern CSRF = Pattern.compile("name=\"_csrf\"[^>]* value=\"([^\"]+)\"");
  private static final Pattern COOKIE = Pattern.compile("^__Host-session=([^;]*)");

  private volatile String token;
  private String csrf = "";

  record Reply(int status, String body, String location, HttpHeaders headers) {
    List<String> cookies() {
      return headers.allValues("Set-Cookie");
    }

    boolean isOk() {
      return status == 200;
    }
  }

  Browser() {
    this("");
  }

  Browser(String token) {
    this.token = token;
  }

  /** Logged in on A, and ready to post. */
  static Browser of(String user) {
    Browser browser = new Browser().openForm(Site.A);
    assertThat(browser.login(Site.A, user).location()).endsWith("/me");
    return browser.openForm(Site.A);
  }

  /** Sends the cookies of all these, until it is given one. */
  static Browser withCookiesOf(Browser... others) {
    return new Browser(
        String.join("; __Host-session=", Stream.of(others).map(Browser::token).toList()));
  }

  String token() {
    return token;
  }

  Browser openForm(ConfigurableApplicationContext instance) {
    csrf = CSRF.matcher(get(instance, "/login").body()).results().findFirst().get().group(1);
    return this;
  }

  Reply login(ConfigurableApplicationContext instance, String user) {
    return post(instance, "/login", credentials(user));
  }

  static String credentials(String user) {
    return "password=password&username=" + URLEncoder.encode(user, UTF_8);
  }

  /** Null if the instance asks for a login. */
  String user(ConfigurableApplicationContext instance) {
    Reply reply = get(instance, "/me");
    assertThat(reply.isOk() || reply.location().endsWith("/login")).as("%s", reply).isTrue();
    return reply.isOk() ? reply.body() : null;
  }

  Reply get(ConfigurableApplicationContext instance, String path) {
    return get(port(instance), path);
  }

  Reply get(ConfigurableApplicationContext instance, String path, String header, String value) {
    return send(request(port(instance), path).header(header, value));
  }

  Reply get(int port, String path) {
    return send(request(port, path).header("X-Forwarded-Method", "GET"));
  }

  Reply post(ConfigurableApplicationContext instance, String path, String form) {
    return send(
        request(port(instance), path)
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(form + "&_csrf=" + csrf)));
  }

  private static int port(ConfigurableApplicationContext instance) {
    return instance.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  private HttpRequest.Builder request(int port, String path) {
    var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
    request.timeout(Duration.ofMinutes(2)).header("User-Agent", "Test browser");
    return token.isEmpty() ? request : request.header("Cookie", "a=b; __Host-session=" + token);
  }

  private Reply send(HttpRequest.Builder request) {
    var response = HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    List<String> cookies = response.headers().allValues("Set-Cookie");
    cookies.forEach(cookie -> COOKIE.matcher(cookie).results().forEach(it -> token = it.group(1)));
    String location = response.headers().firstValue("Location").orElse("");
    return new Reply(response.statusCode(), response.body(), location, response.headers());
  }
}
