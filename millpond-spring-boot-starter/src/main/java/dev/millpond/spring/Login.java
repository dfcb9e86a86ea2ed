package dev.millpond.spring;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The methods of {@code JdbcConnectionDetails}, free of its package. Each part is worked out only when asked for,
 * because Boot throws if it cannot tell it.
 */
class Login {
    private final Part url;
    private final Part username;
    private final Part password;
    private final Part driver;

    interface Part {
        @Nullable
        String get();
    }

    Login(Part url, Part username, Part password, Part driver) {
        this.url = url;
        this.username = username;
        this.password = password;
        this.driver = driver;
    }

    public String getJdbcUrl() {
        return Objects.requireNonNull(url.get(), "the JDBC URL");
    }

    public @Nullable String getUsername() {
        return username.get();
    }

    public @Nullable String getPassword() {
        return password.get();
    }

    public String getDriverClassName() {
        return Objects.requireNonNull(driver.get(), "the JDBC driver");
    }
}
