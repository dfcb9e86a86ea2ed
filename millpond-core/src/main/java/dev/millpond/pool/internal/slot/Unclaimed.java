package dev.millpond.pool.internal.slot;

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A lease that a future has delivered, perhaps to nobody. It is either claimed by its borrower or taken back, whichever comes
 * first, so a resource that is taken back has never been seen.
 */
public final class Unclaimed {
    private static final int OPEN = 0;
    private static final int CLAIMED = 1;
    private static final int TAKEN_BACK = 2;

    public final long stamp;
    private final WeakReference<Object> lease;
    private final AtomicInteger state = new AtomicInteger(OPEN);

    public Unclaimed(Object lease, long stamp) {
        this.lease = new WeakReference<>(lease);
        this.stamp = stamp;
    }

    /** Returns false if it has been taken back. */
    public boolean claim() {
        return state.compareAndExchange(OPEN, CLAIMED) != TAKEN_BACK;
    }

    /** Returns false if it has been claimed. */
    public boolean takeBack() {
        return state.compareAndExchange(OPEN, TAKEN_BACK) != CLAIMED;
    }

    /** Tells whether nobody can reach the lease any longer. */
    public boolean isLost() {
        return lease.refersTo(null);
    }
}
