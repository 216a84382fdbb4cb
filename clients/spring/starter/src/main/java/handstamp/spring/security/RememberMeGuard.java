package handstamp.spring.security;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.security.web.authentication.rememberme.AbstractRememberMeServices;
import org.springframework.security.web.authentication.rememberme.RememberMeAuthenticationFilter;
import org.springframework.util.Assert;

/**
 * Stops an application whose remember-me cookie is a credential of its own, which no kick can end.
 * It is not replaced unasked: {@code fullyAuthenticated} rules would then admit remembered users.
 */
public final class RememberMeGuard implements BeanPostProcessor {
  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    Assert.state(
        !(bean instanceof RememberMeAuthenticationFilter filter
            && filter.getRememberMeServices() instanceof AbstractRememberMeServices),
        "Spring Security's remember-me cookie would log a kicked user in again: use"
            + " rememberMe(it -> it.rememberMeServices(new SpringSessionRememberMeServices())),"
            + " or set handstamp.remember-me-survives-kicks=true");
    return bean;
  }
}
