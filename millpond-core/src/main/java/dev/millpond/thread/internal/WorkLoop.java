package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.thread.internal.Worker.Status;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One thread's life in the pool: take a task, run it, and rest when there is none. */
final class WorkLoop extends Runner {
    /** How long to look for a task before resting. It is about what a wake-up costs, so at most half is wasted. */
    private static final long SPIN_NANOS = 20_000;

    /** A rest shorter than this means that spinning would have paid. */
    private static final long SHORT_REST_NANOS = 50_000;

    /** How long to stand back after losing a task to another worker, which then runs several undisturbed. */
    private static final long BACK_OFF_NANOS = 2_000;

    /** Losses within this many turns of each other count as one run of collisions. */
    private static final int COLLISION_TURNS = 256;

    /**
     * A virtual worker counts itself as a searcher between tasks only while there are fewer than this. That is enough to
     * keep submitters from taking the lock, and the shared count would slow every task if all did.
     */
    private static final int VIRTUAL_SEARCHERS = PoolRuntime.CORES + 1;

    /** How long to stand back after catching up with a key's submitter. A wake-up would take as long. */
    private static final long GATHER_NANOS = 5_000;

    private final Thread thread = Thread.currentThread();
    private final String name = thread.getName();
    private final int priority = thread.getPriority();
    private final @Nullable ClassLoader classLoader = thread.getContextClassLoader();
    private final Thread.UncaughtExceptionHandler handler = thread.getUncaughtExceptionHandler();
    private final Worker worker;
    private final Engine engine;
    private final TaskQueue queue;
    private final Signals signals;
    private final WaitingSubmitters waiting;
    private final Timing timing;
    private final PoolClock clock;
    private final boolean virtual;
    private final boolean maySpin;
    private boolean tasksComeQuickly;
    private long lastCollision;
    private int collisions;

    /** Makes the loop of the calling thread. */
    WorkLoop(
            Worker worker,
            Engine engine,
            TaskQueue queue,
            Signals signals,
            WaitingSubmitters waiting,
            TaskServices services) {
        super(services);
        this.worker = worker;
        this.engine = engine;
        this.queue = queue;
        this.signals = signals;
        this.waiting = waiting;
        this.timing = services.timing();
        this.clock = services.clock();
        this.virtual = engine.limits().virtual();
        this.tasksComeQuickly = !virtual;
        this.maySpin = PoolRuntime.CORES > 1 && clock.isReal();
    }

    /** Works until dismissed or crashed, and tells whether it crashed. */
    boolean work() {
        Object item = null;
        try {
            if (!awaitWakeUp()) {
                return false;
            }
            for (; (item = nextTask()) != null; item = null) {
                if (!runTurn(item)) {
                    return true;
                }
            }
            return false;
        } catch (Throwable error) {
            crashed(item, error);
            return true;
        }
    }

    /** Runs at most one task, on a virtual thread. Tells whether the worker should go on with a new thread, or leave. */
    boolean workOnce() {
        Object item = null;
        try {
            item = findTask();
            if (item == null) {
                return false;
            }
            runTurn(item);
            item = null;
            boolean hasSource = keepsSource();
            waiting.wakeFirst();
            if (hasSource) {
                return true;
            }
            if (signals.crowded || queue.isEmpty()) {
                return false;
            }
            if (signals.searchers() < VIRTUAL_SEARCHERS) {
                signals.startSearch(worker);
            }
            return true;
        } catch (Throwable error) {
            crashed(item, error);
            return true;
        }
    }

    /** Not a task's error: the pool's own code ran out of memory or stack. */
    private void crashed(@Nullable Object item, Throwable error) {
        if (item != null) {
            finishTurn(Timing.unwrap(item), error);
        }
        counters.workerCrashed(name, error);
        // Otherwise a worker that cannot be replaced would crash again at once, for as long as the heap is full.
        pause();
    }

    /** Failing a future takes memory, and only this thread still knows the task, so it tries until there is some. */
    private void finishTurn(Object task, Throwable error) {
        while (true) {
            try {
                salvage(task, error, !worker.hasUncountedTask());
                break;
            } catch (OutOfMemoryError stillFull) {
                pause();
            }
        }
        if ((worker.turns() & 1) == 1) {
            worker.countTurn();
        }
        undoChangesToThread();
    }

    private static void pause() {
        Thread.interrupted();
        LockSupport.parkNanos(Watched.USUAL_TICK);
    }

    private @Nullable Object nextTask() {
        Object item;
        while ((item = findTask()) == null && rest()) {
            // It has been woken.
        }
        return item;
    }

