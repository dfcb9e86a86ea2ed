package dev.millpond.thread.internal;

import dev.millpond.monitor.SizeChange;
import dev.millpond.monitor.internal.Events;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts and reports what is out of the ordinary. Tasks that simply complete are counted by their workers. */
final class Ledger {
    /** Loaded early: a class that is first needed while the heap is full stays unusable for the whole process. */
    private static final Level CRASH = Level.ERROR;

    private static final ClassValue<String> NAMES = new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
            int lambda = type.getName().indexOf("$$Lambda");
            return lambda < 0 ? type.getName() : "a lambda in " + type.getName().substring(0, lambda);
        }
    };

    final LongAdder failed = new LongAdder();
    final LongAdder cancelled = new LongAdder();
    final LongAdder timedOut = new LongAdder();
    final LongAdder refused = new LongAdder();
    final LongAdder crashes = new LongAdder();
    final LongAdder ranOnCaller = new LongAdder();
    final LongAdder completedOnCaller = new LongAdder();

    /** Items that left the queue other than through a worker. */
    final LongAdder removed = new LongAdder();

    volatile @Nullable SizeChange lastSizeChange;

    private final String pool;
    private final Events events;

    Ledger(String pool, Events events) {
        this.pool = pool;
        this.events = events;
    }

    /** Names a task by its class: its {@code toString} is user code, and may hold secrets. */
    static String nameOf(Object code) {
        return NAMES.get(code.getClass());
    }

    void taskFailed(String task, Throwable failure) {
        failed.increment();
        report(task, "a task failed: " + task, failure);
    }

    void taskTimedOut(String task, Throwable failure) {
        timedOut.increment();
        report(task, "a task timed out: " + task, failure);
    }

    void report(String task, String line, Throwable failure) {
        events.log(Level.WARNING, line, failure);
        events.fire(listener -> listener.onTaskFailure(pool, task, failure));
    }

    /** Never throws, so that the worker goes on to be replaced. */
    void workerCrashed(String thread, Throwable error) {
        try {
            crashes.increment();
            events.log(CRASH, "worker " + thread + " crashed, and is replaced", error);
            events.fire(listener -> listener.onThreadCrash(pool, thread, error));
        } catch (OutOfMemoryError | LinkageError noRoomToReport) {
            // The count of crashes still shows it.
        }
    }

    void resized(int from, int to, String reason) {
        if (from != to) {
            SizeChange change = new SizeChange(from, to, reason);
            lastSizeChange = change;
            events.fire(listener -> listener.onResize(pool, change));
        }
    }

    /** Counts a job that was ended by somebody other than its runner. */
    void discarded(Job<?> job) {
        // A future that its holder completed still has the task's code.
        job.withdraw();
        if (job.claimAsCancelled()) {
            cancelled.increment();
        }
    }
}
