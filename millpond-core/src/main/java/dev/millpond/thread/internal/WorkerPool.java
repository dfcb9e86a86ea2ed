package dev.millpond.thread.internal;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.thread.Task;
import dev.millpond.thread.TaskOptions;
import dev.millpond.thread.ThreadPool;
import dev.millpond.thread.ThreadPoolSettings;
import dev.millpond.thread.ThreadPoolStats;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The thread pool's face: it gives each task the lightest form that will do, and hands the rest to its parts. */
public final class WorkerPool implements ThreadPool {
    final Parts parts;
    private final @Nullable UnaryOperator<Runnable> decorator;

    /** Makes a pool that has no workers yet, and that the monitor does not tick. */
    WorkerPool(Plan plan) {
        this.parts = new Parts(plan);
        this.decorator = plan.decorator();
        parts.sizer.updateLimit();
    }

    /** Starts a pool and its first workers. */
    public static ThreadPool start(Plan plan) {
        WorkerPool pool = new WorkerPool(plan);
        Throwable failure = pool.parts.starter.startFirst(pool.parts.limits.min());
        if (failure == null) {
            try {
                pool.parts.watch.start();
                return pool;
            } catch (OutOfMemoryError refused) {
                failure = refused;
            }
        }
        pool.shutdown();
        throw new IllegalStateException("Thread pool " + plan.name() + " cannot start its threads", failure);
    }

    @Override
    public void execute(Runnable task) {
        Objects.requireNonNull(task, "task");
        Limits limits = parts.limits;
        if (isPlain(limits)) {
            parts.admission.admit(task, limits);
            return;
        }
        Callable<Object> code = Executors.callable(() -> Runner.runGiven(task));
        admit(new ManagedJob<>(
                ManagedJob.Code.of(code, task, decorator),
                Ledger.nameOf(task),
                hidesFuture(task) ? 0 : limits.queueTimeout(),
                limits.runTimeout()));
    }

    /** Such a task must not expire: its future is out of reach, and would stay pending for ever. */
    private static boolean hidesFuture(Runnable task) {
        return task instanceof CompletableFuture.AsynchronousCompletionTask
                || (task instanceof Future<?> && task.getClass().getNestHost() == ExecutorCompletionService.class);
    }

    @Override
    public CompletableFuture<@Nullable Void> runTask(Task task) {
        Limits limits = parts.limits;
        return isPlain(limits) ? admit(new Job.OfTask(task), limits) : runTask(TaskOptions.defaults(), task);
    }

    @Override
    public CompletableFuture<@Nullable Void> runTask(TaskOptions options, Task task) {
        return this.<@Nullable Void>manage(options, task, () -> {
            task.run();
            return null;
        });
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> callTask(TaskOptions options, Callable<T> task) {
        return manage(options, task, task);
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submit(Callable<T> task) {
        Limits limits = parts.limits;
        return isPlain(limits) ? admit(new Job.OfCallable<>(task), limits) : callTask(TaskOptions.defaults(), task);
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submit(Runnable task, T result) {
        Limits limits = parts.limits;
        return isPlain(limits)
                ? admit(new Job.WithResult<T>(task, result), limits)
                : manage(TaskOptions.defaults(), task, Executors.callable(task, result));
    }

    @Override
    public CompletableFuture<?> submit(Runnable task) {
        Limits limits = parts.limits;
        return isPlain(limits)
                ? this.<@Nullable Void>admit(new Job.OfRunnable(task), limits)
                : manage(TaskOptions.defaults(), task, Executors.callable(task));
    }

    private boolean isPlain(Limits limits) {
        return decorator == null && (limits.queueTimeout() | limits.runTimeout()) == 0;
    }

    private <T extends @Nullable Object> Job<T> admit(Job<T> job, Limits limits) {
        parts.admission.admit(job, limits);
        return job;
    }

    private <T extends @Nullable Object> Job<T> manage(TaskOptions options, Object task, Callable<T> code) {
        Objects.requireNonNull(task, "task");
        Limits limits = parts.limits;
        ManagedJob<T> job = new ManagedJob<>(
                ManagedJob.Code.of(code, null, decorator),
                options.name().orElseGet(() -> Ledger.nameOf(task)),
                options.queueTimeout().map(Setting::nanos).orElse(limits.queueTimeout()),
                options.runTimeout().map(Setting::nanos).orElse(limits.runTimeout()));
        admit(job);
        return job;
    }

    private void admit(ManagedJob<?> job) {
        parts.admission.admit(job, parts.limits);
        parts.deadlines.enterQueue(job);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks) throws InterruptedException {
        return invokeAll(tasks, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException {
        return new Invocation<T>(this, tasks, unit.toNanos(timeout)).all();
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks) throws InterruptedException, ExecutionException {
        try {
            return invokeAny(tasks, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
        } catch (TimeoutException afterCenturies) {
            throw new ExecutionException(afterCenturies);
        }
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return new Invocation<T>(this, tasks, unit.toNanos(timeout)).any();
    }

    @Override
    public void shutdown() {
        parts.lifecycle.shutdown();
    }

    @Override
    public List<Runnable> shutdownNow() {
        return parts.lifecycle.shutdownNow();
    }

    @Override
    public boolean isShutdown() {
        return parts.lifecycle.isShutdown();
    }

    @Override
    public boolean isTerminated() {
        return parts.lifecycle.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return parts.lifecycle.awaitTermination(unit.toNanos(timeout));
    }

    @Override
    public void close() {
        parts.lifecycle.close();
    }

    @Override
    public String name() {
        return parts.name;
    }

    @Override
    public Health health() {
        return Reports.health(parts, parts.crew.census());
    }

    @Override
    public ThreadPoolStats stats() {
        return Reports.stats(parts);
    }

    @Override
    public Settings settings() {
        return parts.limits.settings();
    }

    @Override
    public void reconfigure(Settings settings) {
        change(before -> settings);
    }

    @Override
    public void resize(int min, int max) {
        change(before -> before.with(ThreadPoolSettings.MIN_THREADS, min).with(ThreadPoolSettings.MAX_THREADS, max));
    }

    private void change(UnaryOperator<Settings> change) {
        parts.sizer.reconfigure(change);
        parts.admission.roomMade();
        parts.watch.wake();
    }

    @Override
    public void addListener(PoolListener listener) {
        parts.runtime.addListener(listener);
    }

    @Override
    public void removeListener(PoolListener listener) {
        parts.runtime.removeListener(listener);
    }

    @Override
    public String toString() {
        return "ThreadPool " + parts.name + ": " + Reports.state(parts);
    }
}
