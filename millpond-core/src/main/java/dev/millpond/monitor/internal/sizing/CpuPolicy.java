package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizingDecision;
import org.jspecify.annotations.Nullable;

/**
 * Demand, with a limit on busy workers that follows their use of the cores: it rises while tasks wait and cores are
 * idle, and falls while the cores are full. Workers that have been long on one task do not count against it, so no
 * queue starves behind them.
 */
public final class CpuPolicy implements BuiltInPolicy {
    private static final long WINDOW_NANOS = 50_000_000;
    private static final double CORES_IDLE = 0.90;
    private static final double CORES_FULL = 0.95;
    private static final double MOST_GROWTH = 4;
    private static final double CUT = 0.9;

    private final DemandPolicy demand = new DemandPolicy();
    private int limit;

    // How things stood when the current window opened; the CPU time is negative if none is open.
    private long openedAt;
    private long cpuAtOpening = -1;
    private boolean queuedAtOpening;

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
        double use = Double.NaN;
        long elapsed = sample.nanoTime() - openedAt;
        if (cpuAtOpening < 0) {
            open(sample);
        } else if (elapsed >= WINDOW_NANOS) {
            use = Math.max(0, sample.cpuNanos() - cpuAtOpening) / ((double) elapsed * sample.cores());
            // Idle cores say nothing about the tasks unless the queue was there all along.
            if (use < CORES_IDLE && queuedAtOpening && sample.waiting() > 0) {
                limit = Math.max(limit, (int) Math.ceil(sample.busy() * Math.min(MOST_GROWTH, 1 / use)));
            } else if (use > CORES_FULL) {
                limit = Math.min(limit, (int) (CUT * sample.busy()));
            }
            open(sample);
        }
        int measured = limit;
        int least = Math.max(sample.minSize(), sample.cores() + sample.stalled());
        limit = Math.min(sample.maxSize(), Math.max(limit, least));
        if (limit == before) {
            return null;
        }
        if (limit > Math.max(before, measured) && sample.stalled() > 0) {
            return sample.stalled() + " of " + sample.busy() + " busy workers are on long tasks, so " + limit
                    + " may run";
        }
        if (measured == before) {
            return "there are " + sample.cores() + " cores, and " + limit + " workers may run";
        }
        return sample.busy() + " busy workers use " + Math.min(100, Math.round(100 * use)) + "% of " + sample.cores()
                + " cores with " + sample.waiting() + " tasks waiting, so " + limit + " may run";
    }

    private void open(LoadSample sample) {
        openedAt = sample.nanoTime();
        cpuAtOpening = sample.cpuNanos();
        queuedAtOpening = sample.waiting() > 0;
    }
}
