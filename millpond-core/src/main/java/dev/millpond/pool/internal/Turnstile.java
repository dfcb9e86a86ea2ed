package dev.millpond.pool.internal;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps virtual threads from blocking on the engine's lock. Since JDK 24 one that blocks leaves its carrier, which brings the
 * next to block as well. The JVM then wakes them one at a time, each behind all other runnable threads. So hundreds can be
 * stuck outside the queue, where they have no place in line and no deadline.
 *
 * <p>So once a virtual thread has come, every thread takes the <i>turn</i> before the lock. It spins for that, and naps in
 * between, so it depends on nobody to wake it. A nap can use up an unpark, so a waiter must look at its flags after each entry.
 * The turn guards nothing: a thread that gives up on it just goes on to the lock.
 */
final class Turnstile {
    static final long FREE = 0;

    /** Longer than a usual entry. */
    private static final long SPIN_NANOS = 50_000;

    /** A yield would keep the carrier busy, perhaps on the core that a preempted holder needs. */
    private static final long NAP_NANOS = 200_000;

    /** Longer than the system usually preempts a thread. A holder that takes this long may need a carrier itself. */
    static final long PATIENCE_NANOS = 20_000_000;

    private static final AtomicLongFieldUpdater<Turnstile> TAKEN_AT =
            AtomicLongFieldUpdater.newUpdater(Turnstile.class, "takenAt");

    /**
     * Null before JDK 24, where a blocked thread keeps its carrier. On JDK 17's API, {@code isVirtual} would take a method
     * handle, which generates classes on its caller's stack, and that may be full.
     */
    private static final @Nullable Class<?> VIRTUAL_THREAD = findVirtualThread();

    /** When the turn was taken, or {@link #FREE}. Its holder frees it by writing this field, which even a full stack allows. */
    volatile long takenAt = FREE;

    private volatile boolean sawVirtual;
    private final LongSupplier time;

    Turnstile(LongSupplier time) {
        this.time = time;
    }

    private static @Nullable Class<?> findVirtualThread() {
        try {
            return Runtime.version().feature() < 24 ? null : Class.forName("java.lang.VirtualThread", false, null);
        } catch (ClassNotFoundException anotherJvm) {
            return null;
        }
    }

    /** Returns true if the caller has the turn, and must free it. */
    boolean take() {
        return take(Thread.currentThread().getClass() == VIRTUAL_THREAD);
    }

    boolean take(boolean virtual) {
        if (virtual && !sawVirtual) {
            sawVirtual = true;
        }
        return sawVirtual && await(virtual);
    }

    private boolean await(boolean virtual) {
        long arrivedAt = time.getAsLong();
        for (long now = arrivedAt, spinningSince = now; ; now = time.getAsLong()) {
            long since = takenAt;
            if (since == FREE && TAKEN_AT.compareAndSet(this, FREE, now | 1)) {
                return true;
            }
            boolean holderStalls = since != FREE && now - since >= PATIENCE_NANOS;
            // Spinning is not fair, and the monitor's thread keeps the deadlines of every pool.
            if (holderStalls || (!virtual && now - arrivedAt >= PATIENCE_NANOS)) {
                return false;
            }
            if (now - spinningSince < SPIN_NANOS) {
                Thread.onSpinWait();
            } else {
                LockSupport.parkNanos(NAP_NANOS);
                spinningSince = time.getAsLong();
            }
        }
    }
}
