package handstamp.spring.session;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import org.apache.hc.core5.net.InetAddressUtils;
import org.springframework.util.Assert;

/** The client of one request: what it sent, and the cookies that it is owed. */
final class Browser {
  private final HttpServletRequest request;
  private final HttpServletResponse response;
  private final String cookieName;
  private String lastCookie;

  Browser(HttpServletRequest request, HttpServletResponse response, String cookieName) {
    this.request = request;
    this.response = response;
    this.cookieName = cookieName;
  }

  List<String> tokens() {
    return Tokens.in(request, cookieName);
  }

  void describeIn(ObjectNode login) {
    // Behind a proxy this can be any text, and the server would refuse the login over it.
    String address = request.getRemoteAddr();
    if (address != null
        && !address.contains("%")
        && (InetAddressUtils.isIPv4(address) || InetAddressUtils.isIPv6(address))) {
      login.put("ip", address);
    }
    login.put("user_agent", request.getHeader("User-Agent"));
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
      response.addHeader("Set-Cookie", lastCookie);
    }
  }
}
