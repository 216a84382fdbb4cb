package bench;

import static org.springframework.session.FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpSession;
import java.io.Serializable;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The benchmark application, on Spring Session Data Redis or on the handstamp starter. */
@SpringBootApplication
@RestController
public class App {
  record Profile(String name, String email, String role, String locale, String timezone)
      implements Serializable {}

  public static void main(String[] args) {
    SpringApplication.run(App.class, args);
  }

  @PostMapping("/login")
  String login(@RequestParam String user, HttpServletRequest request) {
    if (request.getSession(false) != null) {
      request.changeSessionId();
    }
    HttpSession session = request.getSession();
    // The indexed repository finds a user's sessions by this attribute.
    session.setAttribute(PRINCIPAL_NAME_INDEX_NAME, user);
    session.setAttribute(
        "profile",
        new Profile("User " + user, "user" + user + "@example.com", "customer", "en-GB", "Europe/Amsterdam"));
    return "ok";
  }

  @GetMapping("/profile")
  String profile(HttpServletRequest request) {
    return (String) loggedIn(request).getAttribute(PRINCIPAL_NAME_INDEX_NAME);
  }

  @PostMapping("/write")
  String write(HttpServletRequest request) {
    loggedIn(request).setAttribute("seen", System.nanoTime());
    return "ok";
  }

  @PostMapping("/logout")
  String logout(HttpServletRequest request) {
    HttpSession session = request.getSession(false);
    if (session != null) {
      session.invalidate();
    }
    return "ok";
  }

  private static HttpSession loggedIn(HttpServletRequest request) {
    HttpSession session = request.getSession(false);
    if (session == null || session.getAttribute(PRINCIPAL_NAME_INDEX_NAME) == null) {
      throw new ResponseStatusException(HttpStatus.UNAUTHORIZED);
    }
    return session;
  }
}
