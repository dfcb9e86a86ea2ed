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
    private final Listener listener;
    private final int era;

    /** Whoever takes the transaction from here ends it; Jolt allows one attempt. */
    private final AtomicReference<@Nullable Object> transaction = new AtomicReference<>();

    private final AtomicBoolean loggedOff = new AtomicBoolean();
    private volatile @Nullable TuxedoSession handle;

    /** Why the session must not be used again. */
    private volatile @Nullable Throwable damage;

    Logon(Jolt jolt, Object session, Listener listener) {
        this.jolt = jolt;
        this.session = session;
        this.listener = listener;
        this.era = listener.era();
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
        // Read before the check for damage. Ending the lease marks the damage and then takes the transaction, so in the
        // other order the call could go out with none, and be committed by itself.
        Object open = transaction.get();
        return watched(() -> jolt.call(session, service, fields, open));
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
                noteBroken(failure);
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
            noteBroken(failure);
            throw failure;
        }
    }

    private <R> R watched(Supplier<R> step) {
        refuseIfBroken();
        try {
            return step.get();
        } catch (TuxedoException failure) {
            if (failure.isFatal()) {
                noteBroken(failure);
            }
            throw failure;
        } catch (Error failure) {
            noteBroken(failure);
            throw failure;
        }
    }

    private void noteBroken(Throwable failure) {
        damage = failure;
        if (failure instanceof TuxedoException known && known.mayMeanLostConnection()) {
            listener.noteLoss(era);
        }
    }

    /** Tells whether another session has lost its connection to the same listener since this one logged on. */
    boolean predatesALoss() {
        return era != listener.era();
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
            throw new PoolException("The session with " + this + " cannot be reused", damage);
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
        return listener.address;
    }
}
