package dev.millpond.monitor.internal;

import dev.millpond.monitor.MonotonicClock;
import java.util.Locale;

/** Waiting for, and writing, times on a pool's clock. */
public final class Clocks {
    private static final long POLL_NANOS = 2_000_000;

    private Clocks() {}

    /** Returns how long to really sleep for {@code nanos} on the clock; one that can jump has to be polled. */
    public static long sleepFor(MonotonicClock clock, long nanos) {
        return clock == MonotonicClock.SYSTEM ? nanos : Math.min(nanos, POLL_NANOS);
    }

    /** Writes a time for a message. */
    public static String describe(long nanos) {
        long millis = nanos / 1_000_000;
        return millis < 1000 ? millis + " ms" : String.format(Locale.ROOT, "%.1f s", millis / 1000.0);
    }
}
