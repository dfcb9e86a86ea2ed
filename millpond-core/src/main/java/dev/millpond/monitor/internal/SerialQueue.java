package dev.millpond.monitor.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs reports in order, one at a time, on helper threads. One that hangs costs one thread and a bounded backlog. */
final class SerialQueue {
    private static final int CAPACITY = 10_000;

    private record Job(Runnable work, boolean essential) {}

    private final PoolThreads helpers;

    @GuardedBy("this")
    private final Chain<Job> jobs = new Chain<>();

    /** Whether a drain is queued with the helpers, or running. */
    @GuardedBy("this")
    private boolean draining;

    @GuardedBy("this")
    private @Nullable Thread drainer;

    /** When the drainer last took a job, in real time. */
    @GuardedBy("this")
    private long progressAt = System.nanoTime();

    @GuardedBy("this")
    private long dropped;

    SerialQueue(PoolThreads helpers) {
        this.helpers = helpers;
    }

    /** Adds a job; if the backlog is full, only an essential one. It runs after {@link PoolThreads#runDeferred()}. */
    synchronized void add(Runnable work, boolean essential) {
        if (jobs.size() >= CAPACITY && !essential) {
            dropped++;
        } else {
            jobs.add(new Chain.Link<>(new Job(work, essential)));
            requestDrain();
        }
    }

    /** Makes sure that a drain is on its way, even if the last {@link #add} failed half way. */
    synchronized void requestDrain() {
        if (!draining && jobs.size() > 0) {
            helpers.defer(this::drain);
            draining = true;
        }
    }

    private void drain() {
        for (Job job; (job = next()) != null; ) {
            try {
                job.work.run();
            } catch (Throwable ignored) {
                // Jobs report their own failures; this is the logger itself failing, so there is nobody to tell.
            }
            Thread.interrupted();
        }
    }

    private synchronized @Nullable Job next() {
        Job job = jobs.poll();
        progressAt = System.nanoTime();
        draining = job != null;
        drainer = draining ? Thread.currentThread() : null;
        if (!draining) {
            notifyAll();
        }
        return job;
    }

    /**
     * Waits while the backlog shrinks, then drops what is left of it but for the essential jobs. Times are real, and an
     * interrupt is kept for later.
     *
     * @param since when the closing began
     * @param stallNanos how long one job may take
     * @param limitNanos how long all may take
     * @return how many jobs were dropped, now or earlier, that it has not reported before
     */
    synchronized long finish(long since, long stallNanos, long limitNanos) {
        boolean interrupted = false;
        boolean fromOwnJob = drainer == Thread.currentThread();
        while (draining && !fromOwnJob) {
            long allowed = Math.min(limitNanos, Math.max(0, progressAt - since) + stallNanos);
            long left = allowed - (System.nanoTime() - since);
            if (left <= 0) {
                dropBacklog();
                break;
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        long count = dropped;
        dropped = 0;
        return count;
    }

    @GuardedBy("this")
    private void dropBacklog() {
        for (int left = jobs.size(); left > 0; left--) {
            Job job = jobs.poll();
            if (job != null && job.essential) {
                jobs.add(new Chain.Link<>(job));
            } else {
                dropped++;
            }
        }
    }
}
