package dev.millpond.thread;

import dev.millpond.pool.PoolException;

/** A task passed its {@code queueTimeout} and never ran, or passed its {@code runTimeout} and was interrupted. */
public final class TaskTimeoutException extends PoolException {
    private final boolean started;

    /** Makes an exception for a task that had, or had not, started. */
    public TaskTimeoutException(String message, boolean started) {
        super(message, null);
        this.started = started;
    }

    /** Tells whether the task had started. If not, it is safe to submit again. */
    public boolean started() {
        return started;
    }

    /** Records no stack: it would be a pool thread's, and taking it delays the other tasks that expire with this one. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
