package dev.millpond.pool.internal.state;

import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.internal.state.FactoryCall.Kind;

/** How long each call to the factory may take, learned in part from those that have ended. */
final class TimeLimits {
    /** With this many calls abandoned, each further one slows creation down. */
    static final int ABANDONED_CAP = 16;

    /** The limit for a cancel or an abort. Either may open a second connection, which hangs when the first does. */
    private static final long ABORT_STEP = Limits.SECOND / 2;

    /** How slow a factory may be before its first creation, without that being called an outage. */
    static final long SLOW_START = 10 * Limits.SECOND;

    private static final long LONGEST_SPARED = 600 * Limits.SECOND;

    private boolean learned;
    private long usualCreation;
    private long lastAbandonedAt;

    /** No younger creation is interrupted. It is twice the age of the last that was, so a very slow factory gets to finish. */
    private long sparedAge;

    /**
     * Whether checks usually end within a second, so that a slower one has probably hung. Giving one up early clears it until
     * a check is quick again, or a server that is only slow would lose every resource.
     */
    private boolean checksAreQuick = true;

    boolean knowsUsualCreation() {
        return learned;
    }

    long usualCreation() {
        return usualCreation;
    }

    void noteCheck(long took) {
        checksAreQuick = took < Limits.SECOND;
    }

    /** Each sample is capped, so that one hang barely raises the average; a quick creation pulls it down at once. */
    void noteCreation(long took, Limits limits) {
        long sample = Math.min(took, 2 * (learned ? creationLimit(limits) : SLOW_START));
        usualCreation = learned ? Math.min((3 * usualCreation + sample) / 4, 4 * sample) : sample;
        learned = true;
        sparedAge = 0;
    }

    void noteAbandoned(long now) {
        lastAbandonedAt = now;
    }

    private long creationLimit(Limits limits) {
        return Math.max(limits.patience(), 3 * usualCreation);
    }

    /**
     * Returns the age at which the pool carries on without a call.
     *
     * @param secondAttempt whether the first creation is overdue with no outage known. The factory may simply be slow, so
     *     the attempt beside it gets longer.
     */
    long limit(Kind kind, boolean secondAttempt, Limits limits) {
        if (kind == Kind.CREATE) {
            return secondAttempt && !learned ? Math.min(SLOW_START, limits.acquireTimeout()) : creationLimit(limits);
        }
        if (kind == Kind.CANCEL || kind == Kind.ABORT) {
            return ABORT_STEP;
        }
        return limits.nanos(kind == Kind.RESET ? PoolSettings.RESET_TIMEOUT : PoolSettings.VALIDATION_TIMEOUT);
    }

    /** Tells whether to give a slow check up early, for a borrower that has waited this long with every place stuck. */
    boolean hurryCheck(long waitedNanos, Limits limits) {
        boolean hurry = checksAreQuick || waitedNanos >= limits.acquireTimeout() / 2;
        checksAreQuick = false;
        return hurry;
    }

    /** Tells whether to interrupt the oldest of too many abandoned creations. */
    boolean interruptCreation(long age) {
        boolean oldEnough = age >= sparedAge;
        sparedAge = oldEnough ? Math.min(LONGEST_SPARED, 2 * age) : sparedAge;
        return oldEnough;
    }

    /** Returns how far abandoned calls are past their cap. Besides creations, two for each resource do not count. */
    static long excess(int creations, int others, Limits limits) {
        return Math.max(creations, others - 2L * limits.max()) - ABANDONED_CAP;
    }

    boolean mayCreate(long excess, long now) {
        return excess < 0 || now - lastAbandonedAt >= probeInterval(excess);
    }

    /** Past a cap on hung calls, creation waits one second more for each further one, up to a minute. */
    static long probeInterval(long excess) {
        return Limits.SECOND * Math.min(60, 1 + excess);
    }
}
