package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.sizing.Epoch.Reading;
import org.jspecify.annotations.Nullable;

/**
 * Demand, with a limit on leases that is found by trial: it moves the limit, measures one epoch, and keeps the larger
 * of the two sizes only if that gets more done. A move that wins is repeated. One that loses is undone: a lost
 * cut is followed by a raise, and a lost raise by a rest. When nothing completes under the limit, each holder may be waiting
 * for a second resource, so the limit is widened.
 */
public final class TrialPolicy implements BuiltInPolicy {
    private static final double STEP = 1.5;
    private static final int LONGEST_REST_EPOCHS = 15;
    private static final long SETTLING_NANOS = 1_000_000_000;
    private static final long RETRY_CUT_NANOS = 30_000_000_000L;

    // No cut is tried unless more than this many are in use: with borrowers waiting, and without.
    private static final double FEWEST_TO_CUT_QUEUED = 2.5;
    private static final double FEWEST_TO_CUT = 8;

    // A standstill is at least this long, and this many of the usual gaps between completions.
    private static final long STANDSTILL_NANOS = 50_000_000;
    private static final int STANDSTILL_GAPS = 8;

    /** A standstill this long restarts the epoch, whose throughput would otherwise say nothing about the limit. */
    private static final long STALL_NANOS = 250_000_000;

    private record Trial(boolean cut, int limitBefore, Reading before, long startedAt) {}

    private final DemandPolicy demand = new DemandPolicy();
    private final StandstillTimer standstillTimer = new StandstillTimer();
    private final Epoch epoch = new Epoch();
    private int limit = NO_LIMIT;
    private double gapNanos;

    // A trial is settling until its limit has taken effect. After a lost raise, none starts for restingEpochs.
    private @Nullable Trial trial;
    private boolean settling;
    private int restingEpochs;
    private int lastRestEpochs;
    private double holdAtRest;
    private int waitingAtRest;
    private boolean preferCut = true;

    /** The usual length of a lease: its mean when a cut last lost, lowered by shorter epochs since. */
    private double usualHoldNanos;

    /** Epochs in a row, up to 2, whose leases took over twice as long as usual, which suggests contention. */
    private int slowEpochs;

    private long cutLostAt;

    @Override
    public SizingDecision decide(LoadSample sample) {
        long standstill = standstillTimer.standstillNanos(sample);
        boolean stuck = standstill >= Math.max(STANDSTILL_NANOS, STANDSTILL_GAPS * gapNanos)
                && limit < sample.maxSize()
                && sample.busy() >= limit;
        if (standstill >= STALL_NANOS) {
            epoch.restart(sample);
        }
        String reason = stuck ? widenLimit(sample, standstill) : observe(sample);
        // Keeps twice the limit, for the next raise, and lets the pool close the rest.
        demand.keepAtMost(2L * (trial == null ? limit : Math.max(limit, trial.limitBefore)));
        return demand.decide(sample, limit, reason);
    }

    private String widenLimit(LoadSample sample, long standstill) {
        long wider = trial != null && trial.cut ? trial.limitBefore : 2L * sample.busy();
        limit = (int) Math.min(sample.maxSize(), wider);
        trial = null;
        restingEpochs = 0;
        preferCut = true;
        epoch.restart(sample);
        return "nothing has completed for " + PoolClock.describe(standstill) + " with " + sample.waiting()
                + " waiting, so the limit gives way to " + limit;
    }

    /** Moves the trials on, and says why if the limit changed. */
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
        if (reading.hasEnoughCompletions()) {
            gapNanos = 1e9 / reading.perSecond();
            usualHoldNanos -= Math.max(0, usualHoldNanos - reading.holdNanos()) / 4;
        }
        slowEpochs = reading.holdNanos() > 2 * usualHoldNanos ? Math.min(2, slowEpochs + 1) : 0;
        if (trial != null) {
            return judge(trial, reading, sample);
        }
        if (!reading.queued()) {
            preferCut = slowEpochs == 2;
        }
        return rests(reading, sample) ? null : tryNext(reading, sample, null);
    }

    /** A rest ends early when the load changes: the queue doubles, or leases become twice or half as long. */
    private boolean rests(Reading reading, LoadSample sample) {
        if (restingEpochs == 0) {
            return false;
        }
        boolean backlog = sample.waiting() > 2L * waitingAtRest + limit;
        if (!backlog && reading.holdNanos() < 2 * holdAtRest && reading.holdNanos() > holdAtRest / 2) {
            restingEpochs--;
            return true;
        }
        restingEpochs = 0;
        preferCut = !backlog && reading.holdNanos() < holdAtRest;
        return false;
    }

    private @Nullable String judge(Trial ended, Reading after, LoadSample sample) {
        trial = null;
        boolean largerWins =
                !after.hasEnoughCompletions() || (ended.cut ? ended.before.beats(after) : after.beats(ended.before));
        if (largerWins != ended.cut) {
            preferCut = ended.cut;
            lastRestEpochs = 0;
            return tryNext(after, sample, ended);
        }
        if (ended.cut) {
            cutLostAt = sample.nanoTime();
            usualHoldNanos = ended.before.holdNanos();
            slowEpochs = 0;
        } else {
            // The first losses may be noise, so rests start short.
            lastRestEpochs = Math.min(LONGEST_REST_EPOCHS, 2 * lastRestEpochs + 1);
            restingEpochs = lastRestEpochs;
            holdAtRest = ended.before.holdNanos();
            waitingAtRest = sample.waiting();
        }
        preferCut = !ended.cut;
        limit = ended.limitBefore;
        return "undoing a trial: " + after + ", and " + ended.before;
    }

    private @Nullable String tryNext(Reading reading, LoadSample sample, @Nullable Trial won) {
        boolean mayRaise = reading.queued() && limit < sample.maxSize() && sample.size() >= limit;
        boolean cutDue = slowEpochs == 2
                || mayRaise
                || (won != null && won.cut)
                || (reading.queued() && sample.nanoTime() - cutLostAt >= RETRY_CUT_NANOS);
        boolean mayCut = cutDue
                && reading.hasEnoughCompletions()
                && reading.busy() > (reading.queued() ? FEWEST_TO_CUT_QUEUED : FEWEST_TO_CUT)
                && sample.creating() == 0;
        if (!mayCut && !mayRaise) {
            return null;
        }
        boolean cut = mayCut && (preferCut || !mayRaise);
        trial = new Trial(cut, limit, reading, sample.nanoTime());
        settling = true;
        if (cut) {
            limit = (int) Math.round(reading.busy() / STEP);
        } else {
            boolean lastRaiseWasFree = won != null && !won.cut && reading.holdNanos() < 1.1 * won.before.holdNanos();
            limit = (int) Math.min(sample.maxSize(), Math.ceil((lastRaiseWasFree ? 2 : STEP) * limit));
        }
        return "trying a limit of " + limit + ", as " + reading;
    }
}
