package dev.millpond.pool;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The ways to borrow from a {@link Pool}, or from one of its {@linkplain Workload workloads}. Thread-safe.
 *
 * @param <T> the resource
 */
public interface LeaseSource<T> {
    /**
     * Borrows a resource, waiting up to the workload's timeout, or else {@code acquireTimeout}.
     *
     * @throws InterruptedException if the thread is interrupted, before or while it waits
     * @throws PoolException if time runs out, or the pool refuses or is closed
     */
    Lease<T> acquire() throws InterruptedException;

    /** As {@link #acquire()}, with another time limit. */
    Lease<T> acquire(Duration timeout) throws InterruptedException;

    /**
     * Borrows an idle resource, if there is one. It waits for no holder and no creation, only for the check of an idle
     * resource, and then 100 ms at most. A miss makes the pool grow, if it may.
     *
     * @throws PoolClosedException if the pool is closed
     */
    Optional<Lease<T>> tryAcquire();

    /**
     * Borrows a resource, does the work and gives the resource back. If the work throws, the resource is checked
     * before its next use, or repaired if the factory calls that failure fatal. The work is never repeated.
     */
    <R extends @Nullable Object, E extends Exception> R call(ResourceFunction<? super T, R, E> work)
            throws E, InterruptedException;

    /**
     * Borrows as {@link #acquire()} does, in the same queue, but no thread waits. With an idle resource the future is
     * complete at once. Otherwise one of the pool's helper threads completes it, with a lease or a {@link PoolException}.
     *
     * <p>Cancelling it, or completing it as {@code orTimeout} does, gives up the borrow. So does doing that to all the stages
     * that depend directly on it, while nobody has called {@link Lease#get()}. Later stages do not reach it, so in a
     * longer chain prefer {@link #callAsync}.
     */
    CompletableFuture<Lease<T>> acquireAsync();

    /** As {@link #acquireAsync()}, with another time limit. */
    CompletableFuture<Lease<T>> acquireAsync(Duration timeout);

    /**
     * As {@link #acquireAsync(Duration)}, but after a wait the executor completes the future. If it refuses, the resource
     * goes back and the future fails.
     */
    CompletableFuture<Lease<T>> acquireAsync(Duration timeout, Executor executor);

    /**
     * Borrows as {@link #acquireAsync()} does, starts the work, and gives the resource back when the work's stage ends. A
     * failure is treated as in {@link #call}. Cancelling the result gives up a wait, but does not stop work that has begun,
     * which keeps its resource until it ends.
     */
    <R extends @Nullable Object> CompletableFuture<R> callAsync(
            ResourceFunction<? super T, ? extends CompletionStage<R>, ?> work);
}
