package dev.millpond.thread.internal;

import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.monitor.internal.PoolThreads;
import dev.millpond.monitor.internal.Watched;
import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives threads to the workers that the engine has ordered, and a fresh one to each worker that crashes. */
final class Starter {
    private final String pool;
    private final MonotonicClock clock;
    private final @Nullable ThreadFactory factory;
    private final Engine engine;
    private final Lifecycle lifecycle;
    private final Function<Worker, WorkLoop> loops;
    private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
    private final AtomicInteger threadCount = new AtomicInteger();
    private volatile long usualStartNanos;

    /** Whether the last thread for a worker was a daemon; null before the first. */
    private volatile @Nullable Boolean daemons;

    Starter(
            PoolSpec spec,
            @Nullable ThreadFactory factory,
            Engine engine,
            Lifecycle lifecycle,
            Function<Worker, WorkLoop> loops) {
        this.pool = spec.name();
        this.clock = spec.clock();
        this.factory = factory;
        this.engine = engine;
        this.lifecycle = lifecycle;
        this.loops = loops;
    }

    long usualStartNanos() {
        return usualStartNanos;
    }

    /** Tells whether workers are daemons. Before the first, it asks the factory for a thread that is never started. */
    boolean makesDaemons() {
        Boolean known = daemons;
        if (known != null || factory == null) {
            return known != null && known;
        }
        try {
            return factory.newThread(() -> {}).isDaemon();
        } catch (RuntimeException refused) {
            return false; // It is reported when a worker is needed.
        }
    }

    /** Starts the first workers on the calling thread, or throws. */
    void startFirst(int count) {
        for (int i = 0; i < count; i++) {
            Worker worker = engine.addFirstWorker();
            try {
                launch(worker);
            } catch (Throwable failure) {
                engine.left(worker);
                throw failure;
            }
        }
    }

    /** Starts one ordered worker, without running user code on the calling thread. */
    void startOne() {
        Worker worker = engine.takeOrder();
        if (worker == null) {
            return;
        }
        try {
            if (factory == null) {
                launch(worker);
            } else {
                runOnCleanThread(() -> launchOrGiveUp(worker));
            }
        } catch (Throwable failure) {
            // Written here and not in a shared method, since the stack may have no room for a call.
            worker.startFailure = failure;
            engine.repair();
        }
    }

    private void launchOrGiveUp(Worker worker) {
        try {
            launch(worker);
        } catch (Throwable failure) {
            worker.startFailure = failure;
            engine.repair();
        }
    }

    private void launch(Worker worker) {
        Runnable life = () -> live(worker);
        Thread thread = factory == null
                ? cleanThread(engine.limits().threadName(pool, threadCount.incrementAndGet()), life)
                : Objects.requireNonNull(factory.newThread(life), "the thread factory returned null");
        daemons = thread.isDaemon();
        long before = clock.nanoTime();
        worker.thread = thread;
        thread.start();
        try {
            long took = clock.nanoTime() - before;
            long usual = usualStartNanos;
            usualStartNanos = usual == 0 ? took : usual + (took - usual) / 4;
        } catch (Throwable untimed) {
            // The thread runs, so this must not look like a failure to start it.
        }
    }

    /**
     * Calls the user's factory on a new thread. Otherwise its threads would inherit a submitter's daemon status, or a
     * crashed worker's thread-locals.
     */
    private Thread runOnCleanThread(Runnable call) {
        Thread thread = cleanThread("millpond-" + pool + "-starter", call);
        thread.setContextClassLoader(classLoader);
        thread.start();
        return thread;
    }

    private static Thread cleanThread(String name, Runnable job) {
        Thread thread = PoolThreads.detachedDaemon(name, job);
        thread.setDaemon(false);
        return thread;
    }

    /** All that a worker's thread does. If setting it up fails, the worker leaves, unless it holds a source. */
    private void live(Worker worker) {
        while (true) {
            try {
                if (workUntilHandedOver(worker)) {
                    return;
                }
                break;
            } catch (Throwable failure) {
                worker.startFailure = failure;
            }
            if (worker.source == null) {
                break;
            }
            // No other worker could take over the key or the periodic task that this one holds.
            LockSupport.parkNanos(Watched.USUAL_TICK);
        }
        lifecycle.threadEnding();
        // The last worker ends the pool itself: it is no daemon, so the last reports get out before the JVM exits.
        if (engine.left(worker)) {
            lifecycle.terminate();
        }
    }

    /** Returns false if the worker is dismissed, and true if another thread has it now. */
    private boolean workUntilHandedOver(Worker worker) {
        worker.thread = Thread.currentThread();
        Thread.currentThread().setContextClassLoader(classLoader);
        WorkLoop loop = loops.apply(worker);
        if (worker.status == Worker.Status.STARTING) {
            // Each new thread helps to start the rest, so none waits for a long chain of starts.
            for (Worker next; (next = engine.takeOrder()) != null; ) {
                launchOrGiveUp(next);
            }
            engine.arrived(worker);
        }
        while (loop.work()) {
            lifecycle.threadEnding();
            if (!engine.isOver() && handOver(worker)) {
                return true;
            }
        }
        return false;
    }

    /** Gives a crashed worker a new thread. If there is none to be had, returns false, and this thread carries on. */
    private boolean handOver(Worker worker) {
        try {
            if (factory == null) {
                launch(worker);
                return true;
            }
            boolean[] launched = {false};
            Thread starter = runOnCleanThread(() -> {
                try {
                    launch(worker);
                    launched[0] = true;
                } catch (Throwable failure) {
                    worker.startFailure = failure;
                }
            });
            joinUninterruptibly(starter);
            if (launched[0]) {
                return true;
            }
        } catch (Throwable failure) {
            worker.startFailure = failure;
        }
        worker.thread = Thread.currentThread();
        return false;
    }

    /** Never throws, since it would then be unclear which thread has the worker. */
    @SuppressWarnings("ThreadJoinLoop") // It is such a loop.
    private static void joinUninterruptibly(Thread thread) {
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException | VirtualMachineError meantForTheTask) {
                // The task is over.
            }
        }
    }
}
