package dev.millpond.pool.internal;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.ResourceFunction;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A pool of any object: the engine, with {@link Lease} as its handle. */
public final class LeasingPool<T> extends PoolOperations<T> implements Pool<T> {
    private final Lender<T> lender;

    /** Lends from a pool that has started. */
    public LeasingPool(Lender<T> lender) {
        super(lender.engine());
        this.lender = lender;
    }

    @Override
    public Lease<T> acquire() throws InterruptedException {
        SlotLease.checkInterrupt();
        return SlotLease.of(lender.acquire());
    }

    @Override
    public Lease<T> acquire(Duration timeout) throws InterruptedException {
        SlotLease.checkInterrupt();
        return SlotLease.of(lender.acquire(Setting.nanos(timeout)));
    }

    @Override
    public Optional<Lease<T>> tryAcquire() {
        return SlotLease.ifLent(lender.tryAcquire());
    }

    @Override
    public <R extends @Nullable Object, E extends Exception> R call(ResourceFunction<? super T, R, E> work)
            throws E, InterruptedException {
        SlotLease.checkInterrupt();
        return SlotLease.of(lender.acquire()).call(work);
    }

    @Override
    public void reconfigure(Settings settings) {
        change(old -> settings.requireOnly(PoolSettings.ALL, "a resource pool"));
    }

    @Override
    public String toString() {
        return "Pool " + name();
    }
}
