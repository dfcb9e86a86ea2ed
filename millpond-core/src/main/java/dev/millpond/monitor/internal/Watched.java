package dev.millpond.monitor.internal;

/** A pool, as the monitor sees it. */
@FunctionalInterface
public interface Watched {
    /** The time between ticks while work waits. */
    long URGENT_TICK = 10_000_000;

    /** The time between ticks of a pool in use. */
    long USUAL_TICK = 100_000_000;

    /** The time between ticks when there is nothing to do. */
    long QUIET_TICK = 1_000_000_000;

    /**
     * Does the pool's upkeep, one call at a time. It must not block, log or call user code.
     *
     * @param now the pool's clock
     * @param pausedNanos how long the whole process stood still since the last tick, usually 0
     * @return the nanoseconds until the next tick
     */
    long tick(long now, long pausedNanos);

    /** Hears of the first of a run of ticks that threw. The monitor keeps trying. */
    default void tickFailed(Throwable failure) {}
}
