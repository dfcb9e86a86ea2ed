package dev.millpond.jdbc.internal.session;

import dev.millpond.monitor.MonotonicClock;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Lets a pool ask its credentials provider often while a login is refused, yet try that same login rarely. The engine sees
 * an ordinary outage and retries within a second; this answers for the server until the login changes or its time has come.
 * Thread-safe.
 */
final class ProviderGate {
    private static final long FIRST_DELAY = Duration.ofSeconds(5).toNanos();
    private static final long LONGEST_DELAY = Duration.ofMinutes(2).toNanos();

    private final MonotonicClock clock;

    // Guarded by this.
    private @Nullable Object refusedLogin;
    private @Nullable SQLException refusal;
    private long refusedAt;
    private long delay;

    ProviderGate(MonotonicClock clock) {
        this.clock = clock;
    }

    /** Throws the server's last answer if it is too soon to try this login again. */
    synchronized void check(Object login) throws SQLException {
        if (refusal != null && login.equals(refusedLogin) && clock.nanoTime() - refusedAt < delay) {
            throw refusal;
        }
    }

    synchronized void refused(Object login, SQLException failure) {
        delay = login.equals(refusedLogin) ? Math.min(LONGEST_DELAY, 2 * delay) : FIRST_DELAY;
        refusedLogin = login;
        refusal = failure;
        refusedAt = clock.nanoTime();
    }

    /** Lets the next attempt reach the server. */
    synchronized void open() {
        refusedLogin = null;
        refusal = null;
    }
}
