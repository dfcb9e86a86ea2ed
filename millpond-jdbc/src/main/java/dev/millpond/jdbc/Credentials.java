package dev.millpond.jdbc;

import org.jspecify.annotations.Nullable;

/**
 * A login whose two parts change together.
 *
 * @param username the user, or null to leave it to the URL or the driver
 * @param password the password, or null likewise
 */
public record Credentials(
        @Nullable String username, @Nullable String password) {
    /** Returns a login. */
    public static Credentials of(@Nullable String username, @Nullable String password) {
        return new Credentials(username, password);
    }

    @Override
    public String toString() {
        return "Credentials of " + username;
    }
}
