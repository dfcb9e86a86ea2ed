package dev.millpond.tuxedo;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One borrower's use of a Jolt session. It does one thing at a time, and throws {@link IllegalStateException} once the
 * lease has ended. A transaction that is left open is rolled back, and a session that failed fatally is not lent again:
 * the borrower need only close the lease. Jolt's failures arrive as {@link TuxedoException}.
 */
public final class TuxedoSession {
    /** FREE and BUSY alternate, until either becomes ENDED for good. */
    private enum State {
        FREE,
        BUSY,
        ENDED
    }

    private final Logon logon;
    private final AtomicReference<State> state = new AtomicReference<>(State.FREE);

    TuxedoSession(Logon logon) {
        this.logon = logon;
    }

    /**
     * Calls a service, inside the open transaction if there is one, and waits for its reply.
     *
     * @param fields by name; a value is of a type that {@link TuxedoReply} lists, or a list of those for a field with
     *     several occurrences
     * @throws IllegalArgumentException if a field does not fit the service; nothing was sent
     */
    public TuxedoReply call(String service, Map<String, ?> fields) {
        return exclusively(() -> logon.call(service, fields));
    }

    /**
     * Begins a transaction, which Tuxedo aborts if it takes longer than the timeout, rounded up to seconds.
     *
     * @throws IllegalStateException if one is open already
     */
    public void begin(Duration timeout) {
        if (timeout.isNegative() || timeout.isZero()) {
            throw new IllegalArgumentException("A transaction's timeout must be positive, but is " + timeout);
        }
        run(() -> logon.begin(TuxedoSettings.seconds(timeout)));
    }

    /**
     * Commits the open transaction.
     *
     * @throws IllegalStateException if there is none
     */
    public void commit() {
        run(logon::commit);
    }

    /** Rolls back the open transaction, if there is one. */
    public void rollback() {
        run(logon::rollback);
    }

    @Override
    public String toString() {
        return "TuxedoSession[" + logon + "]";
    }

    Logon logon() {
        return logon;
    }

    /** Makes this handle inert, and tells whether a call was still running. */
    boolean end() {
        return state.getAndSet(State.ENDED) == State.BUSY;
    }

    private void run(Runnable step) {
        this.<@Nullable Void>exclusively(() -> {
            step.run();
            return null;
        });
    }

    private <R extends @Nullable Object> R exclusively(Supplier<R> step) {
        State before = state.compareAndExchange(State.FREE, State.BUSY);
        if (before != State.FREE) {
            throw new IllegalStateException(
                    before == State.ENDED
                            ? "The lease of this Tuxedo session has ended"
                            : "Another thread is using this Tuxedo session");
        }
        try {
            return step.get();
        } finally {
            state.compareAndSet(State.BUSY, State.FREE);
        }
    }
}
