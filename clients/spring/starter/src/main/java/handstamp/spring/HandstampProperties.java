package handstamp.spring;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.Assert;

/**
 * The {@code handstamp.*} settings.
 *
 * @param url the server
 * @param apiKey a key with the role app
 * @param cookieName must be the server's
 * @param deadline how long a call may take
 * @param lifetime how long a session may last, however active; null leaves it to the server
 * @param allowedTypes the application's own attribute classes, by name or as package.*
 */
@ConfigurationProperties("handstamp")
public record HandstampProperties(
    @DefaultValue("http://127.0.0.1:7600") String url,
    @DefaultValue("") String apiKey,
    @DefaultValue("__Host-session") String cookieName,
    @DefaultValue("5s") @DurationUnit(ChronoUnit.SECONDS) Duration deadline,
    @DurationUnit(ChronoUnit.SECONDS) Duration lifetime,
    @DefaultValue List<String> allowedTypes) {

  /** No message repeats a value, which may be a secret in the wrong place. */
  public HandstampProperties {
    url = url.strip();
    apiKey = apiKey.strip();
    cookieName = cookieName.strip();
    Assert.isTrue(
        url.matches("(?i)https?://([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?(/[\\w./~-]*)?"),
        "handstamp.url must be like http://127.0.0.1:7600, with no user or query");
    Assert.hasText(apiKey, "handstamp.api-key is missing: give it a key with the role app");
    Assert.isTrue(apiKey.matches("\\p{Print}+"), "handstamp.api-key must be one line of ASCII");
    Assert.isTrue(deadline.toMillis() > 0, "handstamp.deadline must be above zero");
    Assert.isTrue(
        lifetime == null || lifetime.toSeconds() > 0, "handstamp.lifetime must be 1s or more");
  }

  @Override
  public String toString() {
    return "HandstampProperties[" + url + "]";
  }
}
