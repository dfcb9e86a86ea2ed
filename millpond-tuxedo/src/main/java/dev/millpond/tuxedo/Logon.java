package dev.millpond.tuxedo;

import dev.millpond.pool.PoolException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A Jolt session and its transaction, which outlive the {@link TuxedoSession} of each borrower. */
final class Logon {
    private final Jolt jolt;
    private final Object session;
    private final String address;

    /** Whoever takes the transaction from here ends it; Jolt allows one attempt. */
    private final AtomicReference<@Nullable Object> transaction = new AtomicReference<>();

    private final AtomicBoolean loggedOff = new AtomicBoolean();
    private volatile @Nullable TuxedoSession handle;

    /** Why the session must not be used again. */
    private volatile @Nullable Throwable damage;

    Logon(Jolt jolt, Object session, String address) {
        this.jolt = jolt;
        this.session = session;
        this.address = address;
    }

    TuxedoSession lend() {
        TuxedoSession fresh = new TuxedoSession(this);
        handle = fresh;
        return fresh;
    }

    void endHandle() {
        TuxedoSession current = handle;
        if (current != null && current.end()) {
            damage = new IllegalStateException("Another thread was still using it when its lease ended");
        }
    }

    TuxedoReply call(String service, Map<String, ?> fields) {
        return watched(() -> jolt.call(session, service, fields, transaction.get()));
    }

    void begin(int seconds) {
        if (inTransaction()) {
            throw new IllegalStateException("A transaction is open already");
        }
        transaction.set(watched(() -> jolt.begin(session, seconds)));
    }

    void commit() {
        refuseIfBroken();
        Object open = transaction.getAndSet(null);
        if (open == null) {
            throw new IllegalStateException("No transaction is open");
        }
        try {
            jolt.commit(open);
        } catch (Throwable failure) {
            // Only TPEABORT says that the transaction is over.
            if (!(failure instanceof TuxedoException known && known.error().equals("TPEABORT"))) {
                damage = failure;
            }
            throw failure;
        }
    }

    void rollback() {
        Object open = transaction.getAndSet(null);
        try {
            if (open != null) {
                jolt.rollback(open);
            }
        } catch (Throwable failure) {
            damage = failure;
            throw failure;
        }
    }

    private <R> R watched(Supplier<R> step) {
        refuseIfBroken();
        try {
            return step.get();
        } catch (TuxedoException failure) {
            if (failure.isFatal()) {
                damage = failure;
            }
            throw failure;
        } catch (Error failure) {
            damage = failure;
            throw failure;
        }
    }

    private void refuseIfBroken() {
        Throwable cause = damage;
        if (cause != null) {
            String error =
                    cause instanceof TuxedoException known && known.isFatal() ? known.error() : TuxedoException.UNKNOWN;
            throw new TuxedoException(
                    "This session is broken, so nothing was sent: " + cause.getMessage(), error, null, cause);
        }
    }

    boolean inTransaction() {
        return transaction.get() != null;
    }

    boolean isAlive() {
        return damage == null && jolt.isAlive(session);
    }

    /** Rolls back even on a broken session, which after a timeout may still hold locks. */
    void reset() {
        endHandle();
        rollback();
        if (damage != null) {
            throw new PoolException("The session with " + address + " cannot be reused", damage);
        }
    }

    void close() {
        endHandle();
        try {
            if (!loggedOff.get()) {
                rollback();
            }
        } finally {
            logOff();
        }
    }

    /** Logs off, once. Jolt has no other way to end a call that is blocked. */
    void logOff() {
        endHandle();
        if (loggedOff.compareAndSet(false, true)) {
            jolt.logOff(session);
        }
    }

    @Override
    public String toString() {
        return address;
    }
}
