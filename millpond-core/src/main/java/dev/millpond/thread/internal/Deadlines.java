package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.thread.TaskTimeoutException;
import dev.millpond.thread.internal.Job.Ending;
import java.util.Objects;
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

    /** Jobs that expire together share a message, up to this many. If fewer expire in a tick, a helper is added. */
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

        boolean started() {
            return runningCode != null;
        }

        long timeout() {
            return started() ? job.runTimeout : job.queueTimeout;
        }

        boolean isLike(Deadline other) {
            return started() == other.started() && timeout() == other.timeout() && job.name.equals(other.job.name);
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
            expire(deadline, message(deadline, poolState.get()));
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

    /** A helper that has taken it removes it itself. */
    void remove(@Nullable Deadline deadline) {
        if (deadline != null && !deadline.takenByHelper.get()) {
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
            Deadline described = null;
            String state = "";
            String message = "";
            int count = 0;
            for (Deadline due : pending) {
                if (clock.now() - due.at < 0) {
                    break;
                }
                if (due.takenByHelper.compareAndSet(false, true)) {
                    try {
                        if (count++ % BATCH == 0) {
                            state = poolState.get();
                            described = null;
                        }
                        if (described == null || !described.isLike(due)) {
                            message = message(due, state);
                            described = due;
                        }
                        expire(due, message);
                        pending.remove(due);
                    } catch (Throwable failure) {
                        due.takenByHelper.set(false);
                        throw failure;
                    }
                    expiredSinceTick.incrementAndGet();
                }
            }
        } finally {
            helperCount.decrementAndGet();
        }
    }

    private String message(Deadline deadline, String state) {
        String limit = PoolClock.describe(deadline.timeout());
        String what = deadline.started()
                ? " ran past its runTimeout of " + limit + ", and was interrupted"
                : " expired after its queueTimeout of " + limit;
        return "A task of thread pool " + pool + " (" + deadline.job.name + ")" + what + ": " + state;
    }

    private void expire(Deadline deadline, String message) {
        ManagedJob<?> job = deadline.job;
        TaskTimeoutException timeout = new TaskTimeoutException(message, deadline.started());
        Ending ending = new Ending(timeout, Ending.Cause.TIMEOUT);
        try {
            Object before = deadline.started() || !job.isDone() ? job.end(ending, deadline.started()) : null;
            if (before != null) {
                counters.timedOut.incrementAndGet();
                counters.report(job.name, "a task timed out: ", timeout);
                job.settle(ending);
                if (job.given(Objects.requireNonNullElse(deadline.runningCode, before)) instanceof Future<?> given) {
                    given.cancel(false);
                }
            } else if (deadline.started()) {
                // It may have been cancelled without an interrupt.
                job.interruptIfStillRunning();
            }
        } finally {
            ending.released = true;
        }
        job.finishEnding();
    }
}
