package dev.millpond.pool.internal;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.ResourceFactory;
import dev.millpond.pool.ResourceFunction;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A pool of any object: the engine, with {@link Lease} as its handle. */
public final class LeasingPool<T> extends ForwardingControl implements Pool<T> {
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
    protected PoolControl control() {
        return engine;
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
