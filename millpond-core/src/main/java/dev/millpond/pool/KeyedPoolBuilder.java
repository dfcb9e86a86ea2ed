package dev.millpond.pool;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.Sizing;
import dev.millpond.pool.internal.Blueprint;
import dev.millpond.pool.internal.KeyedEngines;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;

/**
 * Builds a {@link KeyedPool}. Not thread-safe.
 *
 * @param <K> the key
 * @param <T> the resource
 */
public final class KeyedPoolBuilder<K, T> {
    private static final Setting<Integer> MAX_PER_KEY =
            Setting.integer("maxPerKey", 10, 1, Integer.MAX_VALUE, "The most resources open at once for one key.");
    private static final Setting<Integer> MAX_TOTAL =
            Setting.integer("maxTotal", 100, 1, Integer.MAX_VALUE, "The most resources open at once for all keys.");

    private final Function<K, ResourceFactory<T>> factories;
    private final BlueprintDraft draft = new BlueprintDraft();

    KeyedPoolBuilder(Function<K, ResourceFactory<T>> factories) {
        this.factories = Objects.requireNonNull(factories, "factories");
        draft.set(PoolSettings.MIN_SIZE, 0);
    }

    /** Names the pool in threads, logs and errors. */
    public KeyedPoolBuilder<K, T> name(String name) {
        draft.name(name);
        return this;
    }

    /** Sets the most resources open at once for one key; the default is 10. */
    public KeyedPoolBuilder<K, T> maxPerKey(int count) {
        return set(PoolSettings.MAX_SIZE, MAX_PER_KEY.check(count));
    }

    /** Sets the most resources open at once for all keys; the default is 100. */
    public KeyedPoolBuilder<K, T> maxTotal(int count) {
        return set(MAX_TOTAL, count);
    }

    /** Sets {@link PoolSettings#ACQUIRE_TIMEOUT}. */
    public KeyedPoolBuilder<K, T> acquireTimeout(Duration time) {
        return set(PoolSettings.ACQUIRE_TIMEOUT, time);
    }

    /** Sets {@link PoolSettings#IDLE_TIMEOUT}, which is also how long an unused key is remembered. */
    public KeyedPoolBuilder<K, T> idleTimeout(Duration time) {
        return set(PoolSettings.IDLE_TIMEOUT, time);
    }

    /** Sets further {@link PoolSettings} for every key's pool. */
    public KeyedPoolBuilder<K, T> settings(Settings values) {
        draft.set(values);
        return this;
    }

    /** Adds a listener, which hears every key's pool under the name {@code name[key]}. */
    public KeyedPoolBuilder<K, T> listener(PoolListener listener) {
        draft.add(listener);
        return this;
    }

    /** Replaces the system's clock, for tests. */
    public KeyedPoolBuilder<K, T> clock(MonotonicClock clock) {
        draft.clock(clock);
        return this;
    }

    /**
     * Starts the pool, which is empty until its first borrow.
     *
     * @throws IllegalArgumentException if the settings would keep resources for a key that is not used
     */
    public KeyedPool<K, T> build() {
        Blueprint blueprint = draft.finish();
        Settings settings = blueprint.settings();
        if (settings.get(PoolSettings.MIN_SIZE) > 0
                || settings.get(PoolSettings.MIN_IDLE) > 0
                || settings.get(PoolSettings.SIZING) == Sizing.FIXED) {
            throw new IllegalArgumentException("A keyed pool keeps nothing for an unused key,"
                    + " so minSize and minIdle must be 0 and sizing must not be fixed");
        }
        return new KeyedEngines<>(factories, blueprint, settings.get(MAX_TOTAL));
    }

    private <V> KeyedPoolBuilder<K, T> set(Setting<V> setting, V value) {
        draft.set(setting, value);
        return this;
    }
}
