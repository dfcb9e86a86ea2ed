package dev.millpond.monitor.internal;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

/** Runs jobs in order, one at a time, on an executor. A job that hangs costs one thread and a bounded backlog. */
public final class SerialQueue {
    private static final int CAPACITY = 10_000;

    private final Executor executor;

    // Guarded by this. While there are jobs, draining is true and one drain is started or running.
    private final Queue<Runnable> jobs = new ArrayDeque<>(0);
    private boolean draining;

    /** Makes an empty queue. */
    public SerialQueue(Executor executor) {
        this.executor = executor;
    }

    /** Adds a job; if the backlog is full, only an essential one. */
    public void add(Runnable job, boolean essential) {
        synchronized (this) {
            if (jobs.size() >= CAPACITY && !essential) {
                return;
            }
            jobs.add(job);
            if (draining) {
                return;
            }
            draining = true;
        }
        executor.execute(this::drain);
    }

    private void drain() {
        while (true) {
            Runnable job;
            synchronized (this) {
                job = jobs.poll();
                if (job == null) {
                    draining = false;
                    return;
                }
            }
            try {
                job.run();
            } catch (Throwable ignored) {
                // Jobs report their own failures; this is the logger itself failing, so there is nobody to tell.
            }
            Thread.interrupted();
        }
    }
}
