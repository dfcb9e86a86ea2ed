package dev.millpond.socket;

import java.lang.System.Logger.Level;
import java.net.SocketTimeoutException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import javax.security.auth.login.LoginException;
import org.jspecify.annotations.Nullable;

/** What is known of one of several servers: how many sockets it has, and how the last attempt on it ended. */
final class Host {
    /** The pool's back-off after a wrong login cannot protect the account while another host lets the pool in. */
    private static final long LOGIN_REST_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** An attempt that works in time makes it UP, and one that fails DOWN. One that is late moves it a step towards DOWN. */
    private enum State {
        UP,
        /** Skipped, but not logged: the delay may have been this JVM's, as when it loads the classes of TLS. */
        LATE,
        DOWN
    }

    final Endpoint endpoint;

    /** Those that are open or being opened. */
    final AtomicInteger sockets = new AtomicInteger();

    /** Those that are being opened. */
    final AtomicInteger attempts = new AtomicInteger();

    private final AtomicReference<State> state = new AtomicReference<>(State.UP);

    /** When it last refused the login, unless it has worked since. */
    private volatile @Nullable Long refusedAt;

    Host(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    boolean isDown() {
        return state.get() != State.UP;
    }

    /** Tells whether it has refused the login too recently to be asked again. */
    boolean isResting() {
        Long at = refusedAt;
        return at != null && System.nanoTime() - at < LOGIN_REST_NANOS;
    }

    void worked() {
        refusedAt = null;
        if (state.getAndSet(State.UP) == State.DOWN) {
            System.getLogger("dev.millpond").log(Level.INFO, "Host " + endpoint + " gets new sockets again");
        }
    }

    void wasLate(SocketTimeoutException how) {
        if (!state.compareAndSet(State.UP, State.LATE)) {
            failed(how);
        }
    }

    void failed(Throwable cause) {
        if (cause instanceof LoginException) {
            refusedAt = System.nanoTime();
        }
        if (state.getAndSet(State.DOWN) != State.DOWN) {
            System.getLogger("dev.millpond")
                    .log(Level.WARNING, "Host " + endpoint + " is skipped until a socket to it opens again", cause);
        }
    }
}
