package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.Watched;

/** What the monitor knows of one worker. Used by ticks alone, which never overlap. */
final class Observation {
    /** How quickly a task's use of the CPU is forgotten. */
    private static final double MEMORY_NANOS = 200e6;

    /** A little under the share of a core that each gets when four workers for each core compute. */
    private static final double COMPUTING_SHARE = 1 / 6.0;

    /** However busy the machine, a thread that wants a core gets one within this time. */
    private static final long LONGEST_WAIT_FOR_CORE = 1_000_000_000;

    /** From this {@link #score} a task counts as computing. */
    private static final int COMPUTING_SCORE = 3;

    /** A task that stops computing goes on counting for at most this many ticks. */
    private static final int TOP_SCORE = 30;

    /** The worker's count of turns at the last tick. */
    long turn;

    /** Whether the worker has been busy at any time since the tick before. */
    boolean worked;

    /** At least how long it has been on its present task, without the time that the whole process stood still. */
    long age;

    boolean reportedStuck;
    long cpuNanos;

    // Sums over the present task, in which older ticks weigh less.
    private double recentNanos;
    private double recentCpuNanos;

    private long nanosWithoutCpu;

    /** Rises with each tick that finds the present task running Java code, and falls with each that does not. */
    private int score;

    /**
     * Takes note of a worker, {@code elapsed} after the last tick.
     *
     * @param knownAge how long its present task has run, or 0 if that task is not timed
     */
    void update(long current, long knownAge, long elapsed) {
        worked = current != turn || isBusy();
        if (current == turn) {
            age += isBusy() ? elapsed : 0;
            double weight = Math.exp(-elapsed / MEMORY_NANOS);
            recentNanos = weight * recentNanos + elapsed;
            recentCpuNanos *= weight;
            return;
        }
        turn = current;
        reportedStuck = false;
        recentNanos = 0;
        recentCpuNanos = 0;
        nanosWithoutCpu = 0;
        score = 0;
        age = Math.max(0, Math.min(elapsed, knownAge));
    }

    /**
     * Takes note of its thread's CPU time, and returns how much of that is new.
     *
     * @param total negative if unknown
     * @param realElapsed the time since the last reading, by the system's clock and not the pool's
     */
    long updateCpu(long total, long realElapsed) {
        long used = Math.max(0, total - Math.max(0, cpuNanos));
        cpuNanos = total;
        recentCpuNanos += recentNanos > 0 ? used : 0;
        // A late tick may follow a pause in which no thread ran.
        long couldHaveRun = Math.min(realElapsed, 2 * Watched.URGENT_TICK);
        nanosWithoutCpu = used == 0 && total >= 0 ? nanosWithoutCpu + couldHaveRun : 0;
        return used;
    }

    void noteSighting(boolean runsJava) {
        score = runsJava ? Math.min(TOP_SCORE, score + 1) : Math.max(0, score - 1);
    }

    boolean isOnLongTask() {
        return age >= Growth.STANDSTILL_NANOS;
    }

    /**
     * Tells whether it is on a long task that has lately computed. Either sign will do: the score misses native code,
     * and CPU time misleads on a machine so busy that each thread gets little.
     */
    boolean isOnLongComputation() {
        return isOnLongTask() && (score >= COMPUTING_SCORE || recentCpuNanos > COMPUTING_SHARE * recentNanos);
    }

    /** Tells whether it is blocked whatever its state says. One that waits for a class's initialiser is runnable. */
    boolean hasStopped() {
        return nanosWithoutCpu >= LONGEST_WAIT_FOR_CORE;
    }

    boolean isBusy() {
        return (turn & 1) == 1;
    }
}
