package dev.millpond.jdbc;

import java.util.Map;

/** Supplies short-lived logins. It is called on the pool's threads, several at once. */
@FunctionalInterface
public interface CredentialsProvider {
    /** Returns the login for one new connection. While the server refuses it, the pool asks about once a second. */
    Credentials getCredentials();

    /** Returns driver properties that rotate too, such as an access token, for the login that was just returned. */
    default Map<String, String> getProperties(Credentials login) {
        return Map.of();
    }
}
