package dev.millpond.jdbc.internal;

import dev.millpond.config.Settings;
import dev.millpond.jdbc.internal.fleet.FleetBudget;
import dev.millpond.jdbc.internal.session.Session;
import dev.millpond.jdbc.internal.session.SessionFactory;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.pool.internal.Engine;
import dev.millpond.pool.internal.PoolOperations;
import java.time.Duration;
import java.util.function.UnaryOperator;

/**
 * An operator's calls, with what JDBC adds. A drain closes an embedded database's file, a private database limits the pool, and the
 * connection to its fleet is renewed and drained with the others.
 */
final class JdbcOperations extends PoolOperations<Session> {
    final FleetBudget fleet;
    private final SessionFactory factory;

    JdbcOperations(PoolSpec poolSpec, Engine<Session> engine, SessionFactory factory) {
        super(engine);
        this.factory = factory;
        this.fleet = new FleetBudget(poolSpec, this);
    }

    @Override
    public synchronized void change(UnaryOperator<Settings> change) {
        super.change(old -> factory.limit(change.apply(old)));
    }

    @Override
    public void renew() {
        super.renew();
        fleet.renew();
    }

    @Override
    public boolean drain(Duration timeout) throws InterruptedException {
        factory.keepFilesOpen(false);
        long start = System.nanoTime();
        boolean drained = super.drain(timeout);
        return fleet.drain(timeout.minusNanos(System.nanoTime() - start)) && drained;
    }

    @Override
    public void resume() {
        factory.keepFilesOpen(true);
        super.resume();
        fleet.resume();
    }

    @Override
    public void close(Duration grace) {
        fleet.closeAround(() -> super.close(grace));
    }
}
