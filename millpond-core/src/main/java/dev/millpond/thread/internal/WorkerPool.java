package dev.millpond.thread.internal;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.internal.Monitor;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.thread.Task;
import dev.millpond.thread.TaskOptions;
import dev.millpond.thread.ThreadPool;
import dev.millpond.thread.ThreadPoolSettings;
import dev.millpond.thread.ThreadPoolStats;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The thread pool's face: it wires the parts together, and gives each task the lightest form that will do. */
public final class WorkerPool implements ThreadPool {
    static {
        Preload.run();
    }

    // Open to the package for tests, which take the steps of a race by hand.
    final TaskQueue queue = new TaskQueue(TaskQueue.SEGMENT_SIZE);
    final WaitingSubmitters waiting = new WaitingSubmitters();
    final Signals signals;
    final Deadlines deadlines;
    final Engine engine;
    final Tick tick;

    private final PoolRuntime runtime;
    private final Monitor.Watch watch;
    private final TaskServices services;
    private final Reports reports;
    private final Admission admission;
    private final Starter starter;
    private final Lifecycle lifecycle;
    private final @Nullable UnaryOperator<Runnable> decorator;

    /** Makes a pool that starts no workers until its engine is opened, and that the monitor does not tick. */
    WorkerPool(PoolSpec spec, @Nullable UnaryOperator<Runnable> decorator, @Nullable ThreadFactory factory) {
        this.decorator = decorator;
        Object lock = new Object();
        Callbacks callbacks = new Callbacks();
        runtime = new PoolRuntime(spec, "dev.millpond.thread", lock);
        watch = runtime.watch(runtime.events(), callbacks);
        signals = new Signals(watch::wake);
        TaskCounters counters = new TaskCounters(runtime.events());
        deadlines = new Deadlines(spec.name(), runtime.clock(), runtime::execute, watch::wake, counters, this::state);
        services = new TaskServices(runtime.clock(), new Timing(), deadlines, counters);
        engine = new Engine(lock, spec, runtime, queue, signals, new Removals(queue, counters, deadlines), callbacks);
        reports = new Reports(runtime.events(), watch, engine, queue, services);
        admission = new Admission(engine, queue, waiting, services, reports);
        lifecycle = new Lifecycle(runtime, watch, engine, waiting, services);
        starter = new Starter(spec, factory, engine, lifecycle, this::loopOf);
        tick = new Tick(runtime, engine, queue, signals, services, reports, starter::usualStartNanos);
    }

    /** The calls that go from a part to one that is made after it. */
    private final class Callbacks implements Watched, Engine.Listener {
        @Override
        public long tick(long now, long pausedNanos) {
            waiting.advance();
            lifecycle.tick();
            return tick.run(now, pausedNanos);
        }

        @Override
        public void startWorker() {
            starter.startOne();
        }

        @Override
        public void terminate() {
            lifecycle.terminate();
        }
    }

    WorkLoop loopOf(Worker worker) {
        return new WorkLoop(worker, engine, queue, signals, waiting, services);
    }

    private String state() {
        return reports.state();
    }

    /** Starts a pool and its first workers. */
    public static ThreadPool start(
            PoolSpec spec, @Nullable UnaryOperator<Runnable> decorator, @Nullable ThreadFactory factory) {
        WorkerPool pool = new WorkerPool(spec, decorator, factory);
        try {
            pool.starter.startFirst(pool.engine.limits().min());
            pool.engine.open();
            pool.watch.start();
            return pool;
        } catch (Throwable failure) {
            pool.shutdown();
            throw new IllegalStateException("Thread pool " + spec.name() + " cannot start its threads", failure);
        }
    }

    @Override
    public void execute(Runnable task) {
        Objects.requireNonNull(task, "task");
        Limits limits = engine.limits();
        if (isPlain(limits)) {
            admission.admit(task, limits);
            return;
        }
        Callable<Object> code = Executors.callable(() -> Runner.runGiven(task));
        admit(new ManagedJob<>(
                ManagedJob.Code.of(code, task, decorator),
                Job.nameOf(task),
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
        Limits limits = engine.limits();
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
        Limits limits = engine.limits();
        return isPlain(limits) ? admit(new Job.OfCallable<>(task), limits) : callTask(TaskOptions.defaults(), task);
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submit(Runnable task, T result) {
        Limits limits = engine.limits();
        return isPlain(limits)
                ? admit(new Job.WithResult<T>(task, result), limits)
                : manage(TaskOptions.defaults(), task, Executors.callable(task, result));
    }

    @Override
    public CompletableFuture<?> submit(Runnable task) {
        Limits limits = engine.limits();
        return isPlain(limits)
                ? this.<@Nullable Void>admit(new Job.OfRunnable(task), limits)
                : manage(TaskOptions.defaults(), task, Executors.callable(task));
    }

    private boolean isPlain(Limits limits) {
        return decorator == null && (limits.queueTimeout() | limits.runTimeout()) == 0;
    }

    private <T extends @Nullable Object> Job<T> admit(Job<T> job, Limits limits) {
        admission.admit(job, limits);
        return job;
    }

    private <T extends @Nullable Object> Job<T> manage(TaskOptions options, Object task, Callable<T> code) {
        Objects.requireNonNull(task, "task");
        Limits limits = engine.limits();
        ManagedJob<T> job = new ManagedJob<>(
                ManagedJob.Code.of(code, null, decorator),
                options.name().orElseGet(() -> Job.nameOf(task)),
                nanosOr(options.queueTimeout(), limits.queueTimeout()),
                nanosOr(options.runTimeout(), limits.runTimeout()));
        admit(job);
        return job;
    }

    /** Uses no lambda: on a full stack, linking one that boxes can leave a class of the JDK unusable. */
    private static long nanosOr(Optional<Duration> time, long otherwise) {
        return time.isPresent() ? Setting.nanos(time.get()) : otherwise;
    }

    private void admit(ManagedJob<?> job) {
        admission.admit(job, engine.limits());
        deadlines.enterQueue(job);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks) throws InterruptedException {
        return invokeAll(tasks, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException {
        return new Invocation<T>(this::submit, tasks, unit.toNanos(timeout)).all();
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
        return new Invocation<T>(this::submit, tasks, unit.toNanos(timeout)).any();
    }

    @Override
    public void shutdown() {
        lifecycle.shutdown();
    }

    @Override
    public List<Runnable> shutdownNow() {
        return lifecycle.shutdownNow();
    }

    @Override
    public boolean isShutdown() {
        return engine.isShutdown();
    }

    @Override
    public boolean isTerminated() {
        return lifecycle.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return lifecycle.awaitTermination(unit.toNanos(timeout));
    }

    @Override
    public void close() {
        lifecycle.close();
    }

    @Override
    public boolean ownsCurrentThread() {
        return engine.owns(Thread.currentThread());
    }

    @Override
    public String name() {
        return reports.name();
    }

    @Override
    public Health health() {
        return reports.health(engine.census());
    }

    @Override
    public ThreadPoolStats stats() {
        return reports.stats(engine.census());
    }

    @Override
    public Settings settings() {
        return engine.limits().settings();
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
        engine.reconfigure(change);
        waiting.wakeFirst();
        watch.wake();
    }

    @Override
    public void addListener(PoolListener listener) {
        runtime.addListener(listener);
    }

    @Override
    public void removeListener(PoolListener listener) {
        runtime.removeListener(listener);
    }

    @Override
    public String toString() {
        return "ThreadPool " + reports.name() + ": " + reports.state();
    }
}
