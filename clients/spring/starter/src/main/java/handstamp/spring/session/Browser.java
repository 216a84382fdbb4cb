package handstamp.spring.session;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import handstamp.spring.api.Api;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.util.List;
import org.apache.hc.core5.net.InetAddressUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.util.Assert;

/** The client of one request: what it sent, and the headers that it is owed. */
final class Browser {
  private final HttpServletRequest request;
  private final HttpServletResponse response;
  private final String cookieName;
  private List<String> tokens;
  private String lastCookie;

  Browser(HttpServletRequest request, HttpServletResponse response, String cookieName) {
    this.request = request;
    this.response = response;
    this.cookieName = cookieName;
  }

  /** From its cookies, of which there are several if they differ in path or domain. */
  List<String> tokens() {
    if (tokens == null) {
      tokens = Tokens.in(request, cookieName);
      response.addHeader(HttpHeaders.VARY, HttpHeaders.COOKIE);
    }
    return tokens;
  }

  /** This request has ended them itself, so it is not one that another has overtaken. */
  void forgetTokens() {
    tokens = List.of();
  }

  boolean asksToBeRemembered(LoginAttribute framework) {
    return framework.remembers(request);
  }

  void describeIn(ObjectNode login) {
    login.put("ip", address()).put("user_agent", request.getHeader(HttpHeaders.USER_AGENT));
  }

  /**
   * The body of a visit, with the token in use, if any, beside those presented. It says nothing of
   * the target or of other sites, which are left to Spring Security's CSRF filter.
   */
  ObjectNode visit(String held) {
    ObjectNode visit = Api.object().put("method", "GET").put("path", "/").put("peer", address());
    ArrayNode headers = visit.putArray("headers");
    if (held != null) {
      headers.addArray().add(HttpHeaders.COOKIE).add(cookieName + "=" + held);
    }
    tokens().forEach(it -> headers.addArray().add(HttpHeaders.COOKIE).add(cookieName + "=" + it));
    String agent = request.getHeader(HttpHeaders.USER_AGENT);
    if (agent != null) {
      headers.addArray().add(HttpHeaders.USER_AGENT).add(agent);
    }
    return visit;
  }

  /** Behind a proxy this can be any text, and the server would refuse the call over it. */
  private String address() {
    String address = request.getRemoteAddr();
    boolean valid =
        address != null
            && !address.contains("%")
            && (InetAddressUtils.isIPv4(address) || InetAddressUtils.isIPv6(address));
    return valid ? address : null;
  }

  /** Comes before the call, since the old token would end and the new one never arrive. */
  void requireRoomForCookie() {
    Assert.state(!response.isCommitted(), "the response is committed, so no cookie can be set");
  }

  /** Passes on the server's own header, so that every language sets the same cookie. */
  void setCookie(String header) {
    String name = header.substring(0, header.indexOf('='));
    Assert.state(
        name.equals(cookieName),
        () -> "the server's cookie is not " + cookieName + ": set handstamp.cookie-name=" + name);
    lastCookie = header;
    repeatCookie();
  }

  /** For a response that was reset. */
  void repeatCookie() {
    if (lastCookie != null) {
      response.addHeader(HttpHeaders.SET_COOKIE, lastCookie);
      response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
    }
  }

  /** Keeps the application's own headers from letting a cache pass a session on to others. */
  HttpServletResponse guard(HttpServletResponse outgoing) {
    return new HttpServletResponseWrapper(outgoing) {
      @Override
      public void setHeader(String name, String value) {
        if (isOpen(name)) {
          super.setHeader(name, value);
        }
        if (tokens != null && HttpHeaders.VARY.equalsIgnoreCase(name)) {
          super.addHeader(name, HttpHeaders.COOKIE);
        }
      }

      @Override
      public void addHeader(String name, String value) {
        if (isOpen(name)) {
          super.addHeader(name, value);
        }
      }
    };
  }

  private boolean isOpen(String header) {
    return lastCookie == null || !HttpHeaders.CACHE_CONTROL.equalsIgnoreCase(header);
  }
}
