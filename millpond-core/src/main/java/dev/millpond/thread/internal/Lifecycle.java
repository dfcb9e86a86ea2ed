package dev.millpond.thread.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Takes a pool from running, through shut down (the queue is closed) and drained (it is empty too), to terminated: the
 * last worker has gone, the last events are delivered and the monitor has let go.
 */
final class Lifecycle {
    /** How long listeners and loggers get to finish, and then as long again after an interrupt. */
    private static final long GRACE_NANOS = 500_000_000;

    private final Parts pool;

    /** Workers' threads that are starting or have not finished, and the {@link #callers}. */
    private final AtomicInteger threads = new AtomicInteger();

    /** Submitters that are running a task that overflowed, once for each such task. */
    private final Queue<Thread> callers = new ConcurrentLinkedQueue<>();

    /** Threads that finished their work during the shutdown, but may not have ended yet. */
    private final Queue<Thread> ending = new ConcurrentLinkedQueue<>();

    private final AtomicBoolean terminating = new AtomicBoolean();
    private final CountDownLatch terminated = new CountDownLatch(1);

    /** Set before the queue closes. */
    private volatile boolean closing;

    Lifecycle(Parts pool) {
        this.pool = pool;
    }

    boolean isClosing() {
        return closing;
    }

    /** Asks the queue, so that the answer changes at the very moment at which tasks begin to be refused. */
    boolean isShutdown() {
        return closing && pool.queue.isClosed();
    }

    boolean isTerminated() {
        return terminated.getCount() == 0;
    }

    void shutdown() {
        closeQueue();
        advance();
    }

    private void closeQueue() {
        closing = true;
        pool.queue.close();
        pool.admission.roomMade();
    }

    List<Runnable> shutdownNow() {
        closeQueue();
        pool.crew.stop();
        List<Object> tasks = new ArrayList<>();
        for (Object item; (item = pool.queue.poll()) != null; ) {
            if (item != TaskQueue.CONTENDED) {
                tasks.add(Timing.unwrap(item));
            }
        }
        pool.ledger.removed.add(tasks.size());
        for (Worker worker : pool.crew.census().workers()) {
            worker.thread().interrupt();
        }
        advance();
        // Last, because a future's callbacks may do anything, even wait for the pool to terminate.
        List<Runnable> unstarted = new ArrayList<>();
        for (Object task : tasks) {
            if (task instanceof Job<?> job) {
                handBack(job, unstarted);
            } else {
                pool.ledger.cancelled.increment();
                unstarted.add((Runnable) task);
            }
        }
        return unstarted;
    }

    private void handBack(Job<?> job, List<Runnable> unstarted) {
        Object code = job.isDone() ? null : job.withdraw();
        pool.deadlines.forget(job);
        if (code == null) {
            pool.ledger.discarded(job);
        } else {
            pool.ledger.cancelled.increment();
            job.completeExceptionally(new CancellationException("Thread pool " + pool.name + " was shut down"));
            unstarted.add(job.handBack(code));
        }
    }

    void threadsComing(int count) {
        threads.addAndGet(count);
    }

    void threadsNotComing(int count) {
        threads.addAndGet(-count);
        advance();
    }

    /** Runs a task on its submitter, and holds off termination meanwhile; returns false if the pool is shut down. */
    boolean runOnCaller(Object task) {
        callers.add(Thread.currentThread());
        threadsComing(1);
        try {
            if (isShutdown()) {
                return false;
            }
            CallerRunner.runHere(pool, task);
            return true;
        } finally {
            callers.remove(Thread.currentThread());
            threadsNotComing(1);
        }
    }

    /** The last worker terminates the pool itself: it is no daemon, so the last reports get out before the JVM exits. */
    void threadEnding() {
        if (closing) {
            ending.add(Thread.currentThread());
        }
        threads.decrementAndGet();
        if (claimTermination()) {
            terminate();
        }
    }

    /** Takes the next step of a shutdown, if one is due. Never blocks. */
    void advance() {
        pool.crew.dismissIfOver();
        if (claimTermination()) {
            pool.helpers.execute(() -> {
                ending.add(Thread.currentThread());
                terminate();
            });
        }
    }

    private boolean claimTermination() {
        // In this order: once the queue is drained, no thread that comes later can find a task.
        return closing && pool.queue.isDrained() && threads.get() == 0 && terminating.compareAndSet(false, true);
    }

    private void terminate() {
        try {
            pool.watch.cancel();
            pool.runtime.close();
        } finally {
            terminated.countDown();
        }
    }

    void close() {
        shutdown();
        Thread me = Thread.currentThread();
        if (callers.contains(me) || pool.crew.census().workers().stream().anyMatch(worker -> worker.thread() == me)) {
            return;
        }
        boolean interrupted = false;
        for (boolean done = false; !done; ) {
            try {
                done = awaitTermination(Long.MAX_VALUE);
            } catch (InterruptedException e) {
                if (!interrupted) {
                    interrupted = true;
                    // Nobody gets the list, so nobody else could settle these.
                    for (Runnable dropped : shutdownNow()) {
                        if (dropped instanceof Future<?> future) {
                            future.cancel(false);
                        }
                    }
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    boolean awaitTermination(long nanos) throws InterruptedException {
        long start = System.nanoTime();
        if (!isTerminated() && !terminated.await(nanos, TimeUnit.NANOSECONDS)) {
            return false;
        }
        long now = System.nanoTime();
        long deadline = now + Math.min(GRACE_NANOS, Math.max(0, nanos) - (now - start));
        for (Thread thread : ending) {
            if (thread.isAlive() && thread != Thread.currentThread()) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        }
        ending.removeIf(thread -> !thread.isAlive());
        return true;
    }
}
