package handstamp.spring.session;

import handstamp.spring.api.Api;
import handstamp.spring.api.HandstampException;
import handstamp.spring.api.Limit;
import handstamp.spring.api.Login;
import handstamp.spring.api.SessionInfo;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Optional;
import org.springframework.session.SessionRepository;
import org.springframework.session.web.http.HttpSessionIdResolver;
import org.springframework.session.web.http.SessionRepositoryFilter;
import org.springframework.util.Assert;

/**
 * Spring Session's repository and id resolver, for one request. Only here do cookies lead to a
 * session, and no id does, so an id that was listed or logged opens nothing.
 */
public final class Visit {
  static final String ATTRIBUTE = Visit.class.getName();

  private final Backend backend;
  private final Browser browser;
  private final SessionRepositoryFilter<RequestSession> filter;

  private List<String> requestedIds;
  private RequestSession requested;
  private RequestSession current;
  private HandstampException ending;
  private HandstampException fault;
  private Limit limit;

  Visit(Backend backend, HttpServletRequest request, HttpServletResponse response) {
    this.backend = backend;
    this.browser = new Browser(request, response, backend.cookieName());
    this.filter = new SessionRepositoryFilter<>(new Repository());
    filter.setHttpSessionIdResolver(new Resolver());
  }

  /** The visit of a request that has passed the filter. */
  public static Visit of(HttpServletRequest request) {
    Visit visit = (Visit) request.getAttribute(ATTRIBUTE);
    Assert.state(visit != null, "this request has not passed handstamp's filter");
    return visit;
  }

  /** Applies to any login in this request that names no limit of its own. */
  public void limitLogins(Limit wanted) {
    limit = wanted;
  }

  /** Logs in the session that the request has opened. */
  public SessionInfo login(Login login) {
    current.login(login, Api.object());
    return current.info();
  }

  /** The session that the request has opened, once the server has it. */
  public Optional<SessionInfo> session() {
    return Optional.ofNullable(current).map(RequestSession::info);
  }

  /** Why the request's cookie no longer works, if it had one and it does not. */
  public Optional<HandstampException> ending() {
    check();
    return Optional.ofNullable(ending);
  }

  void dropFailedWrite() {
    if (current != null) {
      current.dropFailedWrite();
    }
  }

  Filter filter() {
    return filter;
  }

  Browser browser() {
    return browser;
  }

  /** Spring Session asks several times a request; the server is asked once, even if that fails. */
  private List<String> check() {
    if (fault != null) {
      throw fault;
    }
    if (requestedIds == null) {
      Handle handle = find();
      if (handle != null) {
        requested = new RequestSession(backend, handle, () -> limit);
        current = requested;
        requestedIds = List.of(requested.getId());
      } else {
        // Spring Security's invalidSessionUrl needs to see that some id was asked for.
        requestedIds = ending == null ? List.of() : List.of("ended");
      }
    }
    return requestedIds;
  }

  private Handle find() {
    if (browser.tokens().isEmpty()) {
      return null;
    }
    Handle handle = new Handle(backend, browser);
    try {
      handle.check();
      return handle;
    } catch (HandstampException e) {
      if (!e.is(HandstampException.NO_SESSION)) {
        fault = e;
        throw e;
      }
      ending = e;
      return null;
    }
  }

  private final class Repository implements SessionRepository<RequestSession> {
    @Override
    public RequestSession createSession() {
      current = new RequestSession(backend, new Handle(backend, browser), () -> limit);
      return current;
    }

    @Override
    public void save(RequestSession session) {
      session.save();
    }

    @Override
    public RequestSession findById(String id) {
      return check().contains(id) ? requested : null;
    }

    /** Spring Session calls this only to invalidate the current session. */
    @Override
    public void deleteById(String id) {
      RequestSession ended = current;
      current = null;
      requested = null;
      if (ended != null) {
        ended.logout();
      }
    }
  }

  /** Sets no cookie: the server's own is passed on as soon as a call returns one. */
  private final class Resolver implements HttpSessionIdResolver {
    @Override
    public List<String> resolveSessionIds(HttpServletRequest request) {
      return check();
    }

    @Override
    public void setSessionId(HttpServletRequest request, HttpServletResponse response, String id) {}

    @Override
    public void expireSession(HttpServletRequest request, HttpServletResponse response) {}
  }
}
