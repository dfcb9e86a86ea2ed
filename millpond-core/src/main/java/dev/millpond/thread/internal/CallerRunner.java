package dev.millpond.thread.internal;

/** Runs one task that overflowed on its submitter's thread, which keeps its own context and gets any error. */
final class CallerRunner extends Runner {
    CallerRunner(TaskServices services) {
        super(services);
    }

    void runOrThrow(Object task) {
        counters.ranOnCaller.incrementAndGet();
        Error error = run(task);
        if (error != null) {
            throw error;
        }
    }

    @Override
    Object codeToRun(ManagedJob<?> job, Object code) {
        return job.undecorated(code);
    }

    @Override
    void ended(boolean completed) {
        if (completed) {
            counters.completedOnCaller.incrementAndGet();
        }
    }

    @Override
    void reportError(String task, Error error) {
        counters.report(task, "a task failed: ", error);
    }
}
