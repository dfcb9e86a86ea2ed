package dev.millpond.thread;

/** Application code for a thread pool to run. Unlike a {@link Runnable}, it may throw checked exceptions. */
@FunctionalInterface
public interface Task {
    /** Does the work. */
    void run() throws Exception;
}
