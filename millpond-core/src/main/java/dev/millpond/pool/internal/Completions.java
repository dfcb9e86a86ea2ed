package dev.millpond.pool.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.monitor.internal.Chain;
import dev.millpond.monitor.internal.PoolThreads;
import org.jspecify.annotations.Nullable;

/**
 * Completes futures on a bounded number of helper threads. Their callbacks are user code and may block, so a helper calls
 * the next before it runs one.
 */
final class Completions {
    private final PoolThreads helpers;
    private final int mostThreads;

    @GuardedBy("this")
    private final Chain<Runnable> jobs = new Chain<>();

    /** The helpers that are at work here, or on their way. */
    @GuardedBy("this")
    private int threads;

    /** Whether one is on its way. */
    @GuardedBy("this")
    private boolean called;

    Completions(PoolThreads helpers, int mostThreads) {
        this.helpers = helpers;
        this.mostThreads = mostThreads;
    }

    /** Queues a job, from under the engine's lock. It runs after {@link PoolThreads#runDeferred()}. */
    synchronized void add(Runnable job) {
        jobs.add(new Chain.Link<>(job));
        callHelper();
    }

    @GuardedBy("this")
    private void callHelper() {
        if (!called && threads < mostThreads && jobs.size() > 0) {
            helpers.defer(this::work);
            called = true;
            threads++;
        }
    }

    private void work() {
        for (Runnable job = next(true); job != null; job = next(false)) {
            try {
                helpers.runDeferred();
                job.run();
            } catch (Throwable full) {
                // A job passes its failures to its future. Only a full heap stops that, and the other jobs must still
                // run.
            }
            Thread.interrupted();
        }
    }

    private synchronized @Nullable Runnable next(boolean arriving) {
        called &= !arriving;
        Runnable job = jobs.poll();
        threads -= job == null ? 1 : 0;
        try {
            callHelper();
        } catch (OutOfMemoryError full) {
            // This helper carries on alone.
        }
        return job;
    }
}
