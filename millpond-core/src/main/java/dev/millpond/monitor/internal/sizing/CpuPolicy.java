package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizingDecision;
import org.jspecify.annotations.Nullable;

/**
 * Demand, with a limit on busy workers that rises while tasks wait and cores are idle, and falls while the cores are
 * full. A worker that has been on one task for 100 ms does not count against it, so queued tasks still run.
 *
 * <p>The cores are full if the workers' CPU time says so, or if too many workers are runnable. CPU time alone is not
 * enough: it is low both when tasks block and when another process has the cores.
 */
public final class CpuPolicy implements BuiltInPolicy {
    private static final long WINDOW_NANOS = 25_000_000;

    // Shares of the cores' time. Between the two, the limit stays.
    private static final double IDLE_USE = 0.90;
    private static final double FULL_USE = 0.95;

    // Computing workers for each core. Between the two, the limit does not rise.
    private static final double GROW_BELOW = 1.5;
    private static final double CUT_ABOVE = 2.5;

    private static final double MOST_GROWTH = 4;
    private static final double CUT = 0.9;

    /** How many workers for each core may compute on long tasks without counting against the limit. */
    private static final int UNCOUNTED_PER_CORE = 4;

    private final DemandPolicy demand = new DemandPolicy();
    private final StandstillTimer standstillTimer = new StandstillTimer();
    private int limit;

    // The current window. Its CPU time is negative if none is open.
    private long openedAt;
    private long cpuAtOpening = -1;
    private boolean queuedAtOpening;
    private int samples;
    private long computingSum;

    @Override
    public SizingDecision decide(LoadSample sample) {
        if (sample.cpuNanos() < 0) {
            cpuAtOpening = -1;
            return demand.decide(sample);
        }
        String reason = adjust(sample);
        return demand.decide(sample, limit, reason);
    }

    /** Moves the limit, and says why if it did. */
    private @Nullable String adjust(LoadSample sample) {
        int before = limit;
        int measured = limit;
        samples++;
        computingSum += sample.computing();
        long elapsed = sample.nanoTime() - openedAt;
        double use = Math.max(0, sample.cpuNanos() - cpuAtOpening) / ((double) elapsed * sample.cores());
        if (cpuAtOpening < 0) {
            open(sample);
        } else if (elapsed >= WINDOW_NANOS) {
            measured = measure(sample, use, (double) computingSum / samples);
            open(sample);
        } else if (!queuedAtOpening && sample.waiting() > 0) {
            open(sample);
        }
        int uncounted = uncounted(sample);
        limit = Math.max(measured, Math.max(sample.minSize(), sample.cores() + uncounted));
        limit = Math.min(limit, sample.maxSize());
        if (limit == before) {
            return null;
        }
        String why;
        if (limit > Math.max(before, measured) && uncounted > 0) {
            why = sample.stalled() + " of " + sample.busy() + " busy workers are on long tasks";
        } else if (measured == before) {
            why = "the pool has " + sample.cores() + " cores and " + sample.minSize() + " to " + sample.maxSize()
                    + " threads";
        } else {
            why = sample.busy() + " busy workers (" + sample.computing() + " computing) use "
                    + Math.min(100, Math.round(100 * use)) + "% of " + sample.cores() + " cores, with "
                    + sample.waiting() + " waiting";
        }
        return why + ", so " + limit + " may run";
    }

    private int measure(LoadSample sample, double use, double computing) {
        double excess = computing - CUT_ABOVE * sample.cores();
        if (use > FULL_USE || excess > 0) {
            return Math.min(limit, (int) Math.min(CUT * sample.busy(), sample.busy() - excess / 2));
        }
        // Idle cores mean that tasks block only if tasks were waiting throughout the window.
        if (use < IDLE_USE && computing < GROW_BELOW * sample.cores() && queuedAtOpening && sample.waiting() > 0) {
            double room = Math.min(1 / use, CUT_ABOVE * sample.cores() / computing);
            return Math.max(limit, (int) Math.ceil(sample.busy() * Math.min(MOST_GROWTH, room)));
        }
        return limit;
    }

    /**
     * Returns how many workers on long tasks do not count against the limit: all that block, and four for each core that
     * compute. Those may be spinning for a queued task, so each second with no completion allows four more for each core.
     */
    private int uncounted(LoadSample sample) {
        long allowed =
                (1 + standstillTimer.standstillNanos(sample) / 1_000_000_000) * UNCOUNTED_PER_CORE * sample.cores();
        return (int) Math.max(0, sample.stalled() - Math.max(0, sample.computing() - allowed));
    }

    private void open(LoadSample sample) {
        openedAt = sample.nanoTime();
        cpuAtOpening = sample.cpuNanos();
        queuedAtOpening = sample.waiting() > 0;
        samples = 0;
        computingSum = 0;
    }
}
