package dev.millpond.thread.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.millpond.thread.TaskOptions;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A scheduled task and its future. Each run is a {@link Job}. {@link Timers} makes every change, under its monitor. */
final class Timer<T extends @Nullable Object> extends Timetable.Entry implements ScheduledFuture<T> {
    /** A waiter looks again this often, in case a full stack kept whoever ended the timer from waking it. */
    private static final long RECHECK_NANOS = 1_000_000_000;

    /**
     * A delayed task goes from WAITING to DUE to LAST_RUN. A periodic one goes round WAITING, DUE and RUNNING, and from
     * there to LAST_RUN if the run failed. Any of those three can go to CANCELLED.
     */
    enum State {
        /** In the timetable. */
        WAITING,
        /** In the queue, where it holds a place. */
        DUE,
        RUNNING,
        /** The future is now that of {@link #run}. */
        LAST_RUN,
        CANCELLED
    }

    /** When a task runs again. {@code period} is in nanoseconds, and 0 for a task that runs once. */
    record Plan(TaskOptions options, long period, boolean fixedRate) {
        static final Plan ONCE = new Plan(TaskOptions.defaults(), 0, false);

        boolean isPeriodic() {
            return period > 0;
        }

        long nextDue(long due, long started, long ended) {
            if (!fixedRate) {
                return ended + period;
            }
            return due + (options.skipsMissedRuns() ? (started - due) / period + 1 : 1) * period;
        }
    }

    private final Timers owner;
    final Plan plan;
    volatile State state = State.WAITING;

    /**
     * A {@link TaskCode} or, since most timers never run, just the Runnable from which one can be made later. Null once the
     * timer is decided.
     */
    @Nullable
    Object task;

    /** Set in RUNNING and LAST_RUN. */
    @Nullable
    ManagedJob<T> run;

    long started;

    /** Made for the first waiter, and opened by LAST_RUN or CANCELLED. */
    @Nullable
    CountDownLatch decided;

    Timer(Timers owner, Plan plan, Object task) {
        this.owner = owner;
        this.plan = plan;
        this.task = task;
    }

    @SuppressWarnings("unchecked") // The timer's type is its task's.
    TaskCode<T> code() {
        Object kept = Objects.requireNonNull(task);
        return (TaskCode<T>) (kept instanceof Runnable given ? Jobs.codeOf(given, null, null) : kept);
    }

    /** Returns the task if that is itself a future, as when another scheduler wraps this one. */
    @Nullable
    Future<?> taskAsFuture() {
        Object given = task instanceof TaskCode<?> code ? code.given() : task;
        return given instanceof Future<?> future ? future : null;
    }

    /** Tells whether no further run can start. */
    boolean isDecided() {
        State now = state;
        return now == State.LAST_RUN || now == State.CANCELLED;
    }

    @Override
    boolean advance() {
        if (state == State.RUNNING) {
            owner.runEnded(this);
            return false;
        }
        return state == State.DUE;
    }

    @Override
    @Nullable
    Object take() {
        return owner.startRun(this);
    }

    @Override
    boolean isDead() {
        return state == State.CANCELLED;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return owner.cancel(this, mayInterruptIfRunning);
    }

    @Override
    public boolean isCancelled() {
        State now = state;
        return now == State.CANCELLED || (now == State.LAST_RUN && lastRun().isCancelled());
    }

    @Override
    public boolean isDone() {
        State now = state;
        return now == State.CANCELLED || (now == State.LAST_RUN && lastRun().isDone());
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        while (!isDecided()) {
            var unused = owner.latchOf(this).await(RECHECK_NANOS, NANOSECONDS);
        }
        return lastRun().get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        long left = Math.max(0, unit.toNanos(timeout));
        for (long deadline = System.nanoTime() + left; !isDecided(); left = deadline - System.nanoTime()) {
            if (left <= 0) {
                throw new TimeoutException();
            }
            var unused = owner.latchOf(this).await(Math.min(left, RECHECK_NANOS), NANOSECONDS);
        }
        return lastRun().get(left, NANOSECONDS);
    }

    /** Returns the run of a timer that is decided, or throws if it has none. */
    private Job<T> lastRun() {
        if (state == State.CANCELLED) {
            throw new CancellationException();
        }
        return Objects.requireNonNull(run);
    }

    @Override
    public long getDelay(TimeUnit unit) {
        return unit.convert(owner.dueOf(this) - owner.now(), NANOSECONDS);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // The same pool.
    public int compareTo(Delayed other) {
        if (other instanceof Timer<?> timer && timer.owner == owner) {
            int byTime = Long.compare(owner.dueOf(this), owner.dueOf(timer));
            return byTime != 0 ? byTime : Long.compare(sequence, timer.sequence);
        }
        return Long.compare(getDelay(NANOSECONDS), other.getDelay(NANOSECONDS));
    }
}
