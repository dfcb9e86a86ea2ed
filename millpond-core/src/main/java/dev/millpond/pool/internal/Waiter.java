package dev.millpond.pool.internal;

import org.jspecify.annotations.Nullable;

/** A borrower in the queue. It leaves once, under the engine's lock: served, turned away, or by giving up. */
final class Waiter<T> {
    /** What a borrower is prepared to wait for. */
    enum Patience {
        /** Anything, until its deadline. */
        FULL,
        /** As FULL, but a failed creation turns it away. */
        UNTIL_FAILURE,
        /** Only the check of an idle resource; it gets null rather than an exception. */
        CHECK_ONLY
    }

    final Thread thread = Thread.currentThread();
    final long since;
    final Patience patience;

    /** Set when it is served. */
    volatile @Nullable Slot<T> slot;

    /** Set when the pool closes or fails fast. */
    volatile boolean turnedAway;

    /** Set on the first in the queue when a slot is idle; the waiter clears it before it looks. */
    volatile boolean signalled;

    // Guarded by the engine's lock.
    @Nullable
    Waiter<T> previous;

    @Nullable
    Waiter<T> next;

    @Nullable
    Throwable refusalCause;

    /** In a rotating pool, the slot whose turn it was, and which is being checked for this waiter. */
    @Nullable
    Slot<T> inTurn;

    Waiter(long since, Patience patience) {
        this.since = since;
        this.patience = patience;
    }
}
