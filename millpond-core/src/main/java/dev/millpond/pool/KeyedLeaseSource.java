package dev.millpond.pool;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The ways to borrow from a {@link KeyedPool}, or from one of its {@linkplain Workload workloads}. Thread-safe.
 *
 * @param <K> the key
 * @param <T> the resource
 */
public interface KeyedLeaseSource<K, T> {
    /** Borrows one of the key's resources; see {@link LeaseSource#acquire()}. */
    Lease<T> acquire(K key) throws InterruptedException;

    /** As {@link #acquire(Object)}, with another time limit. */
    Lease<T> acquire(K key, Duration timeout) throws InterruptedException;

    /** Borrows one of the key's idle resources; see {@link LeaseSource#tryAcquire()}. */
    Optional<Lease<T>> tryAcquire(K key);

    /** Does work with one of the key's resources; see {@link LeaseSource#call}. */
    <R extends @Nullable Object, E extends Exception> R call(K key, ResourceFunction<? super T, R, E> work)
            throws E, InterruptedException;

    /** Borrows one of the key's resources with no thread waiting; see {@link LeaseSource#acquireAsync()}. */
    CompletableFuture<Lease<T>> acquireAsync(K key);

    /** As {@link #acquireAsync(Object)}, with another time limit. */
    CompletableFuture<Lease<T>> acquireAsync(K key, Duration timeout);

    /** See {@link LeaseSource#acquireAsync(Duration, Executor)}. */
    CompletableFuture<Lease<T>> acquireAsync(K key, Duration timeout, Executor executor);

    /** Does asynchronous work with one of the key's resources; see {@link LeaseSource#callAsync}. */
    <R extends @Nullable Object> CompletableFuture<R> callAsync(
            K key, ResourceFunction<? super T, ? extends CompletionStage<R>, ?> work);
}
