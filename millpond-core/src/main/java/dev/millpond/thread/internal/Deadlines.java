package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.thread.TaskTimeoutException;
import java.util.Iterator;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Ends jobs that pass their time limits, to within an urgent tick. The monitor only notices them: interrupting a
 * thread and settling a future both run user code, so helper threads do that.
 */
final class Deadlines {
    /** The most helpers that expire jobs at once; more than one only while callbacks on futures are slow. */
    private static final int MAX_HELPERS = 32;

    private final Parts pool;
    private final ConcurrentSkipListSet<Deadline> pending = new ConcurrentSkipListSet<>();
    private final AtomicLong sequence = new AtomicLong();
    private final AtomicInteger helpers = new AtomicInteger();

    /** The next tick comes no later than this. Each tick writes it before it looks at {@link #pending}. */
    private volatile long nextTick;

    private long sequenceAtLastTick;

    record Run(Runner runner, Object code) {}

    /** {@code run} is null for a limit in the queue. */
    record Deadline(
            long at, long id, ManagedJob<?> job, @Nullable Run run) implements Comparable<Deadline> {
        @Override
        public int compareTo(Deadline other) {
            return at != other.at ? Long.signum(at - other.at) : Long.compare(id, other.id);
        }
    }

    Deadlines(Parts pool) {
        this.pool = pool;
    }

    /** Starts the time in the queue of a job that has been accepted, and so may have left the queue already. */
    void enterQueue(ManagedJob<?> job) {
        Deadline deadline = add(job.queueTimeout, job, null);
        job.queueDeadline = deadline;
        if (!job.isWaiting()) {
            remove(deadline);
        }
    }

    /** Expires a job that is about to start too late, if the monitor has not got to it yet. */
    void expireIfLate(ManagedJob<?> job) {
        Deadline deadline = job.queueDeadline;
        if (deadline != null && pool.clock.nanoTime() - deadline.at >= 0) {
            expire(deadline);
        }
    }

    /** Drops the limit in the queue of a job that no longer waits. */
    void forget(Job<?> job) {
        if (job instanceof ManagedJob<?> managed) {
            remove(managed.queueDeadline);
        }
    }

    @Nullable
    Deadline startRunning(ManagedJob<?> job, Runner runner, Object code) {
        return add(job.runTimeout, job, new Run(runner, code));
    }

    void remove(@Nullable Deadline deadline) {
        if (deadline != null) {
            pending.remove(deadline);
        }
    }

    private @Nullable Deadline add(long timeout, ManagedJob<?> job, @Nullable Run run) {
        if (timeout == 0) {
            return null;
        }
        Deadline deadline = new Deadline(pool.clock.nanoTime() + timeout, sequence.incrementAndGet(), job, run);
        pending.add(deadline);
        if (nextTick - deadline.at > Watched.URGENT_TICK) {
            pool.watch.wake();
        }
        return deadline;
    }

    /** Has what is due expired, and returns how soon to tick again. */
    long tick(long now) {
        nextTick = now + Watched.QUIET_TICK;
        Deadline first = first();
        long delay = first == null ? Watched.QUIET_TICK : Math.min(Watched.QUIET_TICK, first.at - now);
        if (delay <= 0 && helpers.get() < MAX_HELPERS) {
            helpers.incrementAndGet();
            pool.helpers.execute(this::expireDue);
        }
        // While limits keep coming, frequent ticks are cheaper than a wake-up for each.
        long added = sequence.get();
        if (delay < Watched.URGENT_TICK || added != sequenceAtLastTick) {
            delay = Watched.URGENT_TICK;
        }
        sequenceAtLastTick = added;
        nextTick = now + delay;
        return delay;
    }

    private @Nullable Deadline first() {
        Iterator<Deadline> soonestFirst = pending.iterator();
        return soonestFirst.hasNext() ? soonestFirst.next() : null;
    }

    private void expireDue() {
        try {
            for (Deadline due; (due = first()) != null && pool.clock.nanoTime() - due.at >= 0; ) {
                if (pending.remove(due)) {
                    expire(due);
                }
            }
        } finally {
            helpers.decrementAndGet();
        }
    }

    private void expire(Deadline deadline) {
        ManagedJob<?> job = deadline.job;
        Run run = deadline.run;
        boolean started = run != null;
        if (!started && job.isDone()) {
            return;
        }
        String what = started
                ? " ran past its runTimeout of " + PoolClock.describe(job.runTimeout) + ", and was interrupted"
                : " expired after its queueTimeout of " + PoolClock.describe(job.queueTimeout);
        TaskTimeoutException timeout = new TaskTimeoutException(
                "A task of thread pool " + pool.name + " (" + job.name + ")" + what + ": " + Reports.state(pool),
                started);
        Object code = run == null ? job.withdraw() : run.runner.stopOverrun(job) ? run.code : null;
        if (code == null) {
            return;
        }
        try {
            if (job.claimCount()) {
                pool.ledger.taskTimedOut(job.name, timeout);
            }
        } finally {
            job.fail(timeout);
        }
        if (job.given(code) instanceof Future<?> future) {
            future.cancel(false);
        }
    }
}
