package handstamp.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HandstampPropertiesTest {
  private static HandstampProperties settings(String url, String key) {
    return new HandstampProperties(url, key, "session", Duration.ofSeconds(5), null, List.of());
  }

  @Test
  void keyReadFromFileLosesItsLineEndAndIsNeverPrinted() {
    HandstampProperties settings = settings("https://[::1]:7600/sessions/ ", "secret\r\n");
    assertThat(settings.apiKey()).isEqualTo("secret");
    assertThat(settings.toString()).doesNotContain("secret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ", "secret\nsecret", "secreté"})
  void badKeyIsRefusedByName(String key) {
    assertThatThrownBy(() -> settings("http://localhost", key))
        .hasMessageContaining("handstamp.api-key")
        .hasMessageNotContaining("secret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "host:7600", "redis://host", "http://a:secret@host", "http://h?a"})
  void badUrlIsRefusedByName(String url) {
    assertThatThrownBy(() -> settings(url, "key"))
        .hasMessageContaining("handstamp.url")
        .hasMessageNotContaining("secret");
  }
}
