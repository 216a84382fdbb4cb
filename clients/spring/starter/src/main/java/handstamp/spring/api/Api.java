package handstamp.spring.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hc.core5.http.Method;
import org.springframework.util.Assert;
import org.springframework.web.util.UriUtils;

/** The calls of the HTTP API that the starter makes. Applications use the Handstamp bean. */
public final class Api implements Closeable {
  private static final String SESSION = "/v1/session";

  private final Transport transport;

  /** Connects on first use, so the application can start before the server. */
  public Api(URI url, String apiKey, Duration timeout) {
    this.transport = new Transport(url, apiKey, timeout);
  }

  /** An empty request body. */
  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  /** Seconds, with their fraction. */
  public static JsonNode seconds(Duration duration) {
    return JsonNodeFactory.instance.numberNode(duration.toMillis() / 1000.0);
  }

  /** Logs in, or starts a guest session. */
  public Issued start(ObjectNode login) {
    return new Issued(transport.send(Method.POST, "/v1/sessions", null, login));
  }

  /** Applies the server's cookie rules to a request, with its {@code action} if it has one. */
  public Visited visit(ObjectNode request) {
    return new Visited(transport.send(Method.POST, "/v1/visit", null, request));
  }

  /** Checks and renews. */
  public SessionInfo check(String token) {
    return new SessionInfo(transport.send(Method.GET, SESSION, token, null));
  }

  /** Applies {@code set} and {@code remove}. */
  public SessionInfo write(String token, ObjectNode change) {
    return new SessionInfo(transport.send(Method.PATCH, SESSION + "/data", token, change));
  }

  /** Applies {@code idle_timeout}. */
  public SessionInfo setTimeouts(String token, ObjectNode timeouts) {
    return new SessionInfo(transport.send(Method.PATCH, SESSION, token, timeouts));
  }

  /** Gives the session a new token. */
  public Issued rotate(String token) {
    return new Issued(transport.send(Method.POST, SESSION + "/rotate", token, null));
  }

  /** Returns the Set-Cookie value that takes the token away. */
  public String logout(String token) {
    return transport.send(Method.DELETE, SESSION, token, null).required("set_cookie").asText();
  }

  /** A user's sessions, without their data. */
  public List<SessionInfo> sessions(String userId) {
    JsonNode answer = transport.send(Method.GET, sessionsOf(userId), null, null);
    List<SessionInfo> sessions = new ArrayList<>();
    answer.required("sessions").forEach(session -> sessions.add(new SessionInfo(session)));
    return sessions;
  }

  /** One session with its data, if it is live. */
  public Optional<SessionInfo> session(String userId, String sessionId) {
    String path = sessionsOf(userId) + "/" + segment(sessionId);
    try {
      return Optional.of(new SessionInfo(transport.send(Method.GET, path, null, null)));
    } catch (HandstampException e) {
      if (e.is(HandstampException.NO_SESSION)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Ends the sessions that the query selects, and counts them. */
  public int kick(String userId, Map<String, String> query) {
    return ended(
        sessionsOf(userId)
            + query.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + UriUtils.encode(entry.getValue(), UTF_8))
                .collect(Collectors.joining("&", query.isEmpty() ? "" : "?", "")));
  }

  /** Ends one session, and tells whether it was live. */
  public boolean kickSession(String userId, String sessionId) {
    return ended(sessionsOf(userId) + "/" + segment(sessionId)) > 0;
  }

  /** Ends every session and blocks login. */
  public void ban(String userId, ObjectNode ban) {
    transport.send(Method.PUT, user(userId) + "/ban", null, ban);
  }

  /** Lifts any ban. */
  public void unban(String userId) {
    transport.send(Method.DELETE, user(userId) + "/ban", null, null);
  }

  /** Whether a ban is in force. */
  public boolean isBanned(String userId) {
    JsonNode ban = transport.send(Method.GET, user(userId) + "/ban", null, null);
    return ban.required("banned").asBoolean();
  }

  @Override
  public void close() throws IOException {
    transport.close();
  }

  private int ended(String path) {
    return transport.send(Method.DELETE, path, null, null).required("ended").asInt();
  }

  private static String sessionsOf(String userId) {
    return user(userId) + "/sessions";
  }

  private static String user(String userId) {
    return "/v1/users/" + segment(userId);
  }

  /** A proxy would fold these three away, and the call would mean something wider. */
  private static String segment(String id) {
    Assert.isTrue(id != null && !id.matches("\\.{0,2}"), "an id cannot be null, empty, . or ..");
    return UriUtils.encode(id, UTF_8);
  }

  /** A session with its new token. Not a record, which would print the token. */
  public static final class Issued {
    private final JsonNode json;

    Issued(JsonNode json) {
      this.json = json;
    }

    /** The credential. */
    public String token() {
      return json.required("token").asText();
    }

    /** The Set-Cookie value that gives a browser the token. */
    public String setCookie() {
      return json.required("set_cookie").asText();
    }

    /** The session. */
    public SessionInfo session() {
      return new SessionInfo(json.path("session"));
    }
  }
}
