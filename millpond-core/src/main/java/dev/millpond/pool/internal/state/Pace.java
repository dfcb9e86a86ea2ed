package dev.millpond.pool.internal.state;

import dev.millpond.monitor.internal.Watched;

/** How often a partition is ticked, and whether it lends seldom enough for each borrow to read the clock. */
final class Pace {
    /** How long after its last borrow a pool is still sampled often. */
    private static final long ACTIVE_NANOS = 2 * Limits.SECOND;

    /** Up to one borrow in this time, reading the clock for each costs a fifth of a percent of a core or less. */
    private static final long LIGHT_USE_NANOS = 20_000;

    /** Ticks are too coarse for a shorter {@code validateAfter} than this, so borrowers then always read the clock. */
    private static final long SHORTEST_FOR_TICKS = 4 * Watched.USUAL_TICK;

    private long lastTickAt;
    private long lastUsedAt;
    private long countedAt;
    private long countedBorrows;
    private boolean lightUse = true;
    private long interval;
    private long tickDueAt;

    Pace(long now) {
        lastTickAt = now;
        lastUsedAt = now;
        countedAt = now;
        tickDueAt = now;
    }

    boolean borrowersReadClock(Limits limits) {
        return lightUse || limits.validateAfter() < SHORTEST_FOR_TICKS;
    }

    /** Starts a tick, and returns the time since the last. */
    long tick(long borrows, long now) {
        if (now - countedAt >= Watched.URGENT_TICK) {
            lightUse = borrows - countedBorrows <= (now - countedAt) / LIGHT_USE_NANOS;
            countedAt = now;
            countedBorrows = borrows;
        }
        long elapsed = now - lastTickAt;
        lastTickAt = now;
        tickDueAt = now;
        return elapsed;
    }

    void noteActive(boolean active, long now) {
        lastUsedAt = active ? now : lastUsedAt;
    }

    /** Returns the time to the next tick of a pool in which nobody waits. */
    long calmInterval(boolean hasSlots, Limits limits, long now) {
        long next = now - lastUsedAt < ACTIVE_NANOS ? Watched.USUAL_TICK : Watched.QUIET_TICK;
        if (hasSlots) {
            next = within(next, limits.idleTimeout() / 4);
            next = within(next, limits.maxLifetime() / 8);
            next = within(next, limits.keepaliveTime() / 4);
        }
        return next;
    }

    static long within(long next, long limitOrZero) {
        return limitOrZero == 0 ? next : Math.min(next, Math.max(Watched.URGENT_TICK, limitOrZero));
    }

    /** Records when the next tick comes. */
    long schedule(long nanos) {
        interval = nanos;
        tickDueAt = lastTickAt + nanos;
        return nanos;
    }

    /** Forgets how soon the next tick comes, so that the monitor is asked again. */
    void recover() {
        interval = Long.MAX_VALUE;
    }

    /** Returns true, once, if the monitor is so late that the process may have stood still. */
    boolean noticeFreeze(Limits limits, long now) {
        boolean late = now - tickDueAt > Math.max(Watched.USUAL_TICK, limits.validateAfter());
        tickDueAt = late ? now : tickDueAt;
        return late;
    }

    /** Returns true if the next tick is further off than this, and must be brought forward. */
    boolean quicken(long nanos) {
        boolean slower = interval > nanos;
        interval = Math.min(interval, nanos);
        return slower;
    }
}
