package handstamp.spring.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.time.Duration;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.Method;
import org.apache.hc.core5.http.impl.bootstrap.HttpRequester;
import org.apache.hc.core5.http.impl.bootstrap.RequesterBootstrap;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.util.Timeout;
import org.springframework.util.StringUtils;

/**
 * JSON over pooled connections, on HttpCore. HttpClient, which is built on it, would write tokens
 * to its debug log, and Spring Boot would move the application's own clients onto it.
 */
final class Transport implements Closeable {
  /** One for each of Tomcat's threads. */
  private static final int CONNECTIONS = 200;

  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpHost host;
  private final String prefix;
  private final String authorization;
  private final Duration timeout;
  private final HttpRequester requester;

  Transport(URI url, String apiKey, Duration timeout) {
    this.host = HttpHost.create(url);
    this.prefix = StringUtils.trimTrailingCharacter(url.getRawPath(), '/');
    this.authorization = "Bearer " + apiKey;
    this.timeout = timeout;
    this.requester =
        RequesterBootstrap.bootstrap()
            .setSocketConfig(SocketConfig.custom().setSoTimeout(Timeout.of(timeout)).build())
            .setConnectionFactory(Connection::over)
            .setMaxTotal(CONNECTIONS)
            .setDefaultMaxPerRoute(CONNECTIONS)
            .create();
  }

  /** The token and the body may be null. */
  JsonNode send(Method method, String path, String token, JsonNode body) {
    long deadline = System.nanoTime() + timeout.toNanos();
    while (true) {
      var call = new Connection.Call(method, host, prefix + path, deadline);
      call.addHeader("Authorization", authorization);
      if (token != null) {
        call.addHeader("X-Session-Token", token);
      }
      try {
        if (body != null) {
          byte[] bytes = JSON.writeValueAsBytes(body);
          call.setEntity(new ByteArrayEntity(bytes, ContentType.APPLICATION_JSON));
        }
        return requester.execute(host, call, call.timeLeft(), HttpCoreContext.create(), this::read);
      } catch (IOException | HttpException e) {
        if (e instanceof InterruptedIOException || !call.mayRepeat()) {
          throw unanswered(e);
        }
      }
    }
  }

  private JsonNode read(ClassicHttpResponse response) throws IOException {
    var entity = response.getEntity();
    JsonNode json = parse(entity == null ? new byte[0] : EntityUtils.toByteArray(entity));
    int status = response.getCode();
    if (status / 100 == 2 && json.isObject()) {
      return json;
    }
    // A wrong path is a wrong handstamp.url.
    if (json.path("code").isTextual() && !"not_found".equals(json.path("code").textValue())) {
      throw new HandstampException(json);
    }
    throw HandstampException.unavailable(
        host + prefix + " answered " + status + ", and not as handstamp does: check handstamp.url");
  }

  /** Drops the parser's error, which quotes the text, and so perhaps a token. */
  private static JsonNode parse(byte[] body) {
    try {
      return JSON.readTree(body);
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }

  /** Not as a cause: Spring MVC takes "broken pipe" there for the browser's, and answers 200. */
  private HandstampException unanswered(Exception e) {
    String kind = e.getClass().getSimpleName();
    var error = HandstampException.unavailable("no answer from " + host + " (" + kind + ")");
    error.addSuppressed(e);
    return error;
  }

  @Override
  public void close() throws IOException {
    requester.close();
  }
}
