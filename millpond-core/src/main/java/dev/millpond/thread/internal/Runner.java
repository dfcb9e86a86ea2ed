package dev.millpond.thread.internal;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks on one thread and settles their outcomes. An outcome is counted before the future shows it, so that
 * whoever has seen a result finds it in the statistics.
 */
abstract class Runner {
    final Parts pool;

    /** Held from the ending of a job to the interrupt that follows, so that the runner can wait for it to land. */
    private final Object interruptLock = new Object();

    /** Guarded by interruptLock. */
    private boolean interruptSent;

    /** The job with a run timeout whose code is running. Set before its deadline, and cleared under interruptLock. */
    private @Nullable Job<?> limited;

    Runner(Parts pool) {
        this.pool = pool;
    }

    abstract Thread thread();

    /** Called once for each task, when it has ended. */
    abstract void ended(boolean completed);

    /** Called for an error that a task threw, before its future fails. */
    abstract void reportError(String task, Error error);

    /** Returns the form of a managed job's code to run on this thread. */
    Object codeToRun(ManagedJob<?> job, Object code) {
        return code;
    }

    /** Runs a {@link Job} or a plain Runnable, and returns the error that it threw, if any. */
    final @Nullable Error run(Object task) {
        if (task instanceof Job<?> job) {
            return runJob(job);
        }
        try {
            runGiven((Runnable) task);
        } catch (Throwable failure) {
            return failed(Ledger.nameOf(task), failure);
        }
        ended(true);
        return null;
    }

    /** Runs what was given to {@code execute}, and throws the failure that a {@link FutureTask} would keep quiet. */
    static void runGiven(Runnable task) {
        task.run();
        if (task instanceof FutureTask<?> future && future.isDone() && !future.isCancelled()) {
            try {
                future.get();
            } catch (ExecutionException e) {
                Decorated.<RuntimeException>rethrow(e.getCause() == null ? e : e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private <T extends @Nullable Object> @Nullable Error runJob(Job<T> job) {
        ManagedJob<T> managed = job instanceof ManagedJob<T> it ? it : null;
        if (managed != null) {
            pool.deadlines.expireIfLate(managed);
        }
        Object code = job.start(this);
        pool.deadlines.forget(job);
        if (code == null) {
            pool.ledger.discarded(job);
            ended(false);
            return null;
        }
        Deadlines.Deadline deadline = null;
        T result;
        try {
            if (managed != null) {
                code = codeToRun(managed, code);
                if (managed.runTimeout != 0) {
                    limited = job;
                    deadline = pool.deadlines.startRunning(managed, this, code);
                }
            }
            result = job.call(code);
        } catch (Throwable failure) {
            return jobFailed(job, job.name(code), deadline, failure);
        }
        if (end(job, deadline)) {
            ended(true);
            job.complete(result);
        }
        return null;
    }

    private @Nullable Error jobFailed(
            Job<?> job, String name, Deadlines.@Nullable Deadline deadline, Throwable failure) {
        if (end(job, deadline)) {
            try {
                return failed(name, failure);
            } finally {
                job.fail(failure);
            }
        }
        // An exception is how a task answers an interrupt, but an error is a crash all the same.
        if (failure instanceof Error error) {
            reportError(name, error);
            return error;
        }
        return null;
    }

    /** Returns false if a cancellation or a deadline ended the job first; its interrupt is then spent. */
    private boolean end(Job<?> job, Deadlines.@Nullable Deadline deadline) {
        if (limited != null) {
            synchronized (interruptLock) {
                limited = null;
            }
            pool.deadlines.remove(deadline);
        }
        if (job.end(this)) {
            return true;
        }
        synchronized (interruptLock) {
            if (interruptSent) {
                interruptSent = false;
                Thread.interrupted();
            }
        }
        pool.ledger.discarded(job);
        ended(false);
        return false;
    }

    private @Nullable Error failed(String name, Throwable failure) {
        ended(false);
        if (failure instanceof Error error) {
            pool.ledger.failed.increment();
            reportError(name, error);
            return error;
        }
        pool.ledger.taskFailed(name, failure);
        return null;
    }

    /** Ends the job and interrupts the thread, unless the thread has finished with that job. */
    final boolean endAndInterrupt(Job<?> job) {
        synchronized (interruptLock) {
            if (!job.end(this)) {
                return false;
            }
            interrupt();
            return true;
        }
    }

    /** As {@link #endAndInterrupt}, but also interrupts a job that was cancelled and has run on. */
    final boolean stopOverrun(Job<?> job) {
        synchronized (interruptLock) {
            boolean ended = job.end(this);
            if (ended || job.equals(limited)) {
                interrupt();
            }
            return ended;
        }
    }

    private void interrupt() {
        interruptSent = true;
        thread().interrupt();
    }
}
