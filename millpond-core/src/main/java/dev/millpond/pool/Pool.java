package dev.millpond.pool;

import dev.millpond.config.Settings;
import dev.millpond.pool.internal.ItemFactory;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lends resources, each to one borrower at a time. A borrower only waits: the pool's own threads create, check and
 * destroy, so deadlines and interrupts hold however those calls hang. All methods are thread-safe.
 *
 * @param <T> the resource
 */
public interface Pool<T> extends PoolControl, AutoCloseable {
    /** Starts building a pool of what the factory makes. */
    static <T> PoolBuilder<T> builder(ResourceFactory<T> factory) {
        return new PoolBuilder<>(factory);
    }

    /** Starts building a pool of items, opened with no settings. */
    static <T extends PoolItem> PoolBuilder<T> ofItems(Supplier<T> constructor) {
        return ofItems(constructor, Map.of());
    }

    /** Starts building a pool of items, each opened with these settings. */
    static <T extends PoolItem> PoolBuilder<T> ofItems(Supplier<T> constructor, Map<String, String> settings) {
        return builder(new ItemFactory<>(constructor, settings));
    }

    /**
     * Borrows a resource, waiting up to {@code acquireTimeout}.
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

    /** Returns the settings in force; {@link PoolSettings} declares them. */
    Settings settings();

    /**
     * Replaces all settings in one step; those not set return to their defaults.
     *
     * @throws IllegalArgumentException if they contradict each other; nothing then changes
     */
    void reconfigure(Settings settings);

    /**
     * Closes the pool. Waiters fail at once. Holders get {@code closeGrace} to finish, after which their resources are
     * aborted and destroyed. Returns when everything is destroyed; an interrupt is kept for later.
     */
    @Override
    void close();

    /** As {@link #close()}, with another grace period. */
    void close(Duration grace);
}
