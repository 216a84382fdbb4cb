package example;

import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

/** Form login, as in any Spring Security application. Nothing here names handstamp. */
@SpringBootApplication
public class Application {
  /** Starts it. */
  public static void main(String[] args) {
    SpringApplication.run(Application.class, args);
  }

  @Bean
  SecurityFilterChain security(
      HttpSecurity http,
      @Value("${example.maximum-sessions}") int maximum,
      @Value("${example.refuse-extra-logins}") boolean refuse)
      throws Exception {
    return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
        .formLogin(form -> form.defaultSuccessUrl("/me"))
        .sessionManagement(
            sessions -> sessions.maximumSessions(maximum).maxSessionsPreventsLogin(refuse))
        .build();
  }

  @Bean
  UserDetailsService users(
      @Value("${example.users}") List<String> names,
      @Value("${example.password}") String password) {
    var users = new InMemoryUserDetailsManager();
    for (String name : names) {
      users.createUser(User.withUsername(name).password("{noop}" + password).roles("USER").build());
    }
    return users;
  }
}
