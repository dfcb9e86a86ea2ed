package dev.millpond.monitor.internal;

import dev.millpond.monitor.MonotonicClock;

/**
 * A pool's clock.
 *
 * @param source where its times come from
 * @param isReal whether it follows real time. Any other clock may jump, so it is polled, and a jump is no freeze.
 */
public record PoolClock(MonotonicClock source, boolean isReal) {
    private static final long POLL_NANOS = 2_000_000;

    /** Wraps the clock that a user chose. */
    public static PoolClock of(MonotonicClock source) {
        return new PoolClock(source, source == MonotonicClock.SYSTEM);
    }

    /** Returns the time in nanoseconds. */
    public long now() {
        return source.nanoTime();
    }

    /** Returns how long to really sleep when waiting for {@code nanos} on this clock. */
    public long sleepFor(long nanos) {
        return isReal ? nanos : Math.min(nanos, POLL_NANOS);
    }

    /** Writes a time for a message. */
    public static String describe(long nanos) {
        long millis = nanos / 1_000_000;
        long tenths = (millis + 50) / 100;
        return millis < 1000 ? millis + " ms" : tenths / 10 + "." + tenths % 10 + " s";
    }
}