    /** Returns a task from the source that the worker holds, or else from the queue. */
    private @Nullable Object findTask() {
        while (true) {
            Source source = worker.source;
            Object item;
            if (source == null) {
                item = signals.crowded ? null : take();
                if (item == null && tasksComeQuickly && !signals.crowded && signals.trySearch(worker)) {
                    item = spin();
                }
                if (item == null) {
                    return null;
                }
            } else {
                item = keepsSource() ? source.take() : null;
                if (worker.source == null && source instanceof Line) {
                    letTasksGather();
                }
            }
            if (item instanceof Source next) {
                worker.source = next;
            } else if (item != null) {
                if (worker.searching) {
                    passSearchOn();
                }
                waiting.wakeFirst();
                return item;
            }
        }
    }

    /** A worker that keeps pace with a submitter starts and ends a line for each task, which makes both slow. */
    @SuppressWarnings("ThreadPriorityCheck") // Yielding only makes it faster.
    private void letTasksGather() {
        if (!maySpin || !tasksComeQuickly || !queue.isEmpty()) {
            return;
        }
        for (long start = System.nanoTime(); System.nanoTime() - start < GATHER_NANOS; ) {
            Thread.yield();
        }
    }

    private boolean keepsSource() {
        Source source = worker.source;
        if (source != null && !source.advance()) {
            worker.source = null;
        }
        return worker.source != null;
    }

    void passSearchOn() {
        try {
            if (signals.endSearch(worker) && !queue.isEmpty()) {
                engine.taskWaits();
            }
        } catch (VirtualMachineError fullHeap) {
            // The task in hand must still run. The next tick finds a worker for the others.
        }
    }

    private @Nullable Object take() {
        Object item;
        while ((item = queue.poll()) == TaskQueue.CONTENDED) {
            if (!virtual) {
                backOff();
            }
        }
        return item;
    }

    /** Repeated collisions mean tasks so short that one worker is as fast as two, so this one yields its core. */
    @SuppressWarnings("ThreadPriorityCheck") // Yielding only makes it faster.
    private void backOff() {
        long turn = worker.turns();
        collisions = turn - lastCollision < COLLISION_TURNS ? Math.min(collisions + 1, 2) : 0;
        lastCollision = turn;
        if (collisions == 2) {
            Thread.yield();
            return;
        }
        for (long start = System.nanoTime(); maySpin && System.nanoTime() - start < BACK_OFF_NANOS; ) {
            Thread.onSpinWait();
        }
    }

    private @Nullable Object spin() {
        Object item = take();
        if (item == null && maySpin) {
            long start = System.nanoTime();
            for (int round = 1; (item = take()) == null; round++) {
                if (round % 32 == 0 && System.nanoTime() - start > SPIN_NANOS) {
                    break;
                }
                Thread.onSpinWait();
            }
        }
        return item;
    }

    /** Returns false if the worker is dismissed. */
    private boolean rest() {
        long start = System.nanoTime();
        engine.rest(worker);
        waiting.wakeFirst();
        boolean woken = awaitWakeUp();
        tasksComeQuickly = System.nanoTime() - start < SHORT_REST_NANOS;
        return woken;
    }

    private boolean awaitWakeUp() {
        while (worker.status == Status.IDLE) {
            Thread.interrupted();
            LockSupport.park(worker);
        }
        return worker.status == Status.AWAKE;
    }

    /** Returns false if the task crashed the worker. */
    private boolean runTurn(Object item) {
        worker.countTurn();
        // Cleared first and checked second, so that the interrupt of shutdownNow is never lost.
        Thread.interrupted();
        if (signals.stopping) {
            thread.interrupt();
        }
        Error error = item instanceof Timing.Sample || item instanceof ManagedJob ? runDescribed(item) : run(item);
        worker.countTurn();
        undoChangesToThread();
        return error == null;
    }

    private @Nullable Error runDescribed(Object item) {
        Object task = Timing.unwrap(item);
        long start = clock.now();
        worker.taskName = task instanceof ManagedJob<?> job ? job.name : null;
        worker.taskIsEndless = task instanceof ManagedJob<?> job && job.endless;
        worker.taskStartedAt = start;
        worker.describedTurn = worker.turns();
        if (!(item instanceof Timing.Sample sample) || (task instanceof Job<?> job && job.isDone())) {
            return run(task);
        }
        timing.queueWait.add(start - sample.submittedAt(), sample.weight());
        Error error = run(task);
        timing.runTime.add(clock.now() - start, sample.weight());
        return error;
    }

    @SuppressWarnings({"ReferenceEquality", "ThreadPriorityCheck"}) // An untouched name is the same object.
    private void undoChangesToThread() {
        if (thread.getContextClassLoader() != classLoader) {
            thread.setContextClassLoader(classLoader);
        }
        if (thread.getName() != name) {
            thread.setName(name);
        }
        if (thread.getPriority() != priority) {
            thread.setPriority(priority);
        }
        if (thread.getUncaughtExceptionHandler() != handler) {
            thread.setUncaughtExceptionHandler(handler);
        }
    }

    @Override
    void ended(boolean completed) {
        worker.countEnded(completed);
    }

    @Override
    void skipped() {
        worker.countSkipped();
    }

    @Override
    void reportError(String task, Error error) {
        counters.workerCrashed(name, error);
    }
}
