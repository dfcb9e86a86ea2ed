package dev.millpond.thread.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.monitor.internal.Chain;
import dev.millpond.monitor.internal.Monitor;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.thread.internal.Job.Ending;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Takes a pool from running, through shut down (tasks are refused), closed (no timer waits, so the queue is closed) and
 * drained (it is empty too), to terminated: the last worker has gone, the last events are delivered and the monitor has let go.
 */
final class Lifecycle {
    /** How long to wait for threads that are about to finish. */
    private static final long GRACE_NANOS = 500_000_000;

    /** One call of {@code shutdownNow}. If it throws, the next call or the next tick goes on from where it was. */
    private static final class HandBack {
        final Chain.Link<HandBack> link = new Chain.Link<>(this);

        /** What was queued. The first {@link #done} are cancelled, and a Runnable has replaced each that could still run. */
        final List<Object> tasks = new ArrayList<>();

        int done;
        volatile boolean failed;
    }

    private final PoolRuntime runtime;
    private final Monitor.Watch watch;
    private final Engine engine;
    private final WaitingSubmitters waiting;
    private final Lines lines;
    private final Timers timers;
    private final EndlessTasks endless;
    private final TaskServices services;
    private final String wasShutDown;

    /** Threads that finished their work during the shutdown, but may not have ended yet. */
    private final Queue<Thread> ending = new ConcurrentLinkedQueue<>();

    @GuardedBy("this")
    private final Chain<HandBack> handBacks = new Chain<>();

    /** Awaited on this object's monitor: a stack overflow in one waiter of a JDK latch can strand the others. */
    private volatile boolean terminated;

    Lifecycle(
            PoolRuntime runtime,
            Monitor.Watch watch,
            Engine engine,
            WaitingSubmitters waiting,
            Lines lines,
            Timers timers,
            EndlessTasks endless,
            TaskServices services) {
        this.runtime = runtime;
        this.watch = watch;
        this.engine = engine;
        this.waiting = waiting;
        this.lines = lines;
        this.timers = timers;
        this.endless = endless;
        this.services = services;
        this.wasShutDown = "Thread pool " + runtime.events().name() + " was shut down";
    }

    boolean isTerminated() {
        return terminated;
    }

    void shutdown() {
        engine.refuseTasks();
        waiting.wakeFirst();
        timers.shutDown();
        closeQueueUnlessTimersWait();
        endless.cancelAll();
    }

    private void closeQueueUnlessTimersWait() {
        if (!timers.hasWaiting()) {
            engine.closeQueue(null);
        }
    }

    List<Runnable> shutdownNow() {
        HandBack call = beginHandBack();
        try {
            engine.refuseTasks();
            List<Runnable> notYetDue = timers.handBackWaiting();
            engine.closeQueue(call.tasks);
            lines.drainTo(call.tasks);
            waiting.wakeFirst();
            // Before the interrupts, so that endless tasks end as cancelled and not as failed.
            endless.cancelAll();
            for (Worker worker : engine.census().workers()) {
                Thread thread = worker.thread;
                if (thread != null) {
                    thread.interrupt();
                }
            }
            // Last, because a future's callbacks may do anything, even wait for the pool to terminate.
            for (; call.done < call.tasks.size(); call.done++) {
                Object task = call.tasks.get(call.done);
                if (task instanceof Job<?> job) {
                    cancel(job, call);
                } else if (task instanceof Timer<?> timer) {
                    call.tasks.set(call.done, Objects.requireNonNullElse(timers.handBack(timer), task));
                } else if (task instanceof Runnable) {
                    services.places().freeCancelled();
                }
            }
            List<Runnable> unstarted = new ArrayList<>();
            for (Object task : call.tasks) {
                if (task instanceof Runnable work) {
                    unstarted.add(work);
                }
            }
            unstarted.addAll(notYetDue);
            shutdown();
            synchronized (this) {
                call.link.remove();
            }
            return unstarted;
        } catch (Throwable failure) {
            call.failed = true;
            throw failure;
        }
    }

    private synchronized HandBack beginHandBack() {
        for (HandBack call : handBacks.toList()) {
            if (call.failed) {
                call.failed = false;
                return call;
            }
        }
        HandBack call = new HandBack();
        handBacks.add(call.link);
        return call;
    }

