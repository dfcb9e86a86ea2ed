package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.PoolThreads;
import dev.millpond.monitor.internal.Watched;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Starts the threads of workers that the crew counts as starting, and copes when the system refuses them. */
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
        AtomicInteger unstarted = new AtomicInteger(count);
        if (factory == null) {
            startNext(unstarted);
        } else {
            pool.helpers.execute(() -> startNext(unstarted));
        }
    }

    /** Starts one of a batch, if any is left. */
    private boolean startNext(AtomicInteger unstarted) {
        if (unstarted.getAndDecrement() <= 0) {
            return false;
        }
        boolean started = tryLaunch(unstarted);
        if (!started) {
            giveUp(1 + Math.max(0, unstarted.getAndSet(0)));
        }
        return started;
    }

    private void giveUp(int count) {
        pool.crew.notStarted(count);
        pool.lifecycle.threadsNotComing(count);
        pool.supervisor.noteActivity();
    }

    private boolean tryLaunch(AtomicInteger unstarted) {
        try {
            launch(unstarted);
        } catch (Throwable failure) {
            failedAt = pool.clock.nanoTime();
            if (failing.compareAndSet(false, true)) {
                pool.events.log(Level.ERROR, "cannot start a worker; it keeps its tasks and tries again", failure);
            }
            return false;
        }
        if (failing.compareAndSet(true, false)) {
            pool.events.log(Level.INFO, "can start workers again", null);
        }
        return true;
    }

    @SuppressWarnings("ThreadPriorityCheck") // A thread would otherwise inherit the priority of a submitter.
    private void launch(AtomicInteger unstarted) {
        Runnable life = () -> live(unstarted);
        Thread thread;
        if (factory == null) {
            thread = PoolThreads.detachedDaemon(pool.name + "-" + threadCount.incrementAndGet(), life);
            thread.setDaemon(false);
            thread.setPriority(Thread.NORM_PRIORITY);
        } else {
            thread = Objects.requireNonNull(factory.newThread(life), "the thread factory returned null");
        }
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
            while (startNext(unstarted)) {}
            for (Worker worker = new Worker(pool); worker.work() && pool.crew.crashed(worker); ) {
                if (tryLaunch(new AtomicInteger())) {
                    break;
                }
                // No other thread is to be had, so this one is its own replacement.
                pool.lifecycle.threadsNotComing(1);
                worker = new Worker(pool);
            }
            pool.crew.threadEnding();
        } finally {
            pool.lifecycle.threadEnding();
        }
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
