package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizingDecision;
import org.jspecify.annotations.Nullable;

/**
 * Demand, with a limit on busy workers that rises while tasks wait and cores are idle, and falls while the cores are
 * full. It always leaves room beside {@link LongTasks}, so it ends a standstill by itself.
 *
 * <p>The cores are full if the workers' CPU time says so, or if too many workers stay runnable. CPU time alone is not
 * enough: it is low both when tasks block and when another process has the cores.
 */
public final class CpuPolicy implements BuiltInPolicy {
    // Shares of the cores' time. Between the two, the limit stays.
    private static final double IDLE_USE = 0.90;
    private static final double FULL_USE = 0.95;

    // Computing workers for each core. Between the two, the limit does not rise.
    private static final double GROW_BELOW = 1.5;
    private static final double CUT_ABOVE = 2.5;

    // More computing workers than CUT_ABOVE are a crowd. It cuts the limit only if it lasts this long and uses this
    // share of the cores, since a burst of blocking tasks also makes many workers runnable as they wake.
    private static final long CROWDED_NANOS = 150_000_000;
    private static final double CROWDED_USE = 0.05;

    private static final double MOST_GROWTH = 4;
    private static final double CUT = 0.9;

    /** A queue of this many tasks for each core starts at once, as it does no harm even if they all compute. */
    private static final int SHORT_QUEUE = 3;

    private final DemandPolicy demand = new DemandPolicy();
    private final LongTasks longTasks = new LongTasks();
    private final CpuWindow recent = new CpuWindow();

    /** Only the intervals in which tasks waited, since idle cores prove nothing otherwise. Brief queues add up here. */
    private final CpuWindow queued = new CpuWindow();

    private @Nullable LoadSample previous;
    private long crowdedNanos;
    private int limit;

    @Override
    public SizingDecision decide(LoadSample sample) {
        if (sample.cpuNanos() < 0) {
            previous = null;
            return demand.decide(sample);
        }
        String reason = adjust(previous == null ? sample : previous, sample);
        previous = sample;
        return demand.decide(sample, limit, reason);
    }

    /** Moves the limit, and says why if it did. */
    private @Nullable String adjust(LoadSample last, LoadSample sample) {
        longTasks.add(last, sample);
        int before = limit;
        int lowered = lowered(last, sample);
        int raised = raised(last, sample);
        int measured = lowered < before ? lowered : raised;
        int excused = longTasks.excused(sample);
        limit = Math.max(measured, Math.max(sample.minSize(), sample.cores() + excused));
        limit = Math.min(limit, sample.maxSize());
        if (limit == before) {
            return null;
        }
        String why;
        if (limit > measured && excused > 0) {
            why = sample.stalled() + " of " + sample.busy() + " busy workers are on long tasks";
        } else if (measured == before) {
            why = "the pool has " + sample.cores() + " cores and " + sample.minSize() + " to " + sample.maxSize()
                    + " threads";
        } else {
            why = sample.busy() + " busy workers (" + sample.computing() + " computing) use "
                    + Math.min(100, Math.round(100 * recent.use())) + "% of " + sample.cores() + " cores, with "
                    + sample.waiting() + " waiting";
        }
        return why + ", so " + limit + " may run";
    }

    /** Returns the limit, or less if there is a reason to cut it. */
    private int lowered(LoadSample last, LoadSample sample) {
        double crowd = CUT_ABOVE * sample.cores();
        boolean crowdStays = Math.min(last.computing(), sample.computing()) > crowd;
        crowdedNanos = crowdStays ? crowdedNanos + sample.nanoTime() - last.nanoTime() : 0;
        boolean due = recent.add(last, sample);
        // The load that raised the limit is forgotten with its workers, since the next one may compute.
        boolean forgotten = sample.size() < last.size() && sample.size() <= Math.max(sample.minSize(), sample.cores());
        if (forgotten || longTasks.fillTheBound(sample)) {
            return 0;
        }
        boolean crowded = crowdedNanos > CROWDED_NANOS && recent.use() > CROWDED_USE;
        if (due && (crowded || recent.use() > FULL_USE)) {
            double excess = recent.computing() - crowd;
            return Math.min(limit, (int) Math.min(CUT * sample.peakBusy(), sample.peakBusy() - excess / 2));
        }
        // Even a brief crowd is reason enough to start no more threads.
        boolean growing = sample.size() > last.size() && sample.waiting() > 0;
        return growing && sample.computing() >= longTasks.bound(sample) ? Math.min(limit, sample.size()) : limit;
    }

    /** Returns the limit, or more if tasks wait while cores are idle. */
    private int raised(LoadSample last, LoadSample sample) {
        if (sample.waiting() == 0) {
            return limit;
        }
        int raised = limit;
        boolean idleCores = sample.computing() < sample.cores() && recent.use() < IDLE_USE;
        int shortQueue = SHORT_QUEUE * sample.cores();
        if (idleCores && sample.busy() >= limit && sample.waiting() <= shortQueue) {
            raised = sample.busy() + shortQueue;
        }
        if (last.waiting() > 0
                && queued.add(last, sample)
                && queued.use() < IDLE_USE
                && queued.computing() < GROW_BELOW * sample.cores()) {
            double computing = Math.max(queued.computing(), sample.computing());
            double room = Math.min(1 / queued.use(), CUT_ABOVE * sample.cores() / computing);
            raised = Math.max(raised, (int) Math.ceil(sample.busy() * Math.min(MOST_GROWTH, room)));
        }
        return raised;
    }
}
