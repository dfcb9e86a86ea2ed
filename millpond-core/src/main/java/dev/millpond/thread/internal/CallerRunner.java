package dev.millpond.thread.internal;

/** Runs one task that overflowed on its submitter's thread, which keeps its own context and gets any error. */
final class CallerRunner extends Runner {
    private final Thread thread = Thread.currentThread();

    private CallerRunner(Parts pool) {
        super(pool);
    }

    static void runHere(Parts pool, Object task) {
        pool.ledger.ranOnCaller.increment();
        Error error = new CallerRunner(pool).run(task);
        if (error != null) {
            throw error;
        }
    }

    @Override
    Thread thread() {
        return thread;
    }

    @Override
    Object codeToRun(ManagedJob<?> job, Object code) {
        return job.undecorated(code);
    }

    @Override
    void ended(boolean completed) {
        if (completed) {
            pool.ledger.completedOnCaller.increment();
        }
    }

    @Override
    void reportError(String task, Error error) {
        pool.ledger.report(task, "a task failed: " + task, error);
    }
}
