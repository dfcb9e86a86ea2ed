package dev.millpond.monitor;

/**
 * The source of all of a pool's times. Supply your own in tests, to move time instead of sleeping; the pool then polls
 * it every few milliseconds.
 */
@FunctionalInterface
public interface MonotonicClock {
    /** {@link System#nanoTime()}, which steps of the wall clock do not affect. */
    MonotonicClock SYSTEM = System::nanoTime;

    /** Returns nanoseconds since any origin; only differences mean anything. Must not block. */
    long nanoTime();
}
