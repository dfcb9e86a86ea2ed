package dev.millpond.jdbc.internal;

import dev.millpond.config.Setting;
import dev.millpond.jdbc.internal.handle.ConnectionHandle;
import dev.millpond.jdbc.internal.session.ConnectionSpec;
import dev.millpond.jdbc.internal.session.ResetLog;
import dev.millpond.jdbc.internal.session.Session;
import dev.millpond.jdbc.internal.session.SessionFactory;
import dev.millpond.jdbc.internal.session.Warnings;
import dev.millpond.jmx.PoolMBeans;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.pool.PoolClosedException;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.PoolException;
import dev.millpond.pool.PoolRefusedException;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.PoolTimeoutException;
import dev.millpond.pool.internal.Lender;
import dev.millpond.pool.internal.PoolOperations;
import dev.millpond.pool.internal.slot.Request;
import dev.millpond.pool.internal.slot.Slot;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A started data source: the engine with JDBC's factory, handles and exceptions. */
public final class ConnectionPool {
    private final SessionFactory factory;
    private final Lender<Session> lender;
    private final PoolOperations<Session> engine;
    private final MonotonicClock clock;
    private final long initializationFailTimeout;

    /** Starts the pool. */
    public ConnectionPool(PoolSpec poolSpec, ConnectionSpec spec, long initializationFailTimeout, boolean suspended)
            throws SQLException {
        PoolSettings.check(poolSpec.settings());
        this.clock = poolSpec.clock();
        this.initializationFailTimeout = initializationFailTimeout;
        this.factory = new SessionFactory(poolSpec.name(), spec, clock);
        this.lender = Lender.start(factory, poolSpec.withSettings(factory.limit(poolSpec.settings())), suspended);
        this.engine = new EmbeddedOperations(lender.engine(), factory);
        factory.limitBy(() -> engine.change(unchanged -> unchanged));
        factory.suspectAllBy(lender.entries()::suspectAll);
    }

    /** Returns the error for a borrow from a closed pool. */
    public static SQLException closed(String name) {
        return new SQLException("MillpondDataSource (" + name + ") has been closed.");
    }

    /** Lends a connection. */
    public Connection borrow() throws SQLException {
        try {
            Slot<Session> slot = factory.hasConnected() ? lender.acquire() : acquireFirst();
            try {
                return ConnectionHandle.of(slot);
            } catch (Error full) {
                slot.dropped = Slot.ANY_LEASE;
                throw full;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException(engine.name() + " - Interrupted during connection acquisition", e);
        } catch (PoolException e) {
            SQLException error = translate(e);
            error.addSuppressed(e); // JDBC has one type for a timeout and a refusal; this tells them apart.
            throw error;
        }
    }

    /** Borrows from a pool that has never connected, where a failure is most likely a mistake in its configuration. */
    private Slot<Session> acquireFirst() throws InterruptedException, SQLException {
        if (initializationFailTimeout < 0) {
            return lender.acquire();
        }
        long start = clock.nanoTime();
        long timeout = lender.timeoutOf(Request.PLAIN);
        try {
            return lender.acquireOrFail(Request.PLAIN, timeout);
        } catch (PoolRefusedException refused) {
            if (factory.hasConnected()) {
                return lender.acquire(); // Another attempt has worked meanwhile.
            }
            if (!(refused.getCause() instanceof SQLException cause)) {
                throw refused;
            }
            long patience = initializationFailTimeout == 0
                    ? timeout
                    : Setting.nanos(Duration.ofMillis(initializationFailTimeout));
            long left = patience - (clock.nanoTime() - start);
            if (initializationFailTimeout == 1 || left <= 0 || factory.failedInSetUp(cause)) {
                throw cause;
            }
            return acquireWithin(left);
        }
    }

    private Slot<Session> acquireWithin(long nanos) throws InterruptedException, SQLException {
        try {
            return lender.acquire(Request.PLAIN, nanos);
        } catch (PoolException failed) {
            if (initializationFailTimeout > 0 && failed.getCause() instanceof SQLException cause) {
                throw cause;
            }
            throw failed;
        }
    }

    private SQLException translate(PoolException failure) {
        if (failure instanceof PoolClosedException) {
            return closed(engine.name());
        }
        // Alerts and retry rules match HikariCP's wording.
        String outcome = failure instanceof PoolTimeoutException ? "timed out" : "refused";
        String message =
                engine.name() + " - Connection is not available, request " + outcome + ". " + failure.getMessage();
        String whyOne = factory.whyOneConnection();
        if (whyOne != null) {
            message += "\nThe pool is held to one connection, because " + whyOne
                    + ". Close it before borrowing again, or give the database a name that connections can share.";
        }
        if (!(failure.getCause() instanceof SQLException cause)) {
            return new SQLTransientConnectionException(message, failure.getCause());
        }
        SQLException error =
                new SQLTransientConnectionException(message, cause.getSQLState(), cause.getErrorCode(), cause);
        error.setNextException(cause);
        return error;
    }

    /** Ends a borrow whose connection is broken; false if it is not from this pool. */
    public boolean repair(Connection connection, Throwable cause) {
        if (connection instanceof ConnectionHandle handle && handle.isFrom(lender.entries())) {
            handle.repair(cause);
            return true;
        }
        return false;
    }

    /** Ends a borrow and has its connection replaced. */
    public void evict(Connection connection) {
        if (connection instanceof ConnectionHandle handle && handle.isFrom(lender.entries())) {
            handle.evict();
        }
    }

    /**
     * Applies changed properties.
     *
     * @throws IllegalArgumentException if they are unusable; nothing then changes
     */
    public void reconfigure(ConnectionSpec next) {
        PoolSettings.check(next.settings());
        ConnectionSpec before = factory.spec();
        try {
            factory.use(next);
        } catch (SQLException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        engine.change(old -> next.settings());
        if (!next.fits(before)) {
            engine.renew();
        } else if (!next.credentials().equals(before.credentials())
                || !Objects.equals(next.provider(), before.provider())) {
            lender.entries().retryNow();
        }
    }

    /** Publishes the data source through JMX, until it closes. */
    public void publish(PoolControl dataSource) {
        try {
            var unused = PoolMBeans.register(dataSource);
        } catch (RuntimeException refused) {
            Warnings.warn(engine.name() + ": cannot register its MBean: " + refused);
        }
    }

    /** Returns the engine, for an operator's calls. */
    public PoolControl control() {
        return engine;
    }

    /** Returns the counts of resets and replacements. */
    public ResetLog resetLog() {
        return factory.log();
    }

    /** Tells whether a connection has ever been made. */
    public boolean hasConnected() {
        return factory.hasConnected();
    }

    /** Returns the DataSource that connections come from, unless that is a driver. */
    public @Nullable DataSource dataSource() {
        return factory.dataSource();
    }

    /** Closes the pool. */
    public void close(Duration grace) {
        engine.close(grace);
        factory.close();
    }
}
