package dev.millpond.thread.internal;

import dev.millpond.config.Setting;
import dev.millpond.monitor.internal.TracingAgent;
import dev.millpond.thread.Task;
import dev.millpond.thread.TaskOptions;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Gives each task the lightest form that will do. Call it on the submitter's thread, since it calls the decorator. */
final class Jobs {
    private final Engine engine;
    private final @Nullable UnaryOperator<Runnable> decorator;

    Jobs(Engine engine, @Nullable UnaryOperator<Runnable> decorator) {
        this.engine = engine;
        this.decorator = decorator;
    }

    boolean isPlain(Limits limits) {
        return decorator == null && !TracingAgent.isPresent() && (limits.queueTimeout() | limits.runTimeout()) == 0;
    }

    /** Makes the job for a Runnable given to {@code execute}, in a pool that is not plain. */
    ManagedJob<?> given(Runnable task, Limits limits) {
        long queueTimeout = hidesFuture(task) ? 0 : limits.queueTimeout();
        return new ManagedJob<>(
                codeOf(task, decorator, AgentTrace.capture()), queueTimeout, limits.runTimeout(), false);
    }

    /** Such a task must not expire: its future is out of reach, and would stay pending for ever. */
    private static boolean hidesFuture(Runnable task) {
        return task instanceof CompletableFuture.AsynchronousCompletionTask
                || (task instanceof Future<?> && task.getClass().getNestHost() == ExecutorCompletionService.class);
    }

    static Callable<@Nullable Void> callable(Task task) {
        return () -> {
            task.run();
            return null;
        };
    }

    /** Makes the job that calls {@code code}, which stands for {@code task}. */
    <T extends @Nullable Object> ManagedJob<T> managed(TaskOptions options, Object task, Callable<T> code) {
        long queueTimeout = nanosOr(options.queueTimeout(), engine.limits().queueTimeout());
        return jobOf(codeOf(options, task, code, AgentTrace.capture()), options, queueTimeout);
    }

    /** Calls no user code, so any thread may call this. */
    <T extends @Nullable Object> ManagedJob<T> jobOf(TaskCode<T> code, TaskOptions options, long queueTimeout) {
        long runTimeout = options.isEndless() ? 0 : engine.limits().runTimeout();
        return new ManagedJob<>(code, queueTimeout, nanosOr(options.runTimeout(), runTimeout), options.isEndless());
    }

    /** Uses no lambda: on a full stack, linking one that boxes can leave a class of the JDK unusable. */
    private static long nanosOr(Optional<Duration> time, long otherwise) {
        return time.isPresent() ? Setting.nanos(time.get()) : otherwise;
    }

    <T extends @Nullable Object> TaskCode<T> codeOf(
            TaskOptions options, Object task, Callable<T> code, @Nullable AgentTrace trace) {
        Objects.requireNonNull(task, "task");
        Optional<String> name = options.name();
        return TaskCode.of(name.isPresent() ? name.get() : Job.nameOf(task), code, null, decorator, trace);
    }

    static TaskCode<Object> codeOf(
            Runnable given, @Nullable UnaryOperator<Runnable> decorator, @Nullable AgentTrace trace) {
        return TaskCode.of(
                Job.nameOf(given), Executors.callable(() -> Runner.runGiven(given)), given, decorator, trace);
    }

    /** Returns the {@link Timer#task} for a Runnable. */
    Object forTimer(Runnable task, @Nullable AgentTrace trace) {
        Objects.requireNonNull(task, "task");
        return decorator == null && trace == null ? task : codeOf(task, decorator, trace);
    }
}
