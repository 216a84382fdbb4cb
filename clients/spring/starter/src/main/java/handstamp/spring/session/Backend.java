package handstamp.spring.session;

import handstamp.spring.api.Api;
import handstamp.spring.json.Decoder;
import handstamp.spring.json.Encoder;
import java.time.Duration;

/**
 * What all requests share.
 *
 * @param api the server
 * @param encoder writes attributes
 * @param decoder reads attributes
 * @param loginAttribute recognises a security framework's logins
 * @param cookieName the cookie that the server issues
 * @param idleTimeout of new sessions; null leaves it to the server
 * @param lifetime of new sessions; null leaves it to the server
 */
public record Backend(
    Api api,
    Encoder encoder,
    Decoder decoder,
    LoginAttribute loginAttribute,
    String cookieName,
    Duration idleTimeout,
    Duration lifetime) {}
