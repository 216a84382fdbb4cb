package handstamp.spring.api;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.util.concurrent.TimeUnit;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.Method;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.util.Timeout;

/** A pooled connection that tells a call when a failure allows it to be sent again. */
final class Connection extends DefaultBHttpClientConnection {
  /** Under the server's default of 30 s, and under what gateways allow before they drop one. */
  private static final long MAX_IDLE_NANOS = TimeUnit.SECONDS.toNanos(20);

  private boolean used;
  private long lastUsed;

  private Connection() {
    super(Http1Config.DEFAULT);
  }

  static Connection over(Socket socket) throws IOException {
    Connection connection = new Connection();
    connection.bind(socket);
    return connection;
  }

  @Override
  public void sendRequestHeader(ClassicHttpRequest request) throws HttpException, IOException {
    Call call = (Call) request;
    boolean reads = Method.GET.isSame(call.getMethod());
    long now = System.nanoTime();
    // Probing takes a millisecond, so a read just tries. A write must know before it is sent.
    if (used && (now - lastUsed > MAX_IDLE_NANOS || !reads && isStale())) {
      call.repeatable = true;
      throw new SocketException("the connection was closed while idle");
    }
    call.repeatable = used && reads;
    used = true;
    lastUsed = now;
    setSocketTimeout(call.timeLeft());
    super.sendRequestHeader(request);
  }

  /** One attempt at a request. */
  static final class Call extends BasicClassicHttpRequest {
    private static final long serialVersionUID = 1;

    private final long deadline;
    private boolean repeatable;

    Call(Method method, HttpHost host, String path, long deadline) {
      super(method, host, path);
      this.deadline = deadline;
    }

    /** Never zero, which would mean no limit. */
    Timeout timeLeft() {
      long millis = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
      return Timeout.ofMilliseconds(Math.max(1, millis));
    }

    boolean mayRepeat() {
      return repeatable && deadline - System.nanoTime() > 0;
    }
  }
}
