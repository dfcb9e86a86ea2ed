package dev.millpond.thread.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.thread.internal.Timer.State;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool's timers, from scheduling to their last run. One that falls due goes into the queue whether or not the pool is
 * full, and so the queue stays open after a shutdown until none waits. Thread-safe.
 *
 * <p>No user code runs under this object's monitor, and the engine is not entered from it. In each step the calls that
 * could run out of stack or heap come before the fields that it writes.
 */
final class Timers {
    /** 73 years. Longer times are cut to it, so that no sum overflows. */
    static final long LONGEST = 1L << 61;

    /** The most timers that are handed over before workers are called and other threads get the monitor. */
    private static final int BATCH = 256;

    private final PoolClock clock;
    private final long origin;
    private final Engine engine;
    private final TaskQueue queue;
    private final Places places;
    private final Jobs jobs;
    private final TaskCounters counters;
    private final Runnable requestTick;
    final Alarm alarm;

    @GuardedBy("this")
    private final Timetable<Timer<?>> waiting = new Timetable<>();

    /** Timers that are waiting, due or running. */
    @GuardedBy("this")
    private int count;

    @GuardedBy("this")
    private int running;

    @GuardedBy("this")
    private long sequence;

    /** The periodic timers, in any state. An error may leave one here that is decided. */
    @GuardedBy("this")
    private final Set<Timer<?>> periodic = new LinkedHashSet<>();

    /** The alarm looks again no later than this. */
    @GuardedBy("this")
    private long nextLook = Timetable.NEVER;

    /** Set once a shutdown has cancelled the periodic timers. */
    private volatile boolean periodicEnded;

    Timers(
            String pool,
            Engine engine,
            TaskQueue queue,
            TaskServices services,
            Jobs jobs,
            BooleanSupplier workersAreDaemons,
            Runnable requestTick) {
        this.clock = services.clock();
        this.origin = clock.now();
        this.engine = engine;
        this.queue = queue;
        this.places = services.places();
        this.jobs = jobs;
        this.counters = services.counters();
        this.requestTick = requestTick;
        this.alarm = new Alarm(this, pool, workersAreDaemons, clock, requestTick);
    }

    long now() {
        return clock.now() - origin;
    }

    /** Returns false if the pool is shut down or has all the timers that it may. */
    boolean add(Timer<?> timer, long delay) {
        long now = now();
        timer.due = now + Math.max(0, Math.min(delay, LONGEST));
        synchronized (this) {
            if (engine.isShutdown() || count >= engine.limits().timers()) {
                return false;
            }
            timer.sequence = ++sequence;
            if (delay > 0) {
                enter(timer, now);
            } else {
                // It keeps its order with a task that is submitted next.
                enqueue(timer);
            }
            count++;
            if (timer.plan.isPeriodic()) {
                periodic.add(timer);
            }
        }
        if (delay > 0) {
            // On this thread, which may be the last that keeps the JVM alive.
            alarm.start();
        } else {
            engine.taskWaits();
        }
        return true;
    }

    @GuardedBy("this")
    private void enter(Timer<?> timer, long now) {
        if (timer.due < nextLook) {
            alarm.ring();
            nextLook = timer.due;
        }
        waiting.add(timer, now);
    }

    /** Moves the timers that are due to the queue. */
    void handOverDue() {
        for (int handed = BATCH; handed == BATCH; ) {
            handed = 0;
            long now = now();
            synchronized (this) {
                for (Timer<?> timer; handed < BATCH && (timer = waiting.firstDue(now)) != null; handed++) {
                    enqueue(timer);
                    waiting.removeFirst();
                    noteIfLast();
                }
            }
            if (handed > 0) {
                engine.taskWaits();
            }
        }
    }

    /** Sets the state first, since a worker may take the timer at once and reads that without this monitor. */
    @GuardedBy("this")
    private void enqueue(Timer<?> timer) {
        timer.state = State.DUE;
        try {
            queue.offerBelow(timer, Long.MAX_VALUE);
        } catch (VirtualMachineError fullStackOrHeap) {
            timer.state = State.WAITING;
            throw fullStackOrHeap;
        }
    }

    /** Returns the nanoseconds until the alarm must look again. A timer that is added for before then rings it. */
    synchronized long planSleep() {
        nextLook = waiting.nextLook(now());
        // Never for long, since the thread must end after the last timer is cancelled, and nothing rings it then.
        return Math.max(0, Math.min(nextLook - now(), Watched.QUIET_TICK));
    }

    synchronized boolean hasWaiting() {
        return waiting.size() > 0;
    }

    /** If a pool that is shut down has no waiting timer left, has a tick close the queue, which was kept open for them. */
    @GuardedBy("this")
    private void noteIfLast() {
        if (engine.isShutdown() && waiting.size() == 0) {
            requestTick.run();
        }
    }

    /** Returns the item for a run of a timer that was taken from the queue, or null if it is cancelled. */
    synchronized <T extends @Nullable Object> @Nullable Object startRun(Timer<T> timer) {
        if (timer.state != State.DUE) {
            return null;
        }
        ManagedJob<T> run = jobs.jobOf(timer.code(), timer.plan.options(), 0);
        Object item = new Timing.Sample(run, origin + timer.due, 1);
        run.place = places;
        timer.run = run;
        if (timer.plan.isPeriodic()) {
            timer.started = now();
            timer.state = State.RUNNING;
            running++;
        } else {
            decide(timer, State.LAST_RUN);
        }
        return item;
    }

