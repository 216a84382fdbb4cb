package handstamp.spring.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import handstamp.spring.api.Api;
import handstamp.spring.api.HandstampException;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Runs Spring Session on each request's Visit, and answers for errors that nothing else caught. */
public final class SessionFilter implements Filter {
  private static final Log LOG = LogFactory.getLog(SessionFilter.class);

  private static final int UNAVAILABLE = 503;
  private static final int THROTTLED = 429;

  /** Any other code is the application's own mistake, and stays an exception. */
  private static final Map<String, Integer> STATUS =
      Map.ofEntries(
          Map.entry(HandstampException.UNAVAILABLE, UNAVAILABLE),
          Map.entry("unconfirmed", UNAVAILABLE),
          Map.entry("timeout", UNAVAILABLE),
          Map.entry("bad_api_key", UNAVAILABLE),
          Map.entry("forbidden", UNAVAILABLE),
          Map.entry("throttled", THROTTLED),
          Map.entry(HandstampException.NO_SESSION, 401),
          Map.entry(HandstampException.BANNED, 403),
          Map.entry(HandstampException.LIMIT_REACHED, 409));

  private final Backend backend;

  /** Keeps sessions in this backend. */
  public SessionFilter(Backend backend) {
    this.backend = backend;
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    var httpResponse = (HttpServletResponse) response;
    // An error page or an asynchronous dispatch goes on with the same visit.
    Visit visit = (Visit) request.getAttribute(Visit.ATTRIBUTE);
    if (visit == null) {
      visit = new Visit(backend, (HttpServletRequest) request, httpResponse);
      request.setAttribute(Visit.ATTRIBUTE, visit);
    } else if (request.getDispatcherType() == DispatcherType.ERROR) {
      visit.dropFailedWrite();
    }
    try {
      visit.filter().doFilter(request, visit.browser().guard(httpResponse), chain);
    } catch (ServletException | RuntimeException e) {
      HandstampException error = among(e);
      if (error == null || !STATUS.containsKey(error.code()) || response.isCommitted()) {
        throw e;
      }
      response.reset();
      visit.browser().repeatCookie();
      answer(httpResponse, error);
    }
  }

  private static HandstampException among(Throwable thrown) {
    if (thrown == null || thrown instanceof HandstampException) {
      return (HandstampException) thrown;
    }
    return among(thrown.getCause());
  }

  /** Not through the error page, which would ask for the session again. */
  private static void answer(HttpServletResponse response, HandstampException error)
      throws IOException {
    int status = STATUS.get(error.code());
    ObjectNode problem = Api.object().put("status", status);
    if (status == UNAVAILABLE) {
      LOG.error("answering 503 after " + error.getMessage());
      problem.put("code", HandstampException.UNAVAILABLE);
    } else {
      problem.put("code", error.code()).put("reason", error.reason());
      problem.put("message", error.notice());
    }
    if (status == UNAVAILABLE || status == THROTTLED) {
      response.setHeader("Retry-After", "1");
    }
    response.setStatus(status);
    response.setHeader("Cache-Control", "no-store");
    response.setContentType("application/problem+json");
    response.getOutputStream().write(problem.toString().getBytes(UTF_8));
  }
}
