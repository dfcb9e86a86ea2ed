package dev.millpond.pool.internal;

import dev.millpond.config.Settings;
import dev.millpond.pool.LeaseSource;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.internal.slot.Request;

/** A pool of any object: the engine, with {@link dev.millpond.pool.Lease} as its handle. */
public final class LeasingPool<T> extends PoolOperations<T> implements Pool<T>, Leasing<T> {
    private final Lender<T> lender;

    /** Lends from a pool that has started. */
    public LeasingPool(Lender<T> lender) {
        super(lender.engine());
        this.lender = lender;
    }

    @Override
    public Lender<T> lender() {
        return lender;
    }

    @Override
    public Request request() {
        return Request.PLAIN;
    }

    @Override
    public LeaseSource<T> workload(String name) {
        return new View<>(lender, Workloads.request(name(), settings(), name));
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
