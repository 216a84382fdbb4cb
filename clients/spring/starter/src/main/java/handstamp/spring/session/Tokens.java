package handstamp.spring.session;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Finds tokens in a request's cookies, and keeps them out of a request that is stored. */
final class Tokens {
  /** Only enough of a token's form to find one in text, and to be safe in a header. */
  private static final Pattern TOKEN = Pattern.compile("hs1_[\\w-]{70}");

  private Tokens() {}

  static List<String> in(HttpServletRequest request, String cookieName) {
    Cookie[] cookies = request.getCookies();
    if (cookies == null) {
      return List.of();
    }
    List<String> tokens = new ArrayList<>(1);
    for (Cookie cookie : cookies) {
      if (cookieName.equals(cookie.getName()) && TOKEN.matcher(cookie.getValue()).matches()) {
        tokens.add(cookie.getValue());
      }
    }
    return tokens;
  }

  static JsonNode removeFrom(JsonNode json) {
    if (json instanceof ObjectNode object) {
      object.properties().forEach(entry -> entry.setValue(removeFrom(entry.getValue())));
    } else if (json instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        array.set(i, removeFrom(array.get(i)));
      }
    } else if (json.isTextual()) {
      return TextNode.valueOf(TOKEN.matcher(json.textValue()).replaceAll("redacted"));
    }
    return json;
  }
}
