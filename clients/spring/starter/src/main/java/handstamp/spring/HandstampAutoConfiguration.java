package handstamp.spring;

import handstamp.spring.api.Api;
import handstamp.spring.json.AllowedTypes;
import handstamp.spring.json.Decoder;
import handstamp.spring.json.Encoder;
import handstamp.spring.security.HandstampSessionRegistry;
import handstamp.spring.security.RememberMeGuard;
import handstamp.spring.security.SecurityContextAttribute;
import handstamp.spring.security.ServerSideLimit;
import handstamp.spring.session.Backend;
import handstamp.spring.session.HandstampSessionRepository;
import handstamp.spring.session.LoginAttribute;
import handstamp.spring.session.SessionFilter;
import jakarta.servlet.DispatcherType;
import java.net.URI;
import java.time.temporal.ChronoUnit;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.io.ResourceLoader;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.session.web.http.SessionRepositoryFilter;

/** Keeps a servlet application's sessions in handstamp, unless {@code handstamp.enabled=false}. */
@AutoConfiguration(
    beforeName = {
      "org.springframework.boot.autoconfigure.session.SessionAutoConfiguration",
      "org.springframework.boot.session.autoconfigure.SessionAutoConfiguration"
    })
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnProperty(name = "handstamp.enabled", matchIfMissing = true)
@EnableConfigurationProperties(HandstampProperties.class)
public class HandstampAutoConfiguration {
  @Bean
  Api handstampApi(HandstampProperties settings) {
    return new Api(URI.create(settings.url()), settings.apiKey(), settings.deadline());
  }

  @Bean
  Handstamp handstamp(Api api) {
    return new Handstamp(api);
  }

  @Bean
  AllowedTypes handstampAllowedTypes(HandstampProperties settings, ResourceLoader resources) {
    return new AllowedTypes(settings.allowedTypes(), resources.getClassLoader());
  }

  @Bean
  Backend handstampBackend(
      Api api,
      AllowedTypes allowed,
      ObjectProvider<LoginAttribute> loginAttribute,
      HandstampProperties settings,
      // Read by name, since Spring Boot 4 moved the classes that hold these.
      @Value("${spring.session.timeout:${server.servlet.session.timeout:}}") String timeout) {
    return new Backend(
        api,
        new Encoder(allowed),
        new Decoder(allowed),
        loginAttribute.getIfAvailable(() -> new LoginAttribute() {}),
        settings.cookieName(),
        timeout.isBlank()
            ? null
            : DurationStyle.detectAndParse(timeout.strip(), ChronoUnit.SECONDS),
        settings.lifetime());
  }

  @Bean
  HandstampSessionRepository handstampSessionRepository(Backend backend) {
    return new HandstampSessionRepository(backend);
  }

  @Bean
  FilterRegistrationBean<SessionFilter> handstampSessionFilter(Backend backend) {
    var registration = new FilterRegistrationBean<>(new SessionFilter(backend));
    registration.setOrder(SessionRepositoryFilter.DEFAULT_ORDER);
    registration.setDispatcherTypes(
        DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
    return registration;
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(SecurityFilterChain.class)
  static class Security {
    @Bean
    static ServerSideLimit handstampServerSideLimit() {
      return new ServerSideLimit();
    }

    @Bean
    @ConditionalOnBooleanProperty(
        name = "handstamp.remember-me-survives-kicks",
        havingValue = false,
        matchIfMissing = true)
    static RememberMeGuard handstampRememberMeGuard() {
      return new RememberMeGuard();
    }

    @Bean
    SecurityContextAttribute handstampLoginAttribute(AllowedTypes allowed) {
      return new SecurityContextAttribute(allowed);
    }

    @Bean
    HandstampSessionRegistry handstampSessionRegistry(Api api) {
      return new HandstampSessionRegistry(api);
    }
  }
}
