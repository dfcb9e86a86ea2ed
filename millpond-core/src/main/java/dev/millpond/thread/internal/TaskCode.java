package dev.millpond.thread.internal;

import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The user's code for a {@link ManagedJob}, with all that was taken from its submitter. A periodic task's runs share one.
 *
 * @param given the Runnable as it was given to {@code execute} or to the scheduler
 */
record TaskCode<T extends @Nullable Object>(
        String name,
        Callable<T> plain,
        Callable<T> decorated,
        @Nullable Runnable given,
        @Nullable AgentTrace trace) {
    /** Calls the decorator, if there is one. */
    static <T extends @Nullable Object> TaskCode<T> of(
            String name,
            Callable<T> plain,
            @Nullable Runnable given,
            @Nullable UnaryOperator<Runnable> decorator,
            @Nullable AgentTrace trace) {
        return new TaskCode<>(name, plain, decorator == null ? plain : new Decorated<>(plain, decorator), given, trace);
    }

    /** Returns a Runnable that does the work once, without the decorator. */
    Runnable handBack() {
        return given != null ? given : Job.asRunnable(plain);
    }
}
