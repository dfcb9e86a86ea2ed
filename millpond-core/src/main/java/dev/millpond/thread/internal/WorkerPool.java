package dev.millpond.thread.internal;

import dev.millpond.config.Settings;
import dev.millpond.config.SettingsException;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.internal.Monitor;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.thread.OrderedExecutor;
import dev.millpond.thread.Scheduler;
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
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The thread pool's face: it wires the parts together. */
public final class WorkerPool implements ThreadPool {
    static {
        Preload.run();
    }

    // Open to the package for tests, which take the steps of a race by hand.
    final TaskQueue queue = new TaskQueue(TaskQueue.SEGMENT_SIZE);
    final WaitingSubmitters waiting = new WaitingSubmitters();
    final Signals signals;
    final Places places;
    final Lines lines;
    final Timers timers;
    final Engine engine;
    final Tick tick;

    private final EndlessTasks endless = new EndlessTasks();
    private final PoolRuntime runtime;
    private final Monitor.Watch watch;
    private final TaskServices services;
    private final Reports reports;
    private final Submitter submitter;
    private final Scheduler scheduler;
    private final Starter starter;
    private final @Nullable VirtualStarter virtualStarter;
    private final Lifecycle lifecycle;

    /** Makes a pool that starts no workers until its engine is opened, and that the monitor does not tick. */
    WorkerPool(PoolSpec spec, @Nullable UnaryOperator<Runnable> decorator, @Nullable ThreadFactory factory) {
        boolean virtual = spec.settings().get(ThreadPoolSettings.VIRTUAL_THREADS);
        if (virtual && (factory != null || spec.policy() != null)) {
            throw new SettingsException(
                    ThreadPoolSettings.VIRTUAL_THREADS, " cannot be combined with a threadFactory or a sizingPolicy");
        }
        Object lock = new Object();
        Callbacks callbacks = new Callbacks();
        runtime = new PoolRuntime(spec, "dev.millpond.thread", lock);
        watch = runtime.watch(runtime.events(), callbacks);
        signals = new Signals(watch::wake);
        TaskCounters counters = new TaskCounters(runtime.events());
        Deadlines deadlines =
                new Deadlines(spec.name(), runtime.clock(), runtime::execute, watch::wake, counters, this::state);
        places = new Places(queue, waiting, deadlines);
        services = new TaskServices(runtime.clock(), new Timing(), deadlines, counters, places);
        engine = new Engine(lock, spec, runtime, queue, signals, places, callbacks);
        reports = new Reports(runtime.events(), watch, engine, queue, services);
        lines = new Lines(places, queue, signals);
        Admission admission = new Admission(engine, lines, waiting, endless, services, reports);
        Jobs jobs = new Jobs(engine, decorator);
        submitter = new Submitter(engine, jobs, admission, null);
        timers = new Timers(spec.name(), engine, queue, services, jobs, this::makesDaemons, watch::wake);
        scheduler = new PoolScheduler(this, timers, jobs, admission);
        lifecycle = new Lifecycle(runtime, watch, engine, waiting, lines, timers, endless, services);
        starter = new Starter(spec, factory, engine, lifecycle, this::loopOf);
        virtualStarter = virtual ? new VirtualStarter(spec.name(), engine, lifecycle, this::loopOf) : null;
        tick = new Tick(runtime, engine, queue, signals, services, reports, starter::usualStartNanos);
    }

    /** The calls that go from a part to one that is made after it. */
    private final class Callbacks implements Watched, Engine.Listener {
        @Override
        public long tick(long now, long pausedNanos) {
            waiting.advance();
            long forTimers = timers.alarm.tick();
            lifecycle.tick();
            return Math.min(forTimers, tick.run(now, pausedNanos));
        }

        @Override
        public void startVirtual(Worker worker) {
            Objects.requireNonNull(virtualStarter).start(worker);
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

    private boolean makesDaemons() {
        return virtualStarter != null || starter.makesDaemons();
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
        submitter.execute(task);
    }

    @Override
    public CompletableFuture<@Nullable Void> runTask(Task task) {
        return submitter.runTask(task);
    }

    @Override
    public CompletableFuture<@Nullable Void> runTask(TaskOptions options, Task task) {
        return submitter.runTask(options, task);
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> callTask(TaskOptions options, Callable<T> task) {
        return submitter.callTask(options, task);
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submit(Callable<T> task) {
        return submitter.submit(task);
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submit(Runnable task, T result) {
        return submitter.submit(task, result);
    }

    @Override
    public CompletableFuture<?> submit(Runnable task) {
        return submitter.submit(task);
    }

    @Override
    public OrderedExecutor inOrder(Object key) {
        return submitter.withKey(key);
    }

    @Override
    public Scheduler scheduler() {
        return scheduler;
    }

    /** Tells whether no task is due, queued or running, apart from endless ones. */
    boolean isIdle() {
        int allowed = endless.count();
        // A worker is still busy while it runs the callbacks of a task that has ended. Timers pass to workers and back.
        return !timers.isBusy()
                && engine.unfinishedTasks() <= allowed
                && engine.census().busy() <= allowed
                && !timers.isBusy();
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
