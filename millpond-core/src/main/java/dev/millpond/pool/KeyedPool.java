package dev.millpond.pool;

import dev.millpond.config.Settings;
import dev.millpond.monitor.PoolStats;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * A pool for each key, such as a host or a tenant, with a cap for each and one in total. A busy key takes over the
 * capacity of idle ones, a key with nothing gets its turn, and a key that is no longer used is forgotten. Each key
 * heals by itself, and its methods behave as those of {@link Pool} do. Thread-safe.
 *
 * <p>As a {@link PoolControl} it stands for all its keys together: its statistics are sums, with {@code minPerKey} as the
 * minimum and {@code maxTotal} as the maximum. It is degraded while any key is failing, and down when all are.
 *
 * @param <K> the key; it needs {@code equals} and {@code hashCode}, and must not change once it has been used. Its
 *     {@code toString} appears in errors.
 * @param <T> the resource
 */
public interface KeyedPool<K, T> extends KeyedLeaseSource<K, T>, PoolControl, AutoCloseable {
    /**
     * Starts building a keyed pool.
     *
     * @param factories gives a key's factory; it runs on the key's first borrower, so it must not block
     */
    static <K, T> KeyedPoolBuilder<K, T> builder(Function<K, ResourceFactory<T>> factories) {
        return new KeyedPoolBuilder<>(factories);
    }

    /** Returns the way to borrow for a workload, whose reserve and maximum hold within each key; see {@link Pool#workload}. */
    KeyedLeaseSource<K, T> workload(String name);

    /** Returns a snapshot of the key's pool, unless the key is unknown or forgotten. */
    Optional<PoolStats> stats(K key);

    /** Returns the keys that are remembered now, in no order. */
    Set<K> keys();

    /** Returns how many keys are remembered. */
    int keyCount();

    /** Returns how many resources are open, or being opened or closed, over all keys. */
    int size();

    /**
     * Replaces one key's resources, as {@link #renew()} does for all.
     *
     * @return whether the key was known
     */
    boolean renew(K key);

    /**
     * Forgets a key, and destroys its resources: idle ones now, and lent ones as they come back. Borrowers that are waiting
     * are still served. A later borrow starts the key again, with a new factory.
     *
     * @return whether the key was known
     */
    boolean evict(K key);

    /** Changes the minimum for each key and the total, in one step. */
    @Override
    void resize(int minPerKey, int maxTotal);

    /**
     * Changes all three limits in one step. A surplus goes as it becomes idle.
     *
     * @throws IllegalArgumentException if one is out of range, or the minimum exceeds another; nothing then changes
     */
    void resize(int minPerKey, int maxPerKey, int maxTotal);

    /** Returns the settings in force; {@link KeyedPoolSettings} declares them. */
    Settings settings();

    /** Replaces all settings in one step; see {@link Pool#reconfigure}. Here {@code minSize} is 0 unless it is set. */
    void reconfigure(Settings settings);

    /** Closes the pools of all keys, with one grace period; see {@link Pool#close()}. */
    @Override
    void close();

    /** As {@link #close()}, with another grace period. */
    void close(Duration grace);
}
