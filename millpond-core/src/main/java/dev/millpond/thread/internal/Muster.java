package dev.millpond.thread.internal;

import java.util.concurrent.locks.LockSupport;

/**
 * Holds back workers that are started or woken together until all are there. Otherwise the first ones' tasks could
 * take the processors from the threads that still have the rest to start.
 */
final class Muster {
    private static final long POLL_NANOS = 4_000_000;
    private static final long LONGEST_NANOS = 500_000_000;

    private volatile boolean holding;
    private volatile long since;

    void hold() {
        // A hold is never extended, so that a start that hangs cannot keep the others from their tasks.
        if (!holding) {
            since = System.nanoTime();
            holding = true;
        }
    }

    void release() {
        holding = false;
    }

    /** Polls, because timers wake everybody at once, while a thread that woke them in turn would be crowded out too. */
    void await() {
        while (holding && System.nanoTime() - since < LONGEST_NANOS) {
            Thread.interrupted();
            LockSupport.parkNanos(this, POLL_NANOS);
        }
    }
}
