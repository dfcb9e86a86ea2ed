package dev.millpond.pool.internal;

import dev.millpond.config.Secrets;
import dev.millpond.config.Settings;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.pool.KeyedLeaseSource;
import dev.millpond.pool.KeyedPool;
import dev.millpond.pool.KeyedPoolSettings;
import dev.millpond.pool.PoolClosedException;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.ResourceFactory;
import dev.millpond.pool.internal.slot.Gate;
import dev.millpond.pool.internal.slot.Request;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A keyed pool: one engine, and a lender for each key's partition. */
public final class KeyedLeasingPool<K, T> extends PoolOperations<T> implements KeyedPool<K, T>, KeyedLeasing<K, T> {
    private final Function<K, ResourceFactory<T>> factories;
    private final Keys<K, T> keys = new Keys<>();

    /** Starts the pool. */
    public KeyedLeasingPool(Function<K, ResourceFactory<T>> factories, PoolSpec spec) {
        super(new Engine<>(spec, true, false));
        this.factories = factories;
    }

    @Override
    void check(Settings settings) {
        KeyedPoolSettings.check(settings);
    }

    @Override
    public Lender<T> lenderOf(K key) {
        Lender<T> lender = keys.inUse(Objects.requireNonNull(key, "key"));
        return lender != null ? lender : open(key);
    }

    private Lender<T> open(K key) {
        if (isClosed()) {
            throw new PoolClosedException(name());
        }
        ResourceFactory<T> factory = Objects.requireNonNull(factories.apply(key), "the key's factory");
        Lender<T> old = keys.unclosed(key);
        if (old != null) {
            if (old.gateHas(Gate.EVICTED)) {
                // It keeps its partition, so that the resources still on their way out count towards its maximum.
                old.entries().replaceFactory(factory, null);
            }
            return old;
        }
        Events events = engine.runtime.eventsOfKey(name() + "[" + Secrets.mask(String.valueOf(key)) + "]");
        return keys.start(key, new Lender<>(engine, key, events, factory, () -> keys.forget(key)));
    }

    @Override
    public Request request() {
        return Request.PLAIN;
    }

    @Override
    public KeyedLeaseSource<K, T> workload(String name) {
        return new View<>(this, Workloads.request(name(), settings(), name));
    }

    private Optional<PartitionEntries<T>> known(K key) {
        return Optional.ofNullable(keys.inUse(key)).map(Lender::entries);
    }

    @Override
    public Optional<PoolStats> stats(K key) {
        return known(key).map(PartitionEntries::stats);
    }

    @Override
    public Set<K> keys() {
        return keys.stream().collect(Collectors.toUnmodifiableSet());
    }

    @Override
    public int keyCount() {
        return (int) keys.stream().count();
    }

    @Override
    public int size() {
        return places();
    }

    @Override
    public boolean renew(K key) {
        Optional<PartitionEntries<T>> entries = known(key);
        entries.ifPresent(PartitionEntries::renew);
        return entries.isPresent();
    }

    @Override
    public boolean evict(K key) {
        Lender<T> lender = keys.unclosed(key);
        if (lender == null) {
            return false;
        }
        boolean wasInUse = !lender.gateHas(Gate.EVICTED);
        lender.entries().evict();
        return wasInUse;
    }

    @Override
    public void resize(int minPerKey, int maxTotal) {
        change(old -> old.with(PoolSettings.MIN_SIZE, minPerKey).with(KeyedPoolSettings.MAX_TOTAL, maxTotal));
    }

    @Override
    public void resize(int minPerKey, int maxPerKey, int maxTotal) {
        change(old -> resized(old, minPerKey, maxPerKey).with(KeyedPoolSettings.MAX_TOTAL, maxTotal));
    }

    @Override
    public void reconfigure(Settings settings) {
        settings.requireOnly(KeyedPoolSettings.ALL, "a keyed pool");
        change(old -> Settings.defaults().with(PoolSettings.MIN_SIZE, 0).with(settings));
    }

    @Override
    public void close(Duration grace) {
        super.close(grace);
        keys.clear();
    }

    @Override
    public String toString() {
        return "KeyedPool " + name();
    }
}
