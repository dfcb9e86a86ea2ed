package dev.millpond.thread.internal;

import org.jspecify.annotations.Nullable;

/** A job with a name, a time limit or a decorator. */
final class ManagedJob<T extends @Nullable Object> extends Job<T> {
    final String name;

    /** In nanoseconds; 0 means no limit. */
    final long queueTimeout;

    final long runTimeout;
    final boolean endless;

    /** Its limit in the queue, if it has one. Set once it is accepted. */
    volatile Deadlines.@Nullable Deadline queueDeadline;

    /** What it runs in, together with the stages of its future. */
    final @Nullable AgentTrace trace;

    ManagedJob(TaskCode<T> code, long queueTimeout, long runTimeout, boolean endless) {
        super(code);
        this.name = code.name();
        this.trace = code.trace();
        this.queueTimeout = queueTimeout;
        this.runTimeout = runTimeout;
        this.endless = endless;
    }

    @SuppressWarnings("unchecked") // The constructor's argument.
    private TaskCode<T> cast(Object code) {
        return (TaskCode<T>) code;
    }

    /** Returns the code without its decorator, for a thread that has a context of its own. */
    Object undecorated(Object code) {
        return TaskCode.of(name, cast(code).plain(), given(code), null, trace);
    }

    @Nullable
    Runnable given(Object code) {
        return cast(code).given();
    }

    @Override
    T call(Object code) throws Exception {
        return cast(code).decorated().call();
    }

    @Override
    String name(Object code) {
        return name;
    }

    @Override
    Runnable handBack(Object code) {
        return cast(code).handBack();
    }
}
