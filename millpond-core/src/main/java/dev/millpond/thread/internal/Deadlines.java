package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.thread.TaskTimeoutException;
import dev.millpond.thread.internal.Job.Ending;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Ends jobs that pass their time limits, to within an urgent tick. The monitor only notices them: interrupting a
 * thread and settling a future both run user code, so helper threads do that. Thread-safe, and takes no lock.
 */
final class Deadlines {
    /** The most helpers that expire jobs at once; more than one only while callbacks on futures are slow. */
    private static final int MAX_HELPERS = 32;

    /** Jobs that expire together share one description of the pool, up to this many. Fewer in a tick is slow going. */
    private static final int BATCH = 100;

    /** It stays pending until its job has been expired, so that the next tick retries if a helper runs out of memory. */
    static final class Deadline implements Comparable<Deadline> {
        private final long at;
        private final long id;
        private final ManagedJob<?> job;

        /** Null for a limit in the queue. */
        private final @Nullable Object runningCode;

        private final AtomicBoolean takenByHelper = new AtomicBoolean();

        Deadline(long at, long id, ManagedJob<?> job, @Nullable Object runningCode) {
            this.at = at;
            this.id = id;
            this.job = job;
            this.runningCode = runningCode;
        }

        @Override
        public int compareTo(Deadline other) {
            return at != other.at ? Long.signum(at - other.at) : Long.compare(id, other.id);
        }
    }

    private final String pool;
    private final PoolClock clock;
    private final Executor helpers;
    private final Runnable requestTick;
    private final TaskCounters counters;
    private final Supplier<String> poolState;
    private final ConcurrentSkipListSet<Deadline> pending = new ConcurrentSkipListSet<>();
    private final AtomicLong sequence = new AtomicLong();
    private final AtomicInteger helperCount = new AtomicInteger();
    private final AtomicInteger expiredSinceTick = new AtomicInteger();

    /** The next tick comes no later than this. Each tick writes it before it looks at {@link #pending}. */
    private volatile long nextTick;

    private long sequenceAtLastTick;

    Deadlines(
            String pool,
            PoolClock clock,
            Executor helpers,
            Runnable requestTick,
            TaskCounters counters,
            Supplier<String> poolState) {
        this.pool = pool;
        this.clock = clock;
        this.helpers = helpers;
        this.requestTick = requestTick;
        this.counters = counters;
        this.poolState = poolState;
    }

    /** Starts the time in the queue of a job that has been accepted, and so may have left the queue already. */
    void enterQueue(ManagedJob<?> job) {
        job.queueDeadline = add(job.queueTimeout, job, null);
        if (!job.isWaiting()) {
            forget(job);
        }
    }

    /** Expires a job that is about to start too late, if the monitor has not got to it yet. */
    void expireIfLate(ManagedJob<?> job) {
        Deadline deadline = job.queueDeadline;
        if (deadline != null && clock.now() - deadline.at >= 0 && job.isWaiting()) {
            expire(deadline, poolState.get());
        }
    }

    /** Drops the limit in the queue of a job that no longer waits. */
    void forget(Job<?> job) {
        if (job instanceof ManagedJob<?> managed) {
            remove(managed.queueDeadline);
        }
    }

    @Nullable
    Deadline startRunning(ManagedJob<?> job, Object code) {
        return add(job.runTimeout, job, code);
    }

    void remove(@Nullable Deadline deadline) {
        if (deadline != null) {
            pending.remove(deadline);
        }
    }

    private @Nullable Deadline add(long timeout, ManagedJob<?> job, @Nullable Object runningCode) {
        if (timeout == 0) {
            return null;
        }
        Deadline deadline = new Deadline(clock.now() + timeout, sequence.incrementAndGet(), job, runningCode);
        pending.add(deadline);
        if (nextTick - deadline.at > Watched.URGENT_TICK) {
            requestTick.run();
        }
        return deadline;
    }

    /** Has what is due expired, and returns how soon to tick again. */
    long tick(long now) {
        nextTick = now + Watched.QUIET_TICK;
        Deadline first = firstUntaken();
        long delay = first == null ? Watched.QUIET_TICK : Math.min(Watched.QUIET_TICK, first.at - now);
        boolean slow = expiredSinceTick.getAndSet(0) < BATCH;
        if (delay <= 0 && helperCount.get() < (slow ? MAX_HELPERS : 1)) {
            helpers.execute(this::expireDue);
            helperCount.incrementAndGet();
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

    private @Nullable Deadline firstUntaken() {
        for (Deadline deadline : pending) {
            if (!deadline.takenByHelper.get()) {
                return deadline;
            }
        }
        return null;
    }

    private void expireDue() {
        try {
            String state = "";
            int count = 0;
            for (Deadline due; (due = firstUntaken()) != null && clock.now() - due.at >= 0; ) {
                if (due.takenByHelper.compareAndSet(false, true)) {
                    try {
                        state = count++ % BATCH == 0 ? poolState.get() : state;
                        expire(due, state);
                        pending.remove(due);
                        expiredSinceTick.incrementAndGet();
                    } finally {
                        due.takenByHelper.set(false);
                    }
                }
            }
        } finally {
            helperCount.decrementAndGet();
        }
    }

    private void expire(Deadline deadline, String state) {
        ManagedJob<?> job = deadline.job;
        boolean started = deadline.runningCode != null;
        Object before = started || job.isWaiting() ? timeOut(job, started, state) : null;
        if (before == null) {
            if (started) {
                // It may have been cancelled without an interrupt.
                job.interruptIfRunningOn();
            }
            job.finishEnding();
        } else if (job.given(deadline.runningCode != null ? deadline.runningCode : before) instanceof Future<?> given) {
            given.cancel(false);
        }
    }

    /** Returns what {@link Job#end} did. */
    private @Nullable Object timeOut(ManagedJob<?> job, boolean started, String state) {
        String what = started
                ? " ran past its runTimeout of " + PoolClock.describe(job.runTimeout) + ", and was interrupted"
                : " expired after its queueTimeout of " + PoolClock.describe(job.queueTimeout);
        TaskTimeoutException timeout = new TaskTimeoutException(
                "A task of thread pool " + pool + " (" + job.name + ")" + what + ": " + state, started);
        Ending ending = new Ending(timeout, Ending.Cause.TIMEOUT);
        try {
            Object before = job.end(ending, started);
            if (before != null) {
                counters.timedOut.incrementAndGet();
                counters.report(job.name, "a task timed out: " + job.name, timeout);
                job.settle(ending);
            }
            return before;
        } finally {
            ending.released = true;
        }
    }
}
