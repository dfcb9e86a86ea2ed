package dev.millpond.pool.internal.state;

import dev.millpond.pool.RemoteFactory.Refusal;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Whether creation is in trouble, and when to try again. Calls are told apart by their sequence numbers. */
final class CreationBackoff {
    private static final long MILLIS = 1_000_000;

    /** The pool does not probe a server that is full or hangs up. After this long with no attempt, it takes that to be over. */
    private static final long MEMORY = 5 * Limits.SECOND;

    /** A pool with no resources retries a full server this often, so that it gets the next place that another pool gives back. */
    private static final long NEWCOMER_RETRY = 100 * MILLIS;

    /** How long a pool that has given a resource back creates nothing. */
    private static final long STAND_BACK = 500 * MILLIS;

    /** Creation fails, or hangs for longer than it is known to take. */
    private boolean outage;

    /** A creation is overdue, and no later one has worked. */
    private boolean overdue;

    /** New resources prove unfit at their first lending. A successful creation does not end this. */
    private boolean unfit;

    /** One creation has worked since the server was full. It takes two in a row to show room, as one may fill a place given back. */
    private boolean gotOne;

    private long outageSince;
    private long lastTroubleAt;
    private @Nullable Throwable failure;
    private @Nullable Refusal refusal;

    /** The current back-off, without jitter; 0 when there is none. */
    private long delay;

    private long retryAt;

    /** The newest call that succeeded, or 0. Bad news from an older call that was overdue is stale. */
    private long newestSuccess;

    /** Calls up to this one used an old login or old settings, so their failures mean nothing. */
    private long staleUpTo;

    boolean isOutage() {
        return outage;
    }

    boolean isOverdue() {
        return overdue;
    }

    boolean isUnfit() {
        return unfit;
    }

    boolean isTroubled() {
        return outage || overdue || unfit;
    }

    boolean isServerFull() {
        return refusal == Refusal.BUSY;
    }

    boolean hasSucceeded() {
        return newestSuccess > 0;
    }

    /** Tells whether to create even if nobody asks, so that the pool learns when the trouble is over. */
    boolean needsProbe() {
        return outage && refusal != Refusal.BUSY;
    }

    /** Until a creation has worked since the last breakage, only one runs at a time, or all would try a wrong password. */
    boolean mayCreateInParallel(long brokenAtSequence) {
        return newestSuccess > Math.max(brokenAtSequence, staleUpTo) && !outage && !unfit;
    }

    @Nullable
    Throwable failure() {
        return failure;
    }

    /** Returns how the last creation failed, or null if none has. */
    @Nullable
    Refusal refusal() {
        return refusal;
    }

    long outageNanos(long now) {
        return now - outageSince;
    }

    /** Returns the time since the last trouble or the end of its back-off, whichever is later; negative during the back-off. */
    long untriedNanos(long now) {
        return Math.min(now - lastTroubleAt, delay == 0 ? Long.MAX_VALUE : now - retryAt);
    }

    long nanosToRetry(long now) {
        return delay == 0 ? 0 : Math.max(0, retryAt - now);
    }

    /** Tells whether it is waiting after a refused login, which no borrower may cut short, or the account could be locked. */
    boolean holdsLogins(long now) {
        return refusal == Refusal.CREDENTIALS && nanosToRetry(now) > 0;
    }

    void retryNow() {
        delay = 0;
    }

    /** As {@link #retryNow()}, and ignores how the calls so far fail. */
    void startAfresh(long lastSequence) {
        staleUpTo = lastSequence;
        delay = 0;
    }

    void attempting(long now) {
        if (unfit) {
            backOff(Refusal.UNREACHABLE, now);
        }
    }

    /** Leaves the place of a resource that has been given back free for a while. */
    void standBack(long now) {
        delay = Math.max(delay, NEWCOMER_RETRY);
        retryAt = now + Math.max(STAND_BACK, retryAt - now);
    }

    /** Brings the next try at a full server forward, for a pool that has nothing. */
    void hurry(long now) {
        if (isServerFull() && nanosToRetry(now) > NEWCOMER_RETRY) {
            retryAt = now + NEWCOMER_RETRY;
        }
    }

    /** Returns true if this shows that any outage is over. */
    boolean succeeded(long sequence) {
        newestSuccess = Math.max(newestSuccess, sequence);
        gotOne = isServerFull() && !gotOne;
        return !gotOne;
    }

    /** Returns false if the news is stale. */
    boolean failed(long sequence, boolean wasOverdue, Throwable cause, Refusal kind, long now) {
        if (sequence <= staleUpTo || (wasOverdue && sequence < newestSuccess)) {
            return false;
        }
        delay = kind == refusal ? delay : 0;
        // Creations that ran side by side fail together, and count as one.
        if (nanosToRetry(now) == 0) {
            backOff(kind, now);
        }
        failure = cause;
        refusal = kind;
        gotOne = false;
        beginOutage(now);
        return true;
    }

    /** Notes an overdue creation. Unless the pool knows how long one takes, the first may only be slow, and is no outage. */
    void becameOverdue(long sequence, boolean usualTimeKnown, long now) {
        if (sequence > newestSuccess) {
            if (refusal == Refusal.BUSY) { // It no longer answers at all, so it must be probed.
                failure = null;
                refusal = null;
            }
            if (usualTimeKnown || overdue) {
                beginOutage(now);
            }
            overdue = true;
            lastTroubleAt = now;
        }
    }

    /** Notes that a new resource failed the look before its first lending, as when a server accepts and hangs up. */
    void provedUnfit(@Nullable Throwable cause, long now) {
        failure = cause != null ? cause : failure;
        if (!unfit) {
            unfit = true;
            backOff(Refusal.UNREACHABLE, now);
        }
    }

    void provedFit() {
        unfit = false;
        if (!outage) {
            endOutage();
        }
    }

    /** Clears {@link #unfit} after {@link #MEMORY} with no attempt. Returns true if a full server has gone untried as long. */
    boolean expire(long now) {
        if (unfit && now - lastTroubleAt >= MEMORY) {
            provedFit();
        }
        return refusal == Refusal.BUSY && now - retryAt >= MEMORY;
    }

    void endOutage() {
        outage = false;
        overdue = false;
        gotOne = false;
        refusal = null;
        if (!unfit) {
            failure = null;
            delay = 0;
        }
    }

    private void beginOutage(long now) {
        outageSince = outage ? outageSince : now;
        outage = true;
        lastTroubleAt = now;
    }

    private void backOff(Refusal kind, long now) {
        if (kind == Refusal.CREDENTIALS) {
            delay = doubled(delay, 5 * Limits.SECOND, 120 * Limits.SECOND);
        } else {
            delay = kind == Refusal.BUSY
                    ? doubled(delay, 200 * MILLIS, Limits.SECOND)
                    : doubled(delay, 50 * MILLIS, 800 * MILLIS);
        }
        retryAt = now + delay - ThreadLocalRandom.current().nextLong(delay / 4);
        lastTroubleAt = now;
    }

    static long doubled(long last, long first, long most) {
        return Math.min(most, Math.max(first, 2 * last));
    }
}
