package dev.millpond.pool.internal;

import dev.millpond.config.Setting;
import dev.millpond.monitor.PoolStats;
import dev.millpond.pool.KeyedPool;
import dev.millpond.pool.Lease;
import dev.millpond.pool.PoolClosedException;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.ResourceFactory;
import dev.millpond.pool.ResourceFunction;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A keyed pool: an engine for each key, all on one host. A key is forgotten by closing its empty engine. */
public final class KeyedEngines<K, T> implements KeyedPool<K, T> {
    private final Function<K, ResourceFactory<T>> factories;
    private final Blueprint blueprint;
    private final SharedQuota quota;
    private final Host host;

    /** May briefly hold a forgotten engine, which is closed; a borrower that meets one starts another. */
    private final Map<K, Engine<T>> engines = new ConcurrentHashMap<>();

    // Guarded by the host's lock.
    private final Map<Engine<?>, K> remembered = new HashMap<>();

    private volatile boolean closed;

    /** Starts the pool. */
    public KeyedEngines(Function<K, ResourceFactory<T>> factories, Blueprint blueprint, int maxTotal) {
        this.factories = factories;
        this.blueprint = blueprint;
        this.quota = new SharedQuota(maxTotal, this::forget);
        this.host = new Host(blueprint, quota);
    }

    @FunctionalInterface
    private interface Borrow<T, R, E extends Exception> {
        R from(Engine<T> engine) throws E;
    }

    private <R, E extends Exception> R borrow(K key, Borrow<T, R, E> borrow) throws E {
        Objects.requireNonNull(key, "key");
        while (true) {
            Engine<T> engine = engines.get(key);
            if (engine == null) {
                ResourceFactory<T> factory = Objects.requireNonNull(factories.apply(key), "the key's factory");
                String name = blueprint.name() + "[" + key + "]";
                engine = engines.computeIfAbsent(key, absent -> start(key, name, factory));
            }
            try {
                return borrow.from(engine);
            } catch (PoolClosedException forgotten) {
                if (closed) {
                    throw forgotten;
                }
                engines.remove(key, engine);
            }
        }
    }

    private Engine<T> start(K key, String name, ResourceFactory<T> factory) {
        Engine<T> engine = new Engine<>(name, factory, blueprint, host);
        synchronized (host.lock) {
            if (closed) {
                throw new PoolClosedException(blueprint.name());
            }
            engine.begin();
            remembered.put(engine, key);
        }
        return engine;
    }

    /** Called on a tick, under the lock. The map calls the key's code, so that part runs on a pool thread. */
    private void forget(Engine<?> engine) {
        K key = Objects.requireNonNull(remembered.remove(engine));
        engine.setGate(Engine.CLOSED, true);
        Runnable rest = () -> {
            engine.watch.cancel();
            engines.remove(key, engine);
        };
        host.threads.execute(rest);
    }

    @Override
    public Lease<T> acquire(K key) throws InterruptedException {
        return lease(key);
    }

    private SlotLease<T> lease(K key) throws InterruptedException {
        LeasingPool.checkInterrupt();
        return SlotLease.of(borrow(key, Engine::acquire));
    }

    @Override
    public Lease<T> acquire(K key, Duration timeout) throws InterruptedException {
        LeasingPool.checkInterrupt();
        return SlotLease.of(borrow(key, engine -> engine.acquire(Setting.nanos(timeout))));
    }

    @Override
    public Optional<Lease<T>> tryAcquire(K key) {
        return borrow(key, LeasingPool::tryLease);
    }

    @Override
    public <R extends @Nullable Object, E extends Exception> R call(K key, ResourceFunction<? super T, R, E> work)
            throws E, InterruptedException {
        return lease(key).call(work);
    }

    @Override
    public Optional<PoolStats> stats(K key) {
        return Optional.ofNullable(engines.get(key)).map(Engine::stats);
    }

    @Override
    public int keyCount() {
        return engines.size();
    }

    @Override
    public int size() {
        synchronized (host.lock) {
            return quota.total();
        }
    }

    @Override
    public void close() {
        List<Engine<?>> open;
        synchronized (host.lock) {
            closed = true;
            open = List.copyOf(remembered.keySet());
        }
        new Shutdown(host, open).run(blueprint.settings().get(PoolSettings.CLOSE_GRACE), blueprint.settings());
        engines.clear();
    }

    @Override
    public String toString() {
        return "KeyedPool " + blueprint.name();
    }
}
