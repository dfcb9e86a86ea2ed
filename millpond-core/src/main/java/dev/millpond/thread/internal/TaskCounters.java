package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.Events;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicLong;

/** Counts and reports what is out of the ordinary. Tasks that simply complete are counted by their workers. */
final class TaskCounters {
    final AtomicLong failed = new AtomicLong();
    final AtomicLong cancelled = new AtomicLong();
    final AtomicLong timedOut = new AtomicLong();
    final AtomicLong refused = new AtomicLong();
    final AtomicLong crashes = new AtomicLong();
    final AtomicLong ranOnCaller = new AtomicLong();
    final AtomicLong completedOnCaller = new AtomicLong();

    private final Events events;

    TaskCounters(Events events) {
        this.events = events;
    }

    void report(String task, String what, Throwable failure) {
        events.log(Level.WARNING, what + task, failure);
        events.fire(listener -> listener.onTaskFailure(events.name(), task, failure));
    }

    /** Never throws, so that the worker goes on to be replaced. */
    void workerCrashed(String thread, Throwable error) {
        try {
            crashes.incrementAndGet();
            events.log(Level.ERROR, "worker " + thread + " crashed, and is replaced", error);
            events.fire(listener -> listener.onThreadCrash(events.name(), thread, error));
        } catch (VirtualMachineError | LinkageError noRoomToReport) {
            // The count of crashes still shows it.
        }
    }

    /** Counts a job that was ended by somebody other than its runner. */
    void discarded(Job<?> job) {
        if (job.discard()) {
            cancelled.incrementAndGet();
        }
    }
}
