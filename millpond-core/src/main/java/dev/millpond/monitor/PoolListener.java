package dev.millpond.monitor;

import java.time.Duration;

/**
 * Hears what a pool does. Events arrive in order on one of the pool's own threads, so a listener that throws or hangs
 * harms nobody else; one that falls 10,000 events behind misses the newest. The first argument is the pool's name.
 */
public interface PoolListener {
    /** The pool decided to change its size. */
    default void onResize(String pool, SizeChange change) {}

    /** The pool's health, as sampled by the monitor, changed. */
    default void onHealthChange(String pool, Health from, Health to) {}

    /** A resource was created. */
    default void onCreate(String pool, Duration took) {}

    /** A resource could not be created. */
    default void onCreateFailure(String pool, Throwable failure) {}

    /** A resource was destroyed. */
    default void onDestroy(String pool, String reason) {}

    /** A resource has been held past {@code leakThreshold} or {@code reclaimAfter}; the stack is its borrow's. */
    default void onLeak(String pool, String thread, Duration held, StackTraceElement[] stack) {}

    /** The pool has closed. This is the last event, and {@code close()} waits for it while the listener makes progress. */
    default void onClose(String pool) {}

    /** A task threw an exception. */
    default void onTaskFailure(String pool, String task, Throwable failure) {}

    /** An error killed a worker thread, which the pool replaces. */
    default void onThreadCrash(String pool, String thread, Throwable error) {}

    /** A task has run for too long; {@code report} says how the pool stands, and the stack is the worker's. */
    default void onStuckTask(String pool, String report, StackTraceElement[] stack) {}
}
