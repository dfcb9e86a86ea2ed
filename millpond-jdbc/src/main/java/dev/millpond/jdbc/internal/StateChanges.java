package dev.millpond.jdbc.internal;

import dev.millpond.jdbc.SessionState;
import dev.millpond.jdbc.internal.session.Session;
import dev.millpond.jdbc.internal.session.Tenancy;
import dev.millpond.jdbc.internal.session.Tenancy.Fate;
import dev.millpond.jdbc.internal.session.Tenancy.Setback;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.monitor.internal.PoolThreads;
import dev.millpond.pool.internal.slot.Slot;
import java.sql.SQLTimeoutException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Gives a connection that has just been lent its borrower's state, within a time limit: on the borrower's thread where the
 * driver keeps a limit, and otherwise on a pool thread that the borrower can give up on.
 */
final class StateChanges {
    /** In an overload borrowers are served at their deadlines. Without this much more, all would time out with the work half done. */
    private static final long LEAST_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A driver that gives up closes its connection, which so short a wait is no reason for. */
    private static final long LEAST_DRIVERS_LIMIT_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final PoolClock clock;
    private final PoolThreads threads;

    StateChanges(PoolSpec pool) {
        this.clock = PoolClock.of(pool.clock());
        this.threads = new PoolThreads(pool.name() + "-state", pool.helperFactory());
    }

    /** Returns null if the connection has the state. Otherwise, and if it throws, the lease has ended. */
    @Nullable
    Setback apply(Slot<Session> slot, SessionState state, long limitNanos) throws InterruptedException {
        long stamp = slot.stamp();
        Tenancy tenancy = slot.resource().tenancy();
        boolean here = slot.resource().isEmbeddedInMemory();
        int limitMillis = 0;
        if (tenancy.canApplyWithinALimit()
                && clock.isReal()
                && limitNanos >= LEAST_DRIVERS_LIMIT_NANOS
                && !Thread.currentThread().isInterrupted()) {
            here = true;
            limitMillis = (int) Math.min(Integer.MAX_VALUE - 1, TimeUnit.NANOSECONDS.toMillis(limitNanos)) + 1;
        }
        if (!here) {
            return applyOnPoolThread(slot, stamp, state, Math.max(limitNanos, LEAST_WAIT_NANOS));
        }
        try {
            return settle(slot, stamp, tenancy.apply(state, limitMillis));
        } catch (InterruptedException interrupted) {
            if (slot.beginReturn(stamp)) {
                slot.finishAborted("its borrower was interrupted");
            }
            throw interrupted;
        }
    }

    private @Nullable Setback applyOnPoolThread(Slot<Session> slot, long stamp, SessionState state, long limitNanos)
            throws InterruptedException {
        Tenancy tenancy = slot.resource().tenancy();
        FutureTask<@Nullable Setback> change = new FutureTask<>(() -> tenancy.apply(state, 0));
        threads.execute(change);
        // A thread that comes interrupted is served, as it is when a connection needs a check.
        boolean interrupted = Thread.interrupted();
        try {
            long start = clock.now();
            for (long left = limitNanos; left > 0; left = limitNanos - (clock.now() - start)) {
                try {
                    return settle(slot, stamp, change.get(clock.sleepFor(left), TimeUnit.NANOSECONDS));
                } catch (TimeoutException notYet) {
                    // The pool's clock says when the time is up.
                }
            }
            abandon(slot, stamp, change);
            String why = "The server did not answer within " + PoolClock.describe(limitNanos);
            return new Setback(new SQLTimeoutException(why), false, Fate.LOST);
        } catch (ExecutionException failure) {
            return settle(slot, stamp, new Setback(slot.resource().scrub(failure), false, Fate.LOST));
        } catch (InterruptedException meanwhile) {
            abandon(slot, stamp, change);
            throw meanwhile;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Leaves the change to end as a reset would: the connection is lent again if it does, and aborted if it hangs. */
    private static void abandon(Slot<Session> slot, long stamp, Future<@Nullable Setback> change) {
        slot.label = null;
        if (slot.beginReturn(stamp)) {
            slot.finishLater(ignored -> {
                Setback setback = change.get();
                if (setback != null && setback.fate() != Fate.FIT) {
                    throw setback.error();
                }
            });
        }
    }

    private static @Nullable Setback settle(Slot<Session> slot, long stamp, @Nullable Setback setback) {
        if (setback == null || !slot.beginReturn(stamp)) {
            return setback;
        }
        if (setback.fate() != Fate.LOST) {
            if (setback.fate() == Fate.UNFIT) {
                slot.retire("it could not be given a session state");
            }
            slot.finish();
        } else if (Thread.currentThread().isInterrupted()) {
            slot.finishAborted("its borrower was interrupted"); // That closes a virtual thread's socket.
        } else {
            slot.finishBroken(setback.error());
        }
        return setback;
    }

    /** Ends the threads. The engine has closed, and so has aborted any connection that one could be waiting for. */
    void close() {
        var unused = threads.close(LEAST_WAIT_NANOS);
    }
}
