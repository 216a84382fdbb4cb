package handstamp.spring.security;

import handstamp.spring.api.Limit;
import handstamp.spring.session.Visit;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.session.SessionRegistry;
import org.springframework.security.core.session.SessionRegistryImpl;
import org.springframework.security.web.authentication.session.ConcurrentSessionControlAuthenticationStrategy;
import org.springframework.security.web.authentication.session.SessionLimit;
import org.springframework.security.web.session.ConcurrentSessionFilter;
import org.springframework.util.Assert;

/**
 * Hands {@code maximumSessions} to the server. Spring Security lists the sessions and then decides,
 * so logins that overlap would all find room.
 */
public final class ServerSideLimit implements BeanPostProcessor {
  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean.getClass() == ConcurrentSessionControlAuthenticationStrategy.class) {
      return replace(new DirectFieldAccessor(bean));
    }
    if (bean.getClass() == ConcurrentSessionFilter.class) {
      // It would ask the server again on each request, after the check has already told.
      return new ConcurrentSessionFilter(new SessionRegistryImpl());
    }
    return bean;
  }

  /** The strategy has no getters. If a field is ever renamed, start-up fails. */
  private static Object replace(DirectFieldAccessor fields) {
    var registry = (SessionRegistry) fields.getPropertyValue("sessionRegistry");
    Assert.state(
        registry instanceof HandstampSessionRegistry,
        "maximumSessions needs handstamp's SessionRegistry bean: remove the application's own");
    var limits = (SessionLimit) fields.getPropertyValue("sessionLimit");
    var refuses = (Boolean) fields.getPropertyValue("exceptionIfMaximumExceeded");
    return new ConcurrentSessionControlAuthenticationStrategy(registry) {
      @Override
      public void onAuthentication(
          Authentication login, HttpServletRequest request, HttpServletResponse response) {
        int max = limits.apply(login);
        // Spring's "unlimited" leaves the server's own limit.
        if (max != -1) {
          Visit.of(request).limitLogins(new Limit(max, refuses));
        }
      }
    };
  }
}
