package example;

import jakarta.servlet.http.HttpSession;
import java.security.Principal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class Routes {
  @GetMapping(path = "/me", produces = "text/plain")
  String me(Principal user) {
    return user.getName();
  }

  @GetMapping(path = "/notes/{name}", produces = "text/plain")
  String note(@PathVariable String name, HttpSession session) {
    return (String) session.getAttribute("note." + name);
  }

  @PostMapping("/notes/{name}")
  void setNote(@PathVariable String name, @RequestParam String text, HttpSession session) {
    session.setAttribute("note." + name, text);
  }
}
