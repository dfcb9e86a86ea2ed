package dev.millpond.pool;

import dev.millpond.config.Settings;
import dev.millpond.pool.internal.ItemFactory;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Lends resources, each to one borrower at a time. A borrower only waits: the pool's own threads create, check and
 * destroy, so deadlines and interrupts hold however those calls hang. All methods are thread-safe.
 *
 * @param <T> the resource
 */
public interface Pool<T> extends LeaseSource<T>, PoolControl, AutoCloseable {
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
     * Returns the way to borrow for a workload. If that is later removed, its borrowers count as the default's.
     *
     * @throws IllegalArgumentException if the pool has no workload of this name
     */
    LeaseSource<T> workload(String name);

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