    private void cancel(Job<?> job, HandBack call) {
        Ending cancellation = new Ending(new CancellationException(wasShutDown), Ending.Cause.CANCEL);
        try {
            Object code = job.isDone() ? null : job.end(cancellation, false);
            if (code != null) {
                job.settle(cancellation);
                call.tasks.set(call.done, job.handBack(code));
            } else {
                job.discard();
            }
        } finally {
            cancellation.released = true;
        }
    }

    /** As {@link #shutdownNow}, but cancels the tasks that are futures, since no caller gets the list. Returns its size. */
    private int shutdownNowAndDrop() {
        List<Runnable> dropped = shutdownNow();
        for (Runnable task : dropped) {
            if (task instanceof Future<?> future) {
                future.cancel(false);
            }
        }
        return dropped.size();
    }

    private synchronized boolean isHandingBack() {
        return handBacks.size() > 0;
    }

    private synchronized boolean hasFailedHandBack() {
        return isHandingBack() && handBacks.toList().stream().anyMatch(call -> call.failed);
    }

    /** Takes a shutdown further: closes the queue once no timer waits, and finishes what an error cut short. */
    void tick() {
        // A shutdownNow in progress must get to the timers first, to hand them back.
        if (engine.isShutdown() && !isHandingBack()) {
            if (timers.isShutDown() && endless.count() == 0) {
                closeQueueUnlessTimersWait();
            } else {
                // An error has cut the shutdown short, or it is still going on. It may run futures' callbacks.
                runtime.execute(this::shutdown);
            }
        }
        if (hasFailedHandBack()) {
            runtime.execute(this::finishFailedHandBack);
        }
    }

    private void finishFailedHandBack() {
        if (hasFailedHandBack()) {
            int dropped = shutdownNowAndDrop();
            runtime.events()
                    .log(Level.WARNING, "an error cut shutdownNow short, so " + dropped + " tasks were dropped", null);
        }
    }

    /** Has {@link #awaitTermination} wait for the calling thread to end. */
    void threadEnding() {
        if (engine.isShutdown()) {
            ending.add(Thread.currentThread());
        }
    }

    void terminate() {
        try {
            threadEnding();
            // Waits for a shutdownNow in progress: if that fails, no tick will come to finish it.
            for (long start = System.nanoTime(); isHandingBack() && System.nanoTime() - start < GRACE_NANOS; ) {
                finishFailedHandBack();
                Thread.interrupted(); // An interrupt from shutdownNow would turn this wait into a spin.
                LockSupport.parkNanos(1_000_000);
            }
        } finally {
            release();
        }
    }

    private void release() {
        try {
            watch.cancel();
            Thread timerThread = timers.alarm.stop();
            if (timerThread != null) {
                ending.add(timerThread);
            }
            services.counters().logRepeats();
            runtime.close();
        } finally {
            synchronized (this) {
                terminated = true;
                notifyAll();
            }
        }
    }

    /** Holds off termination meanwhile, since no report of a cancellation would get out after it. */
    private void refuseTasksAndCancelTimers() {
        TaskThread closer = new TaskThread();
        try {
            engine.callerStarts(closer);
            engine.refuseTasks();
            int delayed = timers.cancelAll();
            if (delayed > 0) {
                String tasks = delayed == 1 ? "1 delayed task that was" : delayed + " delayed tasks that were";
                runtime.events().log(Level.INFO, "is closing, and cancelled " + tasks + " not yet due", null);
            }
        } finally {
            closer.finished = true;
            engine.callerEnded(closer);
        }
    }

    void close() {
        refuseTasksAndCancelTimers();
        shutdown();
        if (engine.owns(Thread.currentThread())) {
            return;
        }
        boolean interrupted = false;
        for (boolean done = false; !done; ) {
            try {
                done = awaitTermination(Long.MAX_VALUE);
            } catch (InterruptedException e) {
                if (!interrupted) {
                    interrupted = true;
                    shutdownNowAndDrop();
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    boolean awaitTermination(long nanos) throws InterruptedException {
        long deadline = System.nanoTime() + Math.max(0, nanos);
        synchronized (this) {
            while (!terminated) {
                long left = deadline - System.nanoTime();
                if (left <= 0) {
                    return false;
                }
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        }
        long now = System.nanoTime();
        long graceEnds = now + Math.min(GRACE_NANOS, deadline - now);
        for (Thread thread : ending) {
            if (thread.isAlive() && thread != Thread.currentThread()) {
                TimeUnit.NANOSECONDS.timedJoin(thread, graceEnds - System.nanoTime());
            }
        }
        ending.removeIf(thread -> !thread.isAlive());
        return true;
    }
}
