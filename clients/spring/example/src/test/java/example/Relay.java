package example;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Stands between the instances and the server, to record calls and to break them. */
final class Relay {
  enum Fault {
    NONE,
    /** Cuts the connection and passes nothing on. */
    CUT,
    /** Keeps the connection and passes nothing on. */
    SILENT,
    /** Passes a write on, and cuts the connection when its answer comes. */
    LOSE_ANSWER_TO_WRITE,
    /** Answers as a proxy that knows no such host. */
    NOT_FOUND
  }

  private static final Pattern CALL = Pattern.compile("([A-Z]{3,6} /v1/\\S*) HTTP/1.1");
  private static final String NOT_FOUND = "HTTP/1.1 404 Not Found\r\nContent-Length: 2\r\n\r\nno";

  private final ServerSocket listener;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final StringBuffer sent = new StringBuffer();
  private volatile Fault fault = Fault.NONE;

  Relay(int serverPort) {
    try {
      listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    spawn(
        () -> {
          while (true) {
            link(listener.accept(), new Socket(InetAddress.getLoopbackAddress(), serverPort));
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  /** All that the instances sent meanwhile. */
  String record(Runnable action) {
    int start = sent.length();
    action.run();
    return sent.substring(start);
  }

  /** The method and path of each call meanwhile. */
  List<String> calls(Runnable action) {
    return CALL.matcher(record(action)).results().map(call -> call.group(1)).toList();
  }

  <T> T during(Fault wanted, Supplier<T> action) {
    fault = wanted;
    try {
      return action.get();
    } finally {
      fault = Fault.NONE;
    }
  }

  /** As a server does with idle connections, or when it restarts. */
  void closeConnections() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    Site.await("the connections to close", sockets::isEmpty);
  }

  private void link(Socket client, Socket server) {
    sockets.add(client);
    AtomicBoolean writing = new AtomicBoolean();
    spawn(
        () -> {
          try (client;
              server) {
            for (String text = read(client); text != null; text = read(client)) {
              sent.append(text);
              writing.compareAndSet(false, text.startsWith("PATCH"));
              switch (fault) {
                case CUT -> client.close();
                case SILENT -> { }
                case NOT_FOUND -> write(client, NOT_FOUND);
                default -> write(server, text);
              }
            }
          } finally {
            sockets.remove(client);
          }
        });
    spawn(
        () -> {
          try (client) {
            for (String text = read(server); text != null; text = read(server)) {
              if (writing.getAndSet(false) && fault == Fault.LOSE_ANSWER_TO_WRITE) {
                break;
              }
              write(client, text);
            }
          }
        });
  }

  private static String read(Socket socket) throws IOException {
    byte[] buffer = new byte[65536];
    int length = socket.getInputStream().read(buffer);
    return length < 0 ? null : new String(buffer, 0, length, ISO_8859_1);
  }

  private static void write(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
  }

  private interface Loop {
    void run() throws IOException;
  }

  private static void spawn(Loop loop) {
    Runnable untilClosed =
        () -> {
          try {
            loop.run();
          } catch (IOException expected) {
            // Either side has closed.
          }
        };
    Thread thread = new Thread(untilClosed);
    thread.setDaemon(true);
    thread.start();
  }
}
