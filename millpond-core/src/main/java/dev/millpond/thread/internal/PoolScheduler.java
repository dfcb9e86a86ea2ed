package dev.millpond.thread.internal;

import static dev.millpond.config.Setting.nanos;

import dev.millpond.thread.Scheduler;
import dev.millpond.thread.Task;
import dev.millpond.thread.TaskOptions;
import dev.millpond.thread.ThreadPool;
import dev.millpond.thread.internal.Timer.Plan;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A pool as a {@link Scheduler}: it checks what is to be scheduled, and passes everything else on. Only a task that runs
 * once takes its submitter's trace, which a periodic one would prolong for ever.
 */
final class PoolScheduler implements Scheduler {
    private final ThreadPool pool;
    private final Timers timers;
    private final Jobs jobs;
    private final Admission admission;

    PoolScheduler(ThreadPool pool, Timers timers, Jobs jobs, Admission admission) {
        this.pool = pool;
        this.timers = timers;
        this.jobs = jobs;
        this.admission = admission;
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        return add(Plan.ONCE, unit.toNanos(delay), jobs.forTimer(task, AgentTrace.capture()));
    }

    @Override
    public <T extends @Nullable Object> ScheduledFuture<T> schedule(Callable<T> task, long delay, TimeUnit unit) {
        return add(
                Plan.ONCE, unit.toNanos(delay), jobs.codeOf(TaskOptions.defaults(), task, task, AgentTrace.capture()));
    }

    @Override
    public <T extends @Nullable Object> ScheduledFuture<T> schedule(
            TaskOptions options, Duration delay, Callable<T> task) {
        Plan plan = new Plan(checked(options), 0, false);
        return add(plan, nanos(delay), jobs.codeOf(options, task, task, AgentTrace.capture()));
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, long initialDelay, long period, TimeUnit unit) {
        Plan plan = periodic(TaskOptions.defaults(), unit.toNanos(period), true);
        return add(plan, unit.toNanos(initialDelay), jobs.forTimer(task, null));
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, long initialDelay, long delay, TimeUnit unit) {
        Plan plan = periodic(TaskOptions.defaults(), unit.toNanos(delay), false);
        return add(plan, unit.toNanos(initialDelay), jobs.forTimer(task, null));
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(
            TaskOptions options, Duration initialDelay, Duration period, Task task) {
        return add(periodic(options, nanos(period), true), initialDelay, task);
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(
            TaskOptions options, Duration initialDelay, Duration delay, Task task) {
        return add(periodic(options, nanos(delay), false), initialDelay, task);
    }

    private static Plan periodic(TaskOptions options, long period, boolean fixedRate) {
        if (period <= 0) {
            throw new IllegalArgumentException("The " + (fixedRate ? "period" : "delay") + " must be more than 0");
        }
        return new Plan(checked(options), Math.min(period, Timers.LONGEST), fixedRate);
    }

    private static TaskOptions checked(TaskOptions options) {
        if (options.isEndless()) {
            throw new IllegalArgumentException("A scheduled task cannot be endless; give it to runTask instead");
        }
        if (!options.queueTimeout().orElse(Duration.ZERO).isZero()) {
            throw new IllegalArgumentException("A scheduled task never expires, so it cannot have a queueTimeout");
        }
        return options;
    }

    private ScheduledFuture<?> add(Plan plan, Duration delay, Task task) {
        return add(plan, nanos(delay), jobs.<@Nullable Void>codeOf(plan.options(), task, Jobs.callable(task), null));
    }

    private <T extends @Nullable Object> Timer<T> add(Plan plan, long delay, Object task) {
        Timer<T> timer = new Timer<>(timers, plan, task);
        if (!timers.add(timer, delay)) {
            throw admission.timerRefusal();
        }
        return timer;
    }

    @Override
    public int timers() {
        return timers.count();
    }

    @Override
    public void cancelTimers() {
        timers.cancelAll();
    }

    @Override
    public void execute(Runnable task) {
        pool.execute(task);
    }

    @Override
    public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
        return pool.submit(task);
    }

    @Override
    public <T extends @Nullable Object> Future<T> submit(Runnable task, T result) {
        return pool.submit(task, result);
    }

    @Override
    public Future<?> submit(Runnable task) {
        return pool.submit(task);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks) throws InterruptedException {
        return pool.invokeAll(tasks);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException {
        return pool.invokeAll(tasks, timeout, unit);
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks) throws InterruptedException, ExecutionException {
        return pool.invokeAny(tasks);
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return pool.invokeAny(tasks, timeout, unit);
    }

    @Override
    public void shutdown() {
        pool.shutdown();
    }

    @Override
    public List<Runnable> shutdownNow() {
        return pool.shutdownNow();
    }

    @Override
    public boolean isShutdown() {
        return pool.isShutdown();
    }

    @Override
    public boolean isTerminated() {
        return pool.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return pool.awaitTermination(timeout, unit);
    }

    @Override
    public void close() {
        pool.close();
    }

    @Override
    public String toString() {
        return "Scheduler with " + timers() + " timers on " + pool;
    }
}
