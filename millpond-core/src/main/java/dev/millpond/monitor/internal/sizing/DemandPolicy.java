package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.internal.PoolClock;
import org.jspecify.annotations.Nullable;

/**
 * Grows while work waits, and shrinks once the peak is forgotten.
 *
 * <p>The pool itself keeps one creation in flight while work waits. This policy asks for more in a <i>surge</i>, when
 * work is completing but too slowly to clear the queue, and as a <i>rescue</i>, when a waiter is half way to its timeout. A
 * stalled server completes nothing, so it causes no surge.
 */
public final class DemandPolicy implements BuiltInPolicy {
    private static final String FITS = "the size fits the load";

    private static final int STEP = 8;
    private static final long SLOWEST_HALVING_NANOS = 1_000_000_000;

    private final PeakMemory peaks = new PeakMemory();
    private final QueueRates rates = new QueueRates();
    private SizingDecision decision = SizingDecision.of(0, FITS);

    private boolean started;
    private long previousAt;
    private long previousCompletions;
    private long halvedAt;
    private long mostToKeep = NO_LIMIT;

    /** The size that the latest surge or rescue aims at; 0 once the queue has gone. */
    private int goal;

    @Override
    public SizingDecision decide(LoadSample sample) {
        return decide(sample, NO_LIMIT, null);
    }

    /** Lets the pool shrink to {@code count}, even if the remembered peak is higher. */
    void keepAtMost(long count) {
        mostToKeep = count;
    }

    /** Decides under another policy's limit, which comes with a reason when it has just changed. */
    SizingDecision decide(LoadSample sample, int limit, @Nullable String limitReason) {
        if (!started) {
            started = true;
            previousAt = sample.nanoTime();
            halvedAt = sample.nanoTime();
        }
        remember(sample, limit);
        rates.add(sample);
        goal = Math.min(goal, sample.waiting() == 0 ? 0 : wanted(sample, limit));
        String growth = sample.waiting() == 0 ? null : grow(sample, limit);
        int surplus = surplusDue(sample);
        previousAt = sample.nanoTime();
        previousCompletions = sample.completions();

        int target = Math.max(goal, sample.size() - surplus);
        String reason;
        if (target < sample.size()) {
            reason = limitReason == null ? whyShrink(sample, limit) : whyShrink(sample, limit) + "; " + limitReason;
        } else if (limitReason != null) {
            reason = limitReason;
        } else if (growth != null) {
            reason = growth;
        } else {
            reason = target > sample.size() ? decision.reason() : FITS;
        }
        if (target != decision.target() || limit != decision.limit() || !reason.equals(decision.reason())) {
            decision = new SizingDecision(target, limit, reason);
        }
        return decision;
    }

    /** Dates a peak between two samples to the earlier one, so that a jump of the clock makes it old. */
    private void remember(LoadSample sample, int limit) {
        int all = Math.max(sample.busy(), Math.min(limit, sample.size() + Math.min(1, sample.creating())));
        peaks.record(sample.waited() ? all : sample.peakBusy(), previousAt, sample.memoryNanos());
        peaks.record(sample.waiting() > 0 ? all : sample.busy(), sample.nanoTime(), sample.memoryNanos());
    }

    private static int wanted(LoadSample sample, int limit) {
        return (int) Math.min((long) sample.busy() + sample.waiting(), Math.min(limit, sample.maxSize()));
    }

    /** Raises the goal if the queue calls for it, and then says why. */
    private @Nullable String grow(LoadSample sample, int limit) {
        boolean rescue = sample.timeoutNanos() > 0
                && sample.oldestWaitNanos() >= sample.timeoutNanos() / 2 - sample.creationNanos();
        if (!rescue && sample.completions() == previousCompletions) {
            return null;
        }
        int aim = Math.min(wanted(sample, limit), rescue ? NO_LIMIT : surgeSize(sample));
        if (aim <= Math.max(goal, sample.size() + sample.creating())) {
            return null;
        }
        goal = aim;
        String load = sample.waiting() + " waiting behind " + sample.busy() + " busy";
        return rescue
                ? load + ", the first for " + PoolClock.describe(sample.oldestWaitNanos()) + " of a timeout of "
                        + PoolClock.describe(sample.timeoutNanos())
                : load + ", and the queue is not clearing soon enough";
    }

    /**
     * Returns the larger of two sizes: up to eight more, to clear the queue in half the time of a creation; and up to
     * double, to clear it in the time of two.
     */
    private int surgeSize(LoadSample sample) {
        double creation = (double) sample.creationNanos();
        double step = Math.min(rates.sizeToClear(creation / 2), (double) sample.size() + STEP);
        double leap = Math.min(rates.sizeToClear(creation * 2), 2.0 * sample.size());
        return (int) Math.ceil(Math.max(step, leap));
    }

    /** Returns how many to retire now: half of the surplus for each period that has passed. */
    private int surplusDue(LoadSample sample) {
        long period = Math.max(1, Math.min(SLOWEST_HALVING_NANOS, sample.memoryNanos() / 10));
        long periods = (sample.nanoTime() - halvedAt) / period;
        if (periods <= 0) {
            return 0;
        }
        halvedAt += periods * period;
        int peak = peaks.highest(sample.nanoTime(), sample.memoryNanos());
        long keep = Math.max(Math.max(sample.minSize(), sample.busy()), Math.min(peak + peak / 8L, mostToKeep));
        long surplus = Math.max(0, sample.size() - keep);
        return (int) (surplus - (surplus >> Math.min(periods, Integer.SIZE)));
    }

    private String whyShrink(LoadSample sample, int limit) {
        int peak = peaks.highest(sample.nanoTime(), sample.memoryNanos());
        if (peak + peak / 8L > mostToKeep) {
            return "only " + limit + " of " + sample.size() + " may be in use";
        }
        return (peak == 0 ? "none" : "at most " + peak) + " of " + sample.size() + " needed in the last "
                + PoolClock.describe(sample.memoryNanos());
    }
}
