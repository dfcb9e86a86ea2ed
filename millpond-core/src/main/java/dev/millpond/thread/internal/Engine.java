package dev.millpond.thread.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.config.Settings;
import dev.millpond.config.SettingsException;
import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.internal.Chain;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.thread.ThreadPoolSettings;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Decides which workers run, and is the only class that takes the pool's lock. {@link Workers}, {@link Growth},
 * {@link StartBackoff} and {@link Removals} hold its state, and know neither it nor each other. Every entry records what
 * happened, calls {@link #settle()}, unlocks, and calls {@link #runDeferred}. No user code runs under the lock, and
 * while workers are awake, tasks pass through the {@link TaskQueue} without it.
 *
 * <p>A full stack or heap can stop any thread at any call. So each step either only writes fields, or leaves a state
 * that {@link #repair()} recognises and finishes on the next tick.
 */
final class Engine {
    /** What the engine needs done outside its lock. */
    interface Listener {
        /** Starts a thread for one {@link #takeOrder()}. */
        void startWorker();

        /** Gives a virtual worker its thread, where another worker would be unparked. */
        void startVirtual(Worker worker);

        /** Ends a pool that has no task and no worker left. Called on a helper. */
        void terminate();
    }

    /** A review starts at most this many virtual threads, so as not to hold up the monitor. Those start the rest. */
    private static final int MOST_VIRTUAL_WAKES = 1000;

    /** Virtual threads start in batches of up to this many. One at a time, their carriers would keep falling asleep. */
    private static final int VIRTUAL_BATCH = 32 * PoolRuntime.CORES;

    private final Object lock;
    private final boolean virtual;
    private final PoolRuntime runtime;
    private final TaskQueue queue;
    private final Places places;
    private final Signals signals;
    private final Listener listener;

    @GuardedBy("lock")
    private final Workers workers;

    @GuardedBy("lock")
    private final Growth growth;

    @GuardedBy("lock")
    private final StartBackoff backoff = new StartBackoff();

    @GuardedBy("lock")
    private final Removals removals;

    /** Threads that run a task that overflowed, or cancel the timers in {@code close}. Termination waits for them. */
    @GuardedBy("lock")
    private final Chain<TaskThread> callers = new Chain<>();

    /** Set by the rarer entries, so that waking or resting one worker does not pay for {@link #review}. */
    @GuardedBy("lock")
    private boolean reviewDue;

    @GuardedBy("lock")
    private boolean terminating;

    /** The last count of the tasks that workers have ended. It is kept because counting visits every worker. */
    @GuardedBy("lock")
    private long endedSeen;

    // Written under the lock, except for closing.
    private volatile Limits limits;

    /** Whether tasks are refused. The queue closes after this is set, once no timer waits. */
    private volatile boolean closing;

    /** Whether more workers must be unparked than the one that {@link #settle()} returned. */
    private volatile boolean moreToUnpark;

    /** Whether a thread must be started. Each new thread helps to start the rest. */
    private volatile boolean startDue;

    Engine(
            Object lock,
            PoolSpec spec,
            PoolRuntime runtime,
            TaskQueue queue,
            Signals signals,
            Places places,
            Listener listener) {
        this.lock = lock;
        this.runtime = runtime;
        this.queue = queue;
        this.signals = signals;
        this.places = places;
        this.removals = new Removals(queue);
        this.listener = listener;
        this.limits = Limits.of(spec.settings());
        this.virtual = limits.virtual();
        this.workers = new Workers(signals, virtual);
        this.growth = new Growth(runtime, spec.policy(), limits, this::requestReview);
    }

    Limits limits() {
        return limits;
    }

    boolean isShutdown() {
        return closing;
    }

    /** Tells whether there will never be another task for a worker. */
    boolean isOver() {
        return closing && (signals.stopping || queue.isDrained());
    }

    /** Sees that a worker comes for a task that is in the queue. */
    void taskWaits() {
        if (!signals.canHelp) {
            signals.noteWait();
        } else if (signals.searchers() == 0) {
            Worker woken;
            synchronized (lock) {
                woken = settle();
            }
            runDeferred(woken);
        }
    }

    /** Has the size and the limit worked out anew, as when the queue overflows or a policy answers. */
    void requestReview() {
        Worker woken;
        synchronized (lock) {
            reviewDue = true;
            woken = settle();
        }
        runDeferred(woken);
    }

    /**
     * Returns the {@linkplain Places#position() position} from which the pool is full. While an old count of the ended
     * tasks shows room at {@code position}, they are not counted again, and the answer may be too low.
     */
    long fullAt(long position) {
        synchronized (lock) {
            long room = (long) limits.capacity() + limits.max();
            long freed = places.freed();
            if (position >= endedSeen + freed + room) {
                endedSeen = workers.ended();
            }
            removals.dropDead(position - endedSeen - freed);
            return endedSeen + freed + room;
        }
    }

    /** Makes a worker idle. It may have been woken again, or dismissed, on return. */
    void rest(Worker worker) {
        Worker woken;
        synchronized (lock) {
            workers.makeIdle(worker);
            woken = settle();
        }
        runDeferred(woken);
    }

    /** Counts one of the first workers as starting. The caller starts its thread. */
    Worker addFirstWorker() {
        synchronized (lock) {
            return workers.addStarting();
        }
    }

    /** Lets the engine order workers, now that {@code build()} has started the first ones. */
    void open() {
        synchronized (lock) {
            backoff.resume();
        }
        requestReview();
    }

    /** Returns a worker that is wanted. The caller starts its thread, or sets its {@code startFailure}. */
    @Nullable
    Worker takeOrder() {
        synchronized (lock) {
            startDue = false;
            return workers.takeOrder();
        }
    }

    /** Takes on a worker whose thread has started. */
    void arrived(Worker worker) {
        Worker woken;
        synchronized (lock) {
            workers.makeIdle(worker);
            if (backoff.succeeded()) {
                runtime.events().log(Level.INFO, "can start workers again", null);
            }
            reviewDue = true;
            woken = settle();
        }
        runDeferred(woken);
    }

    /** Forgets a worker. Returns true if it was the last of a pool that is shut down, which the caller must then end. */
    boolean left(Worker worker) {
        Worker woken;
        synchronized (lock) {
            workers.remove(worker);
            noteStartFailure(worker);
            if (mayTerminate()) {
                terminating = true;
                return true;
            }
            woken = settle();
        }
        runDeferred(woken);
        return false;
    }

    /** Holds off termination until {@link #callerEnded}. Returns false if the pool is shut down, so that it may be too late. */
    boolean callerStarts(TaskThread caller) {
        synchronized (lock) {
            callers.add(caller.link);
            return !closing;
        }
    }

    void callerEnded(TaskThread caller) {
        Worker woken;
        synchronized (lock) {
            caller.link.remove();
            woken = settle();
        }
        runDeferred(woken);
    }

    void reconfigure(UnaryOperator<Settings> change) {
        Worker woken;
        synchronized (lock) {
            Limits changed = Limits.of(change.apply(limits.settings()));
            if (changed.virtual() != virtual) {
                throw new SettingsException(ThreadPoolSettings.VIRTUAL_THREADS, " cannot be changed on a running pool");
            }
            limits = changed;
            reviewDue = true;
            growth.limitsChanged();
            woken = settle();
        }
        runDeferred(woken);
    }

    void refuseTasks() {
        closing = true;
    }

    /** Closes the queue. Given a list, it also stops the workers from taking tasks, and moves those to the list. */
    void closeQueue(@Nullable List<Object> unstarted) {
        Worker woken;
        synchronized (lock) {
            queue.close();
            if (unstarted != null) {
                signals.stopping = true;
                signals.crowded = true;
                removals.drainTo(unstarted);
            }
            woken = settle();
        }
        runDeferred(woken);
    }

    /** Finishes whatever an error left half done, and gives up on the workers that could not be started. */
    void repair() {
        Worker woken;
        synchronized (lock) {
            for (Worker worker : workers.all()) {
                workers.repair(worker);
                noteStartFailure(worker);
            }
            for (TaskThread caller : callers.toList()) {
                if (caller.finished) {
                    caller.link.remove();
                }
            }
            removals.dropDead(held());
            woken = settle();
        }
        runDeferred(woken);
    }

    /** Shows the sizing policy a tick's sample, taken {@code elapsed} after the last. */
    void sampled(LoadSample sample, long elapsed) {
        Worker woken;
        synchronized (lock) {
            int queued = queue.size();
            backoff.tick(sample.nanoTime(), queued > 0 || sample.size() < limits.min());
            growth.observe(sample, queued, elapsed);
            reviewDue = true;
            woken = settle();
        }
        runDeferred(woken);
    }

    Census census() {
        synchronized (lock) {
            return workers.census(limit(), backoff.isFailing());
        }
    }

    /** Returns the most workers that were awake at once since the last call. */
    int takePeak() {
        synchronized (lock) {
            return workers.takePeak();
        }
    }

    /** Returns at least how many accepted tasks have yet to end, even those between the queue and a worker. */
    long unfinishedTasks() {
        synchronized (lock) {
            long gone = workers.ended() + places.freed();
            return places.position() - gone + callers.size();
        }
    }

    boolean owns(Thread thread) {
        synchronized (lock) {
            return workers.all().stream().anyMatch(worker -> worker.thread == thread)
                    || callers.toList().stream().anyMatch(caller -> caller.thread == thread && !caller.finished);
        }
    }

    /** Brings the workers into line with the queue and the limits, and returns the first that must be unparked. */
    @GuardedBy("lock")
    private @Nullable Worker settle() {
        boolean over = isOver();
        boolean mayStart = !over && !backoff.isPaused();
        if (!mayStart) {
            workers.cancelOrders();
        }
        if (reviewDue && !over) {
            if (virtual) {
                wakeFor(Math.min(queue.size(), signals.searchers() + MOST_VIRTUAL_WAKES));
            } else {
                review(mayStart);
            }
            reviewDue = false;
        }
        workers.dismissIdle(workers.size() - (over ? 0 : limits.max()));
        // Published before the queue is read: a submitter that saw no help to be had has filled its cell by now.
        publish(mayStart);
        if (!over && !queue.isEmpty()) {
            serveOneTask();
            publish(mayStart);
        }
        if (workers.hasUnattendedOrders()) {
            startDue = true;
        }
        if (over && mayTerminate()) {
            runtime.helpers().defer(listener::terminate);
            terminating = true;
        }
        return nextToUnpark();
    }

    /** Sets the limit, wakes a worker for each waiting task within it, and grows or shrinks. */
    @GuardedBy("lock")
    private void review(boolean mayStart) {
        int queued = queue.size();
        long held = (long) queued + places.inLines() > limits.capacity() ? held() : 0;
        Growth.Change change = growth.review(limits, workers.size(), workers.coming(), held);
        wakeFor(queued);
        if (change.by() < 0) {
            int size = workers.size();
            workers.dismissIdle(-change.by());
            runtime.events().resized(size, workers.size(), change.reason());
        } else if (change.by() > 0 && mayStart) {
            order(change.by(), change.reason());
        }
    }

    @GuardedBy("lock")
    private void wakeFor(int tasks) {
        for (int unserved = tasks - signals.searchers();
                unserved > 0 && workers.awake() < limit() && workers.canWake();
                unserved--) {
            workers.wakeOne();
        }
    }

    /** Returns how many workers may be awake. Virtual threads need no sizing. */
    @GuardedBy("lock")
    private int limit() {
        return virtual ? limits.max() : growth.limit();
    }

    /** Sees that one worker searches the queue. That is enough, since it calls for the next when it has a task. */
    @GuardedBy("lock")
    private void serveOneTask() {
        if (!signals.canHelp) {
            signals.noteWait();
        } else if (signals.searchers() == 0) {
            if (workers.canWake()) {
                workers.wakeOne();
                if (virtual) {
                    wakeFor(Math.min(queue.size(), VIRTUAL_BATCH));
                }
            } else {
                order(1, "tasks are waiting");
                signals.noteWait();
            }
        }
    }

    @GuardedBy("lock")
    private void order(int count, String reason) {
        int size = workers.size() + workers.coming();
        workers.order(count);
        startDue = true;
        runtime.events().resized(size, size + count, reason);
    }

    @GuardedBy("lock")
    private void publish(boolean mayStart) {
        int room = signals.stopping ? -1 : limit() - workers.awake();
        signals.publish(room > 0 && (workers.canWake() || (mayStart && workers.coming() == 0)), room < 0);
    }

    @GuardedBy("lock")
    private void noteStartFailure(Worker worker) {
        Throwable failure = worker.startFailure;
        if (failure != null) {
            if (worker.status == Worker.Status.STARTING) {
                workers.remove(worker);
            }
            worker.startFailure = null;
            signals.noteActivity();
            if (backoff.failed()) {
                runtime.events().log(Level.ERROR, "cannot start a worker; it keeps its tasks and tries again", failure);
            }
        }
    }

    /** Returns how many tasks hold a place; while they come and go, it errs on the low side. */
    @GuardedBy("lock")
    private long held() {
        return places.position() - workers.ended() - places.freed();
    }

    @GuardedBy("lock")
    private boolean mayTerminate() {
        return !terminating && closing && queue.isDrained() && workers.isEmpty() && callers.size() == 0;
    }

    @GuardedBy("lock")
    private @Nullable Worker nextToUnpark() {
        Worker next = workers.pollToUnpark();
        if (moreToUnpark != workers.hasToUnpark()) {
            moreToUnpark = workers.hasToUnpark();
        }
        return next;
    }

    private void runDeferred(@Nullable Worker first) {
        for (Worker worker = first; worker != null; ) {
            if (virtual) {
                listener.startVirtual(worker);
            } else {
                LockSupport.unpark(worker.thread);
            }
            signals.noteActivity();
            if (!moreToUnpark) {
                break;
            }
            synchronized (lock) {
                worker = nextToUnpark();
            }
        }
        if (startDue) {
            listener.startWorker();
        }
        runtime.helpers().runDeferred();
    }
}
