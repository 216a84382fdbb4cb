package handstamp.spring.security;

import handstamp.spring.api.HandstampException;
import handstamp.spring.json.AllowedTypes;
import handstamp.spring.session.LoginAttribute;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Objects;
import org.springframework.security.authentication.AuthenticationServiceException;
import org.springframework.security.authentication.AuthenticationTrustResolver;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.authentication.LockedException;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.web.authentication.session.SessionAuthenticationException;
import org.springframework.security.web.context.HttpSessionSecurityContextRepository;
import org.springframework.security.web.savedrequest.SavedRequest;
import org.springframework.session.security.web.authentication.SpringSessionRememberMeServices;
import org.springframework.util.ClassUtils;

/**
 * Makes a handstamp login of every Spring Security login that is saved in the session, whichever
 * filter or controller saves it. A stateless chain saves none, and so starts no session.
 */
public final class SecurityContextAttribute implements LoginAttribute {
  private static final AuthenticationTrustResolver TRUST = new AuthenticationTrustResolverImpl();

  private final AllowedTypes allowed;

  /** The types decide which login failures keep their class in the session. */
  public SecurityContextAttribute(AllowedTypes allowed) {
    this.allowed = allowed;
  }

  @Override
  public boolean isNamed(String name) {
    return HttpSessionSecurityContextRepository.SPRING_SECURITY_CONTEXT_KEY.equals(name);
  }

  @Override
  public String userId(Object value) {
    Authentication login = loginIn(value);
    return TRUST.isAuthenticated(login) ? login.getName() : null;
  }

  @Override
  public boolean fits(Object value, String userId) {
    Authentication login = loginIn(value);
    if (TRUST.isAuthenticated(login)) {
      return userId != null && userId.equals(login.getName());
    }
    // Half a login, as before a second factor, may stay. But hasRole would believe its authorities.
    return login == null || login.getAuthorities().isEmpty();
  }

  @Override
  public boolean isSavedRequest(Object value) {
    return value instanceof SavedRequest;
  }

  @Override
  public boolean remembers(HttpServletRequest request) {
    return request.getAttribute(SpringSessionRememberMeServices.REMEMBER_ME_LOGIN_ATTR) != null;
  }

  private static Authentication loginIn(Object value) {
    return value instanceof SecurityContext context ? context.getAuthentication() : null;
  }

  @Override
  public RuntimeException failed(Object value, RuntimeException error) {
    // The remember-me filter goes on after a failure, with the context that it has already set.
    if (value instanceof SecurityContext context) {
      context.setAuthentication(null);
    }
    if (!(error instanceof HandstampException refusal) || !refusal.isRefusedLogin()) {
      return error;
    }
    var failure =
        refusal.is(HandstampException.BANNED)
            ? new LockedException(Objects.requireNonNullElse(refusal.notice(), "User is banned"))
            : new SessionAuthenticationException("Maximum sessions for this principal exceeded");
    // If no failure handler takes it, the session filter finds the refusal here.
    failure.initCause(refusal);
    return failure;
  }

  /** A failed login is kept only for its message, and must not become a 500 over its class. */
  @Override
  public Object storable(Object value) {
    if (value instanceof AuthenticationException failure
        && !(allowed.allows(value.getClass())
            && ClassUtils.hasConstructor(value.getClass(), String.class))) {
      return new AuthenticationServiceException(failure.getMessage());
    }
    return value;
  }
}
