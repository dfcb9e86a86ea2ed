package dev.millpond.pool.internal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps virtual threads from blocking on the engine's lock. Since JDK 24 one that blocks leaves its carrier, which brings the
 * next to block as well. The JVM then wakes them one at a time, each behind all other runnable threads. So hundreds can be
 * stuck outside the queue, where they have no place in line and no deadline.
 *
 * <p>So each thread takes the <i>turn</i> before the lock, and stays runnable until it has it. Only a platform thread behind
 * another platform thread does not wait. The turn guards nothing: a thread without it just goes on to the lock.
 */
final class Turnstile {
    static final long FREE = 0;

    /** Longer than a usual entry. After this a waiting thread lets others run. */
    static final long SPIN_NANOS = 50_000;

    /** Longer than the system usually preempts a thread. A holder that takes this long may need a carrier itself. */
    static final long STALLED_NANOS = 20_000_000;

    private static final AtomicLongFieldUpdater<Turnstile> TAKEN_AT =
            AtomicLongFieldUpdater.newUpdater(Turnstile.class, "takenAt");

    /** Null before JDK 24, where a blocked thread keeps its carrier. */
    private static final @Nullable MethodHandle IS_VIRTUAL = findIsVirtual();

    /** When the turn was taken, or {@link #FREE}. Its holder frees it by writing this field, which even a full stack allows. */
    volatile long takenAt = FREE;

    /** Written just after {@link #takenAt}. Reading the last holder's value costs only some fairness. */
    private volatile boolean holderIsVirtual;

    private final LongSupplier time;

    Turnstile(LongSupplier time) {
        this.time = time;
    }

    private static @Nullable MethodHandle findIsVirtual() {
        try {
            return Runtime.version().feature() < 24
                    ? null
                    : MethodHandles.publicLookup()
                            .findVirtual(Thread.class, "isVirtual", MethodType.methodType(boolean.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Turnstile", e);
        }
    }

    /** Returns true if the caller has the turn, and must free it. */
    boolean take() {
        try {
            return IS_VIRTUAL != null && take((boolean) IS_VIRTUAL.invokeExact(Thread.currentThread()));
        } catch (Throwable fullStackOrHeap) {
            return false;
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Yielding only makes it fairer.
    boolean take(boolean virtual) {
        long now = time.getAsLong();
        for (long spinningSince = now; ; now = time.getAsLong()) {
            long since = takenAt;
            if (since == FREE && TAKEN_AT.compareAndSet(this, FREE, now | 1)) {
                holderIsVirtual = virtual;
                return true;
            }
            if (since != FREE && (!(virtual || holderIsVirtual) || now - since >= STALLED_NANOS)) {
                return false;
            }
            if (now - spinningSince < SPIN_NANOS) {
                Thread.onSpinWait();
            } else {
                Thread.yield();
                spinningSince = time.getAsLong();
            }
        }
    }
}
