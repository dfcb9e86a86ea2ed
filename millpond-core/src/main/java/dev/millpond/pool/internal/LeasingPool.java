package dev.millpond.pool.internal;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.PoolStats;
import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.ResourceFactory;
import dev.millpond.pool.ResourceFunction;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A pool of any object: the engine, with {@link Lease} as its handle. */
public final class LeasingPool<T> implements Pool<T> {
    private final Engine<T> engine;

    /** Starts the pool. */
    public LeasingPool(ResourceFactory<T> factory, Blueprint blueprint) {
        this.engine = Engine.start(factory, blueprint);
    }

    static void checkInterrupt() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException("Interrupted before borrowing");
        }
    }

    @Override
    public Lease<T> acquire() throws InterruptedException {
        checkInterrupt();
        return SlotLease.of(engine.acquire());
    }

    @Override
    public Lease<T> acquire(Duration timeout) throws InterruptedException {
        checkInterrupt();
        return SlotLease.of(engine.acquire(Setting.nanos(timeout)));
    }

    @Override
    public Optional<Lease<T>> tryAcquire() {
        return tryLease(engine);
    }

    static <T> Optional<Lease<T>> tryLease(Engine<T> engine) {
        Slot<T> slot = engine.tryAcquire();
        return slot == null ? Optional.empty() : Optional.of(SlotLease.of(slot));
    }

    @Override
    public <R extends @Nullable Object, E extends Exception> R call(ResourceFunction<? super T, R, E> work)
            throws E, InterruptedException {
        checkInterrupt();
        return SlotLease.of(engine.acquire()).call(work);
    }

    @Override
    public String name() {
        return engine.name();
    }

    @Override
    public Health health() {
        return engine.health();
    }

    @Override
    public PoolStats stats() {
        return engine.stats();
    }

    @Override
    public void resize(int min, int max) {
        engine.resize(min, max);
    }

    @Override
    public void renew() {
        engine.renew();
    }

    @Override
    public void suspend() {
        engine.suspend();
    }

    @Override
    public boolean drain(Duration timeout) throws InterruptedException {
        return engine.drain(timeout);
    }

    @Override
    public void resume() {
        engine.resume();
    }

    @Override
    public void addListener(PoolListener listener) {
        engine.addListener(listener);
    }

    @Override
    public void removeListener(PoolListener listener) {
        engine.removeListener(listener);
    }

    @Override
    public void addTimer(BorrowTimer timer) {
        engine.addTimer(timer);
    }

    @Override
    public void removeTimer(BorrowTimer timer) {
        engine.removeTimer(timer);
    }

    @Override
    public Settings settings() {
        return engine.settings();
    }

    @Override
    public void reconfigure(Settings settings) {
        engine.reconfigure(settings);
    }

    @Override
    public void close() {
        close(settings().get(PoolSettings.CLOSE_GRACE));
    }

    @Override
    public void close(Duration grace) {
        engine.close(grace);
    }

    @Override
    public String toString() {
        return engine.toString();
    }
}
