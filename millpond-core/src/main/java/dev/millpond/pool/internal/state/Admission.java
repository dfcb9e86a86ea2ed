package dev.millpond.pool.internal.state;

import dev.millpond.monitor.Health;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.internal.slot.Gate;
import dev.millpond.pool.internal.slot.Shedding;
import dev.millpond.pool.internal.slot.Shortage;
import dev.millpond.pool.internal.slot.Waiter;
import dev.millpond.pool.internal.slot.Waiter.Patience;
import dev.millpond.pool.internal.slot.Waiter.Verdict;
import dev.millpond.pool.internal.slot.Waiters;
import org.jspecify.annotations.Nullable;

/** Which of a partition's borrowers may wait, and which are turned away. It changes the queue, and only reads the rest. */
final class Admission<T> {
    final Shedding<T> shedding;
    private final Waiters<T> waiters;
    private final Status<T> status;
    private final Counts counts;

    /** The borrower that has joined since the last settling. It is judged once checks have had their chance to serve it. */
    private @Nullable Waiter<T> newcomer;

    Admission(Waiters<T> waiters, Shedding<T> shedding, Status<T> status, Counts counts) {
        this.waiters = waiters;
        this.shedding = shedding;
        this.status = status;
        this.counts = counts;
    }

    /** Queues a borrower behind one that nothing serves yet, if that is all there is to do. Tells whether it did. */
    boolean joinStampede(Waiter<T> waiter, long now) {
        boolean routine =
                isStampede() && status.unserved() < status.limits.maxWaiters() && waiter.patience == Patience.FULL;
        if (routine) {
            waiters.add(waiter, now);
            if (mayJoinWithoutLock()) {
                waiters.openArrivals(waiter.timeoutNanos);
            }
        }
        return routine;
    }

    private boolean isStampede() {
        return status.unserved() > status.creating()
                && !status.limits.rotating()
                && !status.isOutage()
                && !waiters.lanes.areCounted();
    }

    /** Such borrowers cannot be refused, and ticks keep their deadlines; a key's ticks may come too late for that. */
    private boolean mayJoinWithoutLock() {
        return isStampede() && status.limits.maxWaiters() == Integer.MAX_VALUE && !status.isKey();
    }

    void join(Waiter<T> waiter, long now) {
        waiters.add(waiter, now);
        newcomer = waiter;
    }

    /** Takes out a waiter that gives up, unless it has its answer. */
    void leave(Waiter<T> waiter, boolean timedOut, long now) {
        if (waiter.isAnswered()) {
            return;
        }
        waiters.remove(waiter);
        Shortage shortage = timedOut ? status.shortage(waiter) : null;
        // Those whose time is up too go with it, so that a crowd need not take the lock one by one.
        for (Waiter<T> late = timedOut ? waiter : null; late != null; late = waiters.firstTimedOut(waiter, now)) {
            timeOut(late, shortage);
        }
    }

    /** Times out the waiters that have no timer of their own. */
    void tick(long now) {
        Shortage shortage = null;
        for (Waiter<T> late : waiters.unwokenTimedOut(now)) {
            if (shortage == null || !shortage.concerns(late.request.workload())) {
                shortage = status.shortage(late);
            }
            timeOut(late, shortage);
        }
    }

    private void timeOut(Waiter<T> waiter, @Nullable Shortage shortage) {
        counts.timeouts++;
        waiters.turnAway(waiter, Verdict.TIMED_OUT, shortage);
    }

    /** Hands idle slots to waiters, as {@link Waiters#serve} does, and sheds those that an overload has kept too long. */
    void serve(boolean atOnce, long now) {
        if (!mayJoinWithoutLock()) {
            waiters.closeArrivals();
        }
        if (status.isLending()) {
            counts.waitNanos += waiters.serve(status.limits.rotating(), atOnce || waiters.areChosen(), now);
            for (Waiter<T> late; (late = shedding.next(now)) != null; ) {
                refuse(late, Verdict.SHED);
            }
        }
    }

    /** Lets a newcomer that no check will serve wait, or turns it away. Returns it if more resources would have served it. */
    @Nullable
    Waiter<T> judgeNewcomer(long now) {
        Waiter<T> waiter = newcomer;
        newcomer = null;
        if (waiter == null || waiter.isAnswered() || awaitsCheck(waiter)) {
            return null;
        }
        boolean isDemand = waiters.lanes.isDemand(waiter);
        if (waiter.patience == Patience.CHECK_ONLY || waiters.lanes.shutsOut(waiter)) {
            refuse(waiter, Verdict.NO_ROOM);
        } else if (status.unservedWith(waiter) > status.limits.maxWaiters() && !waiter.keepsPlace) {
            refuse(waiter, Verdict.TOO_MANY);
        } else if (waiter.patience == Patience.UNTIL_FAILURE
                ? status.holdsLogins(now)
                : status.needsProbe() && failsFast() && status.health() == Health.DOWN) {
            refuse(waiter, Verdict.FAILING_FAST);
        }
        return isDemand ? waiter : null;
    }

    private boolean awaitsCheck(Waiter<T> waiter) {
        return status.unservedWith(waiter) <= 0 && !status.is(Gate.SUSPENDED) && !waiters.lanes.holdsBack(waiter);
    }

    private boolean failsFast() {
        return status.limits.settings().get(PoolSettings.FAIL_FAST);
    }

    /** If nothing works, turns away those that do not wait out an outage, now that a creation has failed or hangs. */
    void refuseImpatient(boolean creationFailed) {
        if (waiters.size() > 0 && status.health() == Health.DOWN) {
            boolean failsFast = failsFast();
            for (Waiter<T> waiter : waiters.all()) {
                if (failsFast
                        || waiter.patience == Patience.CHECK_ONLY
                        || (creationFailed && waiter.patience == Patience.UNTIL_FAILURE)) {
                    refuse(waiter, Verdict.FAILING_FAST);
                }
            }
        }
    }

    /** A borrower that waits only for a check counts as a miss, whatever the verdict. */
    private void refuse(Waiter<T> waiter, Verdict verdict) {
        if (waiter.patience == Patience.CHECK_ONLY) {
            waiters.turnAway(waiter, Verdict.MISSED, null);
            return;
        }
        counts.refused++;
        counts.shed += verdict == Verdict.SHED ? 1 : 0;
        waiters.turnAway(waiter, verdict, status.shortage(waiter));
    }
}
