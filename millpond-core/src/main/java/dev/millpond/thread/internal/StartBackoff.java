package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.Watched;

/** Pauses the starting of workers after the system has refused a thread. Guarded by the engine's lock. */
final class StartBackoff {
    /** Set at first too, while {@code build()} starts the first workers itself. */
    private boolean paused = true;

    private boolean failing;

    /** The time of the first tick after the last failure. The clock is user code, so only ticks read it. */
    private long failedAt;

    private boolean failureIsDated;

    boolean isPaused() {
        return paused;
    }

    boolean isFailing() {
        return failing;
    }

    void resume() {
        paused = false;
    }

    /** Returns true for the first of a run of failures. */
    boolean failed() {
        boolean first = !failing;
        paused = true;
        failing = true;
        failureIsDated = false;
        return first;
    }

    /** Returns true if this ends a run of failures. */
    boolean succeeded() {
        boolean wasFailing = failing;
        failing = false;
        return wasFailing;
    }

    /** Allows another attempt 100 ms after a failure, and forgets the failure after 1 s if no worker is needed. */
    void tick(long now, boolean needed) {
        if (!failureIsDated) {
            failureIsDated = true;
            failedAt = now;
        }
        paused &= failing && now - failedAt < Watched.USUAL_TICK;
        failing &= needed || now - failedAt < Watched.QUIET_TICK;
    }
}
