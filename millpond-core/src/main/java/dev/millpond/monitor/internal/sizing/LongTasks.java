package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;

/**
 * Makes room beside workers that have been on one task for 100 ms, since they may be waiting for a queued one.
 *
 * <p>Those that block use no core, so each is replaced. Those that compute are replaced only until four for each core run:
 * the <em>bound</em>. But a task that spins for a queued one looks like a computation that never ends. So when each has
 * used 6 s of CPU time and none has ended, the bound rises by two for each core. That time doubles with each rise, so very
 * long computations get few extra workers. It is CPU time, so that a busy machine changes nothing.
 */
final class LongTasks {
    private static final int COMPUTING_PER_CORE = 4;
    private static final int RESCUERS_PER_CORE = 2;
    private static final double FIRST_PATIENCE_NANOS = 6e9;

    /** Workers that may compute beyond the bound. One goes with each long task that ends. */
    private int rescuers;

    /** The CPU time of each before the next rise. Reset only when the load ends, so that a steady one gets few rises. */
    private double patienceNanos = FIRST_PATIENCE_NANOS;

    private long cpuAtProgress;

    /** Must be given every interval. */
    void add(LoadSample from, LoadSample to) {
        if (to.stalled() == 0 && to.waiting() == 0) {
            patienceNanos = FIRST_PATIENCE_NANOS;
        }
        rescuers = Math.max(0, rescuers - Math.max(0, from.stalled() - to.stalled()));
        if (from.waiting() == 0 || to.completions() != from.completions()) {
            cpuAtProgress = to.cpuNanos();
        } else if (fillTheBound(to) && (double) (to.cpuNanos() - cpuAtProgress) >= patienceNanos * to.computing()) {
            cpuAtProgress = to.cpuNanos();
            rescuers += RESCUERS_PER_CORE * to.cores();
            patienceNanos *= 2;
        }
    }

    /** Tells whether so many workers are on long computations that no more may start. */
    boolean fillTheBound(LoadSample sample) {
        int onShortTasks = Math.max(0, sample.busy() - sample.stalled());
        return Math.min(sample.computing(), sample.busy()) - onShortTasks >= bound(sample);
    }

    /** Returns how many workers on long tasks do not count against the limit. */
    int excused(LoadSample sample) {
        int tooMany = Math.max(0, sample.computing() + sample.cores() - bound(sample));
        return Math.max(0, sample.stalled() - tooMany);
    }

    /** Returns how many workers may compute at once. */
    int bound(LoadSample sample) {
        return COMPUTING_PER_CORE * sample.cores() + rescuers;
    }
}
