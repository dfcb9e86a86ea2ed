package dev.millpond.thread.internal;

import dev.millpond.monitor.MonotonicClock;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One thread's life in the pool: take a task, run it, and rest when there is none. */
final class Worker extends Runner {
    /** How long to look for a task before resting. It is about what a wake-up costs, so at most half is wasted. */
    private static final long SPIN_NANOS = 20_000;

    /** A rest shorter than this means that spinning would have paid. */
    private static final long SHORT_REST_NANOS = 50_000;

    /** How long to stand back after losing a task to another worker, which then runs several undisturbed. */
    private static final long BACK_OFF_NANOS = 2_000;

    /** Losses within this many turns of each other count as one run of collisions. */
    private static final int COLLISION_TURNS = 256;

    private static final VarHandle COUNT = MethodHandles.arrayElementVarHandle(long[].class);

    // Indexes into counts, with 128 bytes of padding on each side.
    private static final int TURNS = 16;
    private static final int ENDED = 17;
    private static final int COMPLETED = 18;

    /** Changed by the crew under its lock: awake and idle by turns, then gone for good. */
    enum Status {
        AWAKE,
        IDLE,
        GONE
    }

    /** A task that was timed or has a name. Storing every task here would cost a write barrier each. */
    record Known(long turn, String name, long startedAt) {}

    /** The monitor's notes on this worker. */
    final Observation observation = new Observation();

    volatile Status status = Status.AWAKE;
    volatile @Nullable Known known;

    /** Whether the crew counts it as searching. Written by others only while it is idle. */
    boolean searching;

    /** Written by this worker alone. */
    private final long[] counts = new long[COMPLETED + 17];

    private final Thread thread = Thread.currentThread();
    private final String name = thread.getName();
    private final int priority = thread.getPriority();
    private final @Nullable ClassLoader classLoader = thread.getContextClassLoader();
    private final Thread.UncaughtExceptionHandler handler = thread.getUncaughtExceptionHandler();
    private final TaskQueue queue;
    private final Crew crew;
    private final boolean maySpin;
    private boolean tasksComeQuickly = true;
    private long lastCollision;
    private int collisions;

    /** Makes the worker of the calling thread. */
    Worker(Parts pool) {
        super(pool);
        this.queue = pool.queue;
        this.crew = pool.crew;
        this.maySpin = Parts.CORES > 1 && pool.clock == MonotonicClock.SYSTEM;
    }

    /** Works until dismissed or crashed, and tells whether it crashed. */
    boolean work() {
        try {
            if (!crew.enlist(this) || !awaitWakeUp()) {
                return false;
            }
            for (Object item; (item = nextTask()) != null; item = null) {
                if (!runTurn(item)) {
                    return true;
                }
            }
            return false;
        } catch (Throwable error) {
            // Not a task's: the pool's own code ran out of memory or stack.
            if (counts[ENDED] < (counts[TURNS] + 1) / 2) {
                // Or its task would take up a place in the pool for ever.
                ended(false);
            }
            pool.ledger.workerCrashed(name, error);
            return true;
        }
    }

    private @Nullable Object nextTask() {
        while (true) {
            Object item = crew.isCrowded() ? null : take();
            if (item == null && tasksComeQuickly && !crew.isCrowded() && crew.startSearching(this)) {
                item = spin();
            }
            if (item != null) {
                if (searching) {
                    crew.stopSearching(this);
                }
                pool.admission.roomMade();
                return item;
            }
            if (!rest()) {
                return null;
            }
        }
    }

    private @Nullable Object take() {
        Object item;
        while ((item = queue.poll()) == TaskQueue.CONTENDED) {
            backOff();
        }
        return item;
    }

    /** Workers that keep colliding have tasks so short that one does as well alone, so the core is offered to others. */
    @SuppressWarnings("ThreadPriorityCheck") // Yielding only makes it faster.
    private void backOff() {
        long turn = turns();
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
        crew.rest(this);
        pool.admission.roomMade();
        boolean woken = awaitWakeUp();
        tasksComeQuickly = System.nanoTime() - start < SHORT_REST_NANOS;
        return woken;
    }

    private boolean awaitWakeUp() {
        while (status == Status.IDLE) {
            Thread.interrupted();
            LockSupport.park(this);
        }
        crew.muster.await();
        return status == Status.AWAKE;
    }

    /** Returns false if the task crashed the worker. */
    private boolean runTurn(Object item) {
        increment(TURNS);
        // Cleared first and checked second, so that the interrupt of shutdownNow is never lost.
        Thread.interrupted();
        if (crew.isStopping()) {
            thread.interrupt();
        }
        Error error = item instanceof Timing.Sample || item instanceof ManagedJob ? runKnown(item) : run(item);
        increment(TURNS);
        undoChangesToThread();
        return error == null;
    }

    private @Nullable Error runKnown(Object item) {
        Object task = Timing.unwrap(item);
        long start = pool.clock.nanoTime();
        known = new Known(turns(), task instanceof ManagedJob<?> job ? job.name : "", start);
        if (!(item instanceof Timing.Sample sample) || (task instanceof Job<?> job && job.isDone())) {
            return run(task);
        }
        pool.timing.queueWait.add(start - sample.submittedAt(), sample.weight());
        Error error = run(task);
        pool.timing.runTime.add(pool.clock.nanoTime() - start, sample.weight());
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
    Thread thread() {
        return thread;
    }

    @Override
    void ended(boolean completed) {
        if (completed) {
            increment(COMPLETED);
        }
        increment(ENDED);
    }

    @Override
    void reportError(String task, Error error) {
        pool.ledger.workerCrashed(name, error);
    }

    private void increment(int which) {
        COUNT.setOpaque(counts, which, counts[which] + 1);
    }

    /** Rises as each task starts and again when the worker is done with it, so it is odd while the worker is busy. */
    long turns() {
        return (long) COUNT.getOpaque(counts, TURNS);
    }

    long endedTasks() {
        return (long) COUNT.getOpaque(counts, ENDED);
    }

    long completedTasks() {
        return (long) COUNT.getOpaque(counts, COMPLETED);
    }
}
