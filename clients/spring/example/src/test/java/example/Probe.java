package example;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.security.Principal;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.session.security.web.authentication.SpringSessionRememberMeServices;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Lets a test run its own code inside a request, beside the example's routes. */
@RestController
class Probe {
  private static final Map<String, Function<HttpServletRequest, ?>> CODE =
      new ConcurrentHashMap<>();

  /** Runs on a path that Spring Security's form login does not guard. */
  static Browser.Reply run(
      Browser browser, ConfigurableApplicationContext on, Function<HttpServletRequest, ?> code) {
    String id = UUID.randomUUID().toString();
    CODE.put(id, code);
    return browser.get(on, "/open/run/" + id);
  }

  static Browser.Reply with(Browser browser, Consumer<HttpServletRequest> code) {
    return run(
        browser,
        Site.A,
        request -> {
          code.accept(request);
          return "done";
        });
  }

  @GetMapping("/open/run/{id}")
  String run(@PathVariable String id, HttpServletRequest request) {
    return String.valueOf(CODE.remove(id).apply(request));
  }

  @GetMapping("/open/later")
  Callable<String> later(HttpServletRequest request) {
    return () -> {
      request.getSession().setAttribute("later", "yes");
      return "done";
    };
  }

  @GetMapping("/open/cached")
  String cached(HttpServletRequest request, HttpServletResponse response) {
    request.getSession().getId();
    response.setHeader("Cache-Control", "max-age=60");
    response.setHeader("Vary", "Accept");
    return "done";
  }

  @GetMapping("/open/flash")
  ModelAndView flash(RedirectAttributes redirect) {
    redirect.addFlashAttribute("notice", "saved").addAttribute("page", 2);
    return new ModelAndView("redirect:/open/flashed");
  }

  @GetMapping("/open/flashed")
  String flashed(Model model) {
    return String.valueOf(model.getAttribute("notice"));
  }

  @GetMapping({"/basic/me", "/remember/me", "/lasting/me"})
  String me(Principal user) {
    return user.getName();
  }

  @Bean
  @Order(1)
  SecurityFilterChain open(HttpSecurity http) throws Exception {
    return http.securityMatcher("/open/**", "/error").build();
  }

  @Bean
  @Order(2)
  SecurityFilterChain stateless(HttpSecurity http) throws Exception {
    return http.securityMatcher("/basic/**")
        .httpBasic(Customizer.withDefaults())
        .sessionManagement(it -> it.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
        .build();
  }

  @Bean
  @Order(3)
  SecurityFilterChain remembering(HttpSecurity http) throws Exception {
    return http.securityMatcher("/remember/**")
        .authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
        .formLogin(form -> form.loginProcessingUrl("/remember/login"))
        .rememberMe(remember -> remember.alwaysRemember(true))
        .csrf(csrf -> csrf.disable())
        .build();
  }

  @Bean
  @Order(4)
  SecurityFilterChain lasting(HttpSecurity http) throws Exception {
    return http.securityMatcher("/lasting/**")
        .authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
        .formLogin(form -> form.loginProcessingUrl("/lasting/login"))
        .rememberMe(it -> it.rememberMeServices(new SpringSessionRememberMeServices()))
        .sessionManagement(it -> it.maximumSessions(1).maxSessionsPreventsLogin(true))
        .csrf(csrf -> csrf.disable())
        .build();
  }
}
