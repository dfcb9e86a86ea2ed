package dev.millpond.thread.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One call of {@code invokeAll} or {@code invokeAny}. However it ends, the tasks that are not done are cancelled. */
final class Invocation<T extends @Nullable Object> {
    private final Function<Callable<T>, CompletableFuture<T>> submit;
    private final List<Callable<T>> tasks;
    private final List<Future<T>> futures = new ArrayList<>();
    private final long start = System.nanoTime();
    private final long timeout;

    Invocation(
            Function<Callable<T>, CompletableFuture<T>> submit,
            Collection<? extends Callable<T>> tasks,
            long timeoutNanos) {
        this.submit = submit;
        this.tasks = new ArrayList<>(tasks);
        this.timeout = Math.max(0, timeoutNanos);
        this.tasks.forEach(task -> Objects.requireNonNull(task, "task"));
    }

    List<Future<T>> all() throws InterruptedException {
        try {
            for (Callable<T> task : tasks) {
                futures.add(left() > 0 ? submit.apply(task) : new CompletableFuture<T>());
            }
            for (Future<T> future : futures) {
                try {
                    future.get(left(), TimeUnit.NANOSECONDS);
                } catch (ExecutionException | CancellationException kept) {
                    // The future keeps it for the caller.
                } catch (TimeoutException e) {
                    break;
                }
            }
            return futures;
        } finally {
            cancelAll();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    T any() throws InterruptedException, ExecutionException, TimeoutException {
        if (tasks.isEmpty()) {
            throw new IllegalArgumentException("invokeAny needs at least one task");
        }
        BlockingQueue<Future<T>> done = new LinkedBlockingQueue<>();
        try {
            for (int failed = 0; ; ) {
                Future<T> finished = done.poll();
                if (finished == null && futures.size() < tasks.size() && (futures.isEmpty() || left() > 0)) {
                    CompletableFuture<T> future = submit.apply(tasks.get(futures.size()));
                    futures.add(future);
                    future.whenComplete((result, failure) -> done.add(future));
                    continue;
                }
                finished = finished != null ? finished : done.poll(left(), TimeUnit.NANOSECONDS);
                if (finished == null) {
                    throw new TimeoutException("No task completed in time");
                }
                try {
                    return finished.get();
                } catch (ExecutionException | CancellationException e) {
                    if (++failed == tasks.size()) {
                        throw e instanceof ExecutionException last ? last : new ExecutionException(e);
                    }
                }
            }
        } finally {
            cancelAll();
        }
    }

    private long left() {
        return timeout - (System.nanoTime() - start);
    }

    /** Last first, so that a worker freed by one cancellation does not start the next task. */
    private void cancelAll() {
        for (int i = futures.size() - 1; i >= 0; i--) {
            futures.get(i).cancel(true);
        }
    }
}
