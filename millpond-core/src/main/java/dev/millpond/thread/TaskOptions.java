package dev.millpond.thread;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A task's name and time limits. A limit that is not set here is the pool's. Immutable, so tasks may share one. */
public final class TaskOptions {
    private static final TaskOptions DEFAULTS = new TaskOptions(null, null, null);

    private final @Nullable String name;
    private final @Nullable Duration queueTimeout;
    private final @Nullable Duration runTimeout;

    private TaskOptions(@Nullable String name, @Nullable Duration queueTimeout, @Nullable Duration runTimeout) {
        this.name = name;
        this.queueTimeout = queueTimeout;
        this.runTimeout = runTimeout;
    }

    /** Returns the options in which nothing is set. */
    public static TaskOptions defaults() {
        return DEFAULTS;
    }

    /** Returns options that name a task in logs, errors and events. */
    public static TaskOptions named(String name) {
        return new TaskOptions(Objects.requireNonNull(name, "name"), null, null);
    }

    /** Returns a copy that overrides {@link ThreadPoolSettings#QUEUE_TIMEOUT}; zero means no limit. */
    public TaskOptions withQueueTimeout(Duration time) {
        return new TaskOptions(name, ThreadPoolSettings.QUEUE_TIMEOUT.check(time), runTimeout);
    }

    /** Returns a copy that overrides {@link ThreadPoolSettings#RUN_TIMEOUT}; zero means no limit. */
    public TaskOptions withRunTimeout(Duration time) {
        return new TaskOptions(name, queueTimeout, ThreadPoolSettings.RUN_TIMEOUT.check(time));
    }

    /** Returns the task's name, if it has one. */
    public Optional<String> name() {
        return Optional.ofNullable(name);
    }

    /** Returns the task's own limit on its time in the queue, if it has one. */
    public Optional<Duration> queueTimeout() {
        return Optional.ofNullable(queueTimeout);
    }

    /** Returns the task's own limit on its running time, if it has one. */
    public Optional<Duration> runTimeout() {
        return Optional.ofNullable(runTimeout);
    }
}
