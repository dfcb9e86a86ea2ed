package dev.millpond.testkit;

import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.internal.Monitor;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when told to. Thread-safe. */
public final class ManualClock implements MonotonicClock {
    private final AtomicLong nanos = new AtomicLong();

    /** Makes a clock that stands still. */
    public ManualClock() {}

    @Override
    public long nanoTime() {
        return nanos.get();
    }

    /**
     * Moves the clock in one jump. Every pool on it looks at itself before and after, so what has happened so far is
     * dated before the jump, and work that falls due has been handed to the pool's threads when this returns.
     *
     * @throws IllegalArgumentException if the time is negative
     */
    public void advance(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException("A monotonic clock cannot go back: " + time);
        }
        Monitor.tickNow(this);
        nanos.addAndGet(time.toNanos());
        Monitor.tickNow(this);
    }
}
