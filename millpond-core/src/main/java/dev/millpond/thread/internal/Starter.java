package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.PoolThreads;
import dev.millpond.monitor.internal.Watched;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Starts the threads of workers that the crew counts as starting, and copes when the system refuses them. Each such
 * worker is either started or given up, even when memory runs out; otherwise the pool would wait for it for ever.
 */
final class Starter {
    private static final long RETRY_NANOS = Watched.USUAL_TICK;

    private final Parts pool;
    private final @Nullable ThreadFactory factory;
    private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
    private final AtomicInteger threadCount = new AtomicInteger();

    /** Whether the last attempt failed, so that a run of failures is logged once. */
    private final AtomicBoolean failing = new AtomicBoolean();

    private volatile long failedAt;
    private volatile long usualStartNanos;

    Starter(Parts pool, @Nullable ThreadFactory factory) {
        this.pool = pool;
        this.factory = factory;
    }

    /** Starts the first workers on the calling thread, and returns why it could not, if so. */
    @Nullable
    Throwable startFirst(int count) {
        for (int i = 0; i < count; i++) {
            pool.crew.reserve(1);
            try {
                launch(new AtomicInteger());
            } catch (Throwable failure) {
                giveUp(1);
                return failure;
            }
        }
        return null;
    }

    /** Starts workers without running user code on the calling thread, or keeping it for more than one start. */
    void start(int count) {
        if (factory == null) {
            startBatch(count);
            return;
        }
        try {
            callFactoryFromCleanThread(() -> startBatch(count));
        } catch (Throwable failure) {
            noteFailure(failure);
            giveUp(count);
        }
    }

    private void startBatch(int count) {
        if (!tryLaunch(count)) {
            giveUp(count);
        }
    }

    /** Starts the first of a batch, which sees to the others. */
    private boolean tryLaunch(int count) {
        try {
            launch(new AtomicInteger(count - 1));
            return true;
        } catch (Throwable failure) {
            noteFailure(failure);
            return false;
        }
    }

    /** Starts what is left of a batch, beside the batch's other threads. */
    private void startRest(AtomicInteger unstarted) {
        try {
            while (unstarted.getAndDecrement() > 0) {
                launch(unstarted);
            }
        } catch (Throwable failure) {
            noteFailure(failure);
            giveUp(1 + Math.max(0, unstarted.getAndSet(0)));
        }
    }

    private boolean tryReplacement() {
        if (factory == null) {
            return tryLaunch(1);
        }
        CompletableFuture<Boolean> launched;
        try {
            launched = CompletableFuture.supplyAsync(() -> tryLaunch(1), this::callFactoryFromCleanThread);
        } catch (Throwable failure) {
            noteFailure(failure);
            return false;
        }
        return launched.join();
    }

    /** A factory's threads inherit from its caller: a helper's daemon status, or a crashed worker's thread-locals. */
    private void callFactoryFromCleanThread(Runnable call) {
        Thread thread = cleanThread("millpond-" + pool.name + "-starter", call);
        thread.setContextClassLoader(classLoader);
        thread.start();
    }

    private static Thread cleanThread(String name, Runnable job) {
        Thread thread = PoolThreads.detachedDaemon(name, job);
        thread.setDaemon(false);
        return thread;
    }

    private void giveUp(int count) {
        pool.crew.notStarted(count);
        pool.lifecycle.threadsNotComing(count);
        pool.supervisor.noteActivity();
    }

    private void noteFailure(Throwable failure) {
        failedAt = pool.clock.nanoTime();
        noteOutcome(failure);
    }

    /** Logs the beginning and the end of a run of failures. */
    private void noteOutcome(@Nullable Throwable failure) {
        boolean failed = failure != null;
        try {
            if (failing.getAndSet(failed) == failed) {
                return;
            }
            if (failed) {
                pool.events.log(Level.ERROR, "cannot start a worker; it keeps its tasks and tries again", failure);
            } else {
                pool.events.log(Level.INFO, "can start workers again", null);
            }
        } catch (OutOfMemoryError | LinkageError noRoomToLog) {
            // The pool's health still shows it.
        }
    }

    private void launch(AtomicInteger unstarted) {
        Runnable life = () -> live(unstarted);
        Thread thread = factory == null
                ? cleanThread(pool.name + "-" + threadCount.incrementAndGet(), life)
                : Objects.requireNonNull(factory.newThread(life), "the thread factory returned null");
        long before = pool.clock.nanoTime();
        thread.start();
        long took = pool.clock.nanoTime() - before;
        long usual = usualStartNanos;
        usualStartNanos = usual == 0 ? took : usual + (took - usual) / 4;
    }

    private void live(AtomicInteger unstarted) {
        try {
            Thread.currentThread().setContextClassLoader(classLoader);
            // Every new thread helps with its batch, which so takes logarithmic time on a crowded machine.
            noteOutcome(null);
            startRest(unstarted);
            while (work() && !tryReplacement()) {
                // No other thread is to be had, so this one is its own replacement.
                pool.lifecycle.threadsNotComing(1);
            }
            pool.crew.threadEnding();
        } finally {
            pool.lifecycle.threadEnding();
        }
    }

    /** Makes this thread a worker, and tells whether that crashed and a replacement is now counted as starting. */
    private boolean work() {
        Worker worker;
        try {
            worker = new Worker(pool);
        } catch (OutOfMemoryError failure) {
            noteFailure(failure);
            pool.crew.notStarted(1);
            pool.supervisor.noteActivity();
            return false;
        }
        return worker.work() && pool.crew.crashed(worker);
    }

    long usualStartNanos() {
        return usualStartNanos;
    }

    boolean isFailing() {
        return failing.get();
    }

    /** Allows another attempt some time after a failure, and forgets the failure once no more threads are needed. */
    void tick(long now, boolean needed) {
        if (!failing.get() || now - failedAt >= RETRY_NANOS) {
            pool.crew.resumeHiring();
            if (!needed && now - failedAt >= Watched.QUIET_TICK) {
                failing.set(false);
            }
        }
    }
}