    /** Takes back a periodic timer whose run has returned. */
    void runEnded(Timer<?> timer) {
        ManagedJob<?> run;
        Future<?> future;
        boolean failed;
        synchronized (this) {
            run = timer.run;
            if (timer.state != State.RUNNING || run == null) {
                return;
            }
            failed = run.isCompletedExceptionally() && !timer.plan.options().continuesAfterFailure();
            if (!failed && !engine.isShutdown()) {
                long now = now();
                timer.due = timer.plan.nextDue(timer.due, timer.started, now);
                enter(timer, now);
                timer.run = null;
                timer.state = State.WAITING;
                running--;
                return;
            }
            future = timer.taskAsFuture();
            decide(timer, failed ? State.LAST_RUN : State.CANCELLED);
        }
        if (failed && !engine.isShutdown()) {
            counters.periodicTaskStopped(
                    run.name, run.handle((result, failure) -> failure).join());
        }
        if (future != null) {
            cancelTask(future);
        }
    }

    /** Nothing else could settle a task that is itself a future and will not run again. This runs its callbacks. */
    private void cancelTask(Future<?> task) {
        try {
            task.cancel(false);
        } catch (RuntimeException callback) {
            counters.report(Job.nameOf(task), "cancelling a scheduled task failed: ", callback);
        }
    }

    boolean cancel(Timer<?> timer, boolean interrupt) {
        Job<?> run;
        boolean wasUndecided;
        synchronized (this) {
            run = timer.run;
            wasUndecided = !timer.isDecided();
            if (wasUndecided) {
                cancelUndecided(timer);
            }
        }
        // Without an interrupt, a periodic task's last run goes on to an outcome of its own.
        boolean stopsRun = run != null && (interrupt || !wasUndecided) && run.cancel(interrupt);
        return wasUndecided || stopsRun;
    }

    @GuardedBy("this")
    private void cancelUndecided(Timer<?> timer) {
        State before = timer.state;
        decide(timer, State.CANCELLED);
        if (before == State.DUE) {
            places.announceRoom();
        } else if (before == State.WAITING) {
            noteIfLast();
        }
    }

    /** Takes a timer out of wherever it is, and gives it one of the two final states. */
    @GuardedBy("this")
    private void decide(Timer<?> timer, State state) {
        if (timer.state == State.WAITING) {
            waiting.remove(timer);
        } else if (timer.state == State.RUNNING) {
            running--;
        } else if (state == State.CANCELLED) {
            places.freeCancelled();
        }
        if (state == State.CANCELLED) {
            timer.run = null;
        }
        timer.task = null;
        timer.state = state;
        count--;
        if (timer.plan.isPeriodic()) {
            periodic.remove(timer);
        }
        if (timer.decided != null) {
            timer.decided.countDown();
        }
    }

    /** Cancels the periodic timers of a pool that refuses tasks. */
    void shutDown() {
        cancelPeriodicAndDueAfter(Timetable.NEVER);
        periodicEnded = true;
    }

    boolean isShutDown() {
        return periodicEnded;
    }

    /** Cancels every timer but the delayed ones that are due, and returns how many delayed ones it cancelled. */
    int cancelAll() {
        return cancelPeriodicAndDueAfter(now());
    }

    private int cancelPeriodicAndDueAfter(long time) {
        List<Future<?>> futures = new ArrayList<>();
        int delayed = 0;
        synchronized (this) {
            // Even for the periodic ones alone, since an error in add may have kept one out of their set.
            List<Timer<?>> timers = waiting.toList();
            timers.addAll(periodic);
            for (Timer<?> timer : timers) {
                if (!timer.isDecided() && (timer.due > time || timer.plan.isPeriodic())) {
                    delayed += timer.plan.isPeriodic() ? 0 : 1;
                    Future<?> future = timer.taskAsFuture();
                    if (future != null) {
                        futures.add(future);
                    }
                    cancelUndecided(timer);
                }
            }
        }
        futures.forEach(this::cancelTask);
        return delayed;
    }

    /** Cancels the waiting timers, and returns a Runnable that does the work of each. */
    synchronized List<Runnable> handBackWaiting() {
        List<Timer<?>> timers = waiting.toList();
        Timetable.sort(timers);
        List<Runnable> work = new ArrayList<>(timers.size());
        for (Timer<?> timer : timers) {
            work.add(Objects.requireNonNull(handBack(timer)));
        }
        return work;
    }

    /** Cancels a timer that no worker holds, and returns a Runnable that does its work; null if it was cancelled before. */
    synchronized @Nullable Runnable handBack(Timer<?> timer) {
        if (timer.isDecided()) {
            return null;
        }
        Runnable work = timer.code().handBack();
        cancelUndecided(timer);
        return work;
    }

    synchronized CountDownLatch latchOf(Timer<?> timer) {
        if (timer.decided == null) {
            timer.decided = new CountDownLatch(timer.isDecided() ? 0 : 1);
        }
        return timer.decided;
    }

    synchronized long dueOf(Timer<?> timer) {
        return timer.due;
    }

    synchronized int count() {
        return count;
    }

    /** Tells whether a timer is about to be handed over, or a periodic one has yet to come back from its run. */
    synchronized boolean isBusy() {
        return running > 0 || (waiting.size() > 0 && nextLook <= now());
    }
}
