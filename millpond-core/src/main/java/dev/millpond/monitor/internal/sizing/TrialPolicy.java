package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.internal.sizing.Epoch.Reading;
import org.jspecify.annotations.Nullable;

/**
 * Demand, with a limit on leases that is found by trial: it moves the limit, measures one epoch, and keeps the larger
 * of the two sizes only if that gets more done. A move that wins is repeated; one that loses is undone.
 */
public final class TrialPolicy implements BuiltInPolicy {
    private static final double STEP = 1.5;
    private static final int LEAST_LIMIT = 2;
    private static final int FEWEST_COMPLETIONS = 32;
    private static final int RESTING_EPOCHS = 8;
    private static final long SETTLING_NANOS = 1_000_000_000;
    private static final long RETRY_CUT_NANOS = 30_000_000_000L;
    private static final long STUCK_NANOS = 50_000_000;

    private record Trial(boolean cut, int limitBefore, Reading before, long startedAt) {}

    private final DemandPolicy demand = new DemandPolicy();
    private final Epoch epoch = new Epoch();
    private boolean started;
    private int limit = NO_LIMIT;
    private @Nullable Trial trial;
    private boolean settling;
    private boolean preferCut = true;
    private double baseHold;
    private int slowEpochs;
    private int resting;
    private double restingHold;
    private long cutLostAt;
    private long completions;
    private long progressAt;
    private double gapNanos;

    @Override
    public SizingDecision decide(LoadSample sample) {
        if (!started) {
            started = true;
            epoch.restart(sample);
            cutLostAt = sample.nanoTime() - RETRY_CUT_NANOS;
            progressAt = sample.nanoTime();
        }
        String reason = isStuck(sample) ? release(sample) : observe(sample);
        return demand.decide(sample, limit, reason);
    }

    private boolean isCapped(LoadSample sample) {
        return limit < sample.maxSize() && sample.size() >= limit;
    }

    private boolean isStuck(LoadSample sample) {
        if (sample.completions() != completions || sample.waiting() == 0 || !isCapped(sample)) {
            completions = sample.completions();
            progressAt = sample.nanoTime();
        }
        return sample.nanoTime() - progressAt >= Math.max(STUCK_NANOS, 8 * gapNanos);
    }

    private String release(LoadSample sample) {
        limit = trial != null && trial.cut ? trial.limitBefore : Math.max(limit, 2 * sample.busy());
        trial = null;
        settling = false;
        progressAt = sample.nanoTime();
        epoch.restart(sample);
        return "nothing completes while " + sample.waiting() + " wait";
    }

    private @Nullable String observe(LoadSample sample) {
        if (trial != null && settling) {
            boolean inEffect = trial.cut ? sample.busy() <= limit : sample.busy() >= limit || sample.waiting() == 0;
            settling = !inEffect && sample.nanoTime() - trial.startedAt < SETTLING_NANOS;
            epoch.restart(sample);
            return null;
        }
        Reading reading = epoch.add(sample);
        if (reading == null) {
            return null;
        }
        if (reading.completions() >= FEWEST_COMPLETIONS) {
            gapNanos = reading.holdNanos() / Math.max(1, reading.busy());
            baseHold = Math.min(baseHold, reading.holdNanos());
        }
        slowEpochs = reading.holdNanos() > 2 * baseHold ? slowEpochs + 1 : 0;
        return trial != null ? judge(trial, reading, sample) : consider(reading, sample, false, STEP);
    }

    private @Nullable String judge(Trial ended, Reading after, LoadSample sample) {
        trial = null;
        Reading large = ended.cut ? ended.before : after;
        Reading small = ended.cut ? after : ended.before;
        double slowdown = large.holdNanos() / small.holdNanos();
        boolean largeWins = after.completions() < FEWEST_COMPLETIONS
                || slowdown < Math.pow(Math.max(1.25, large.busy() / small.busy()), 0.85);
        if (largeWins != ended.cut) {
            preferCut = ended.cut;
            return consider(after, sample, ended.cut, slowdown < 1.1 ? 2 : STEP);
        }
        if (ended.cut) {
            cutLostAt = sample.nanoTime();
            baseHold = baseHold == 0 ? ended.before.holdNanos() : baseHold;
        }
        limit = ended.limitBefore;
        preferCut = !ended.cut;
        resting = RESTING_EPOCHS;
        restingHold = ended.before.holdNanos();
        return Math.round(after.busy()) + " in use served " + after.perSecond() + "/s, and "
                + Math.round(ended.before.busy()) + " served " + ended.before.perSecond() + "/s";
    }

    private @Nullable String consider(Reading reading, LoadSample sample, boolean cutWon, double raise) {
        if (resting > 0) {
            resting--;
            if (reading.holdNanos() < 2 * restingHold && reading.holdNanos() > restingHold / 2) {
                return null;
            }
            resting = 0;
            preferCut = reading.holdNanos() < restingHold;
        }
        boolean mayRaise = reading.queued() && isCapped(sample);
        boolean mayCut = reading.busy() > 3
                && reading.completions() >= FEWEST_COMPLETIONS
                && sample.creating() == 0
                && (slowEpochs >= 2
                        || cutWon
                        || mayRaise
                        || (reading.queued() && sample.nanoTime() - cutLostAt >= RETRY_CUT_NANOS));
        if (!mayCut && !mayRaise) {
            return null;
        }
        boolean cut = mayCut && (preferCut || !mayRaise);
        trial = new Trial(cut, limit, reading, sample.nanoTime());
        settling = true;
        limit = cut
                ? Math.max(LEAST_LIMIT, (int) Math.round(reading.busy() / STEP))
                : (int) Math.min(sample.maxSize(), Math.ceil(raise * limit));
        return "trying a limit of " + limit + ", as " + Math.round(reading.busy()) + " in use serve "
                + reading.perSecond() + "/s";
    }
}
