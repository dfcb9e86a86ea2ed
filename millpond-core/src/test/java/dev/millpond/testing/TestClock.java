package dev.millpond.testing;

import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.internal.Monitor;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when told. It starts just short of overflow, so that every test crosses it. */
public final class TestClock implements MonotonicClock {
    private final AtomicLong now = new AtomicLong(Long.MAX_VALUE - 300_000_000);

    @Override
    public long nanoTime() {
        return now.get();
    }

    /** Lets the pools on this clock see the present, moves it, and lets them see the new time. */
    public void advance(Duration time) {
        Monitor.tickNow(this);
        now.addAndGet(time.toNanos());
        Monitor.tickNow(this);
    }

    /** Moves the clock without a tick on this thread. */
    public void jump(Duration time) {
        now.addAndGet(time.toNanos());
    }
}
