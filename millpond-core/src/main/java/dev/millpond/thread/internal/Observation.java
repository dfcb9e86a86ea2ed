package dev.millpond.thread.internal;

/** What the monitor knows of one worker. Used by ticks alone, which never overlap. */
final class Observation {
    /** The worker's count of turns at the last tick. */
    long turn;

    /** Whether the worker has been busy at any time since the tick before. */
    boolean worked;

    /** At least how long it has been on its present task, without the time that the whole process stood still. */
    long age;

    boolean reportedStuck;
    long cpuNanos;

    /**
     * Takes note of a worker, {@code elapsed} after the last tick.
     *
     * @param knownAge how long its present task has run, or 0 if that task is not timed
     */
    void update(long current, long knownAge, long elapsed) {
        worked = current != turn || isBusy();
        if (current == turn) {
            age += isBusy() ? elapsed : 0;
            return;
        }
        turn = current;
        reportedStuck = false;
        age = Math.max(0, Math.min(elapsed, knownAge));
    }

    boolean isBusy() {
        return (turn & 1) == 1;
    }
}
