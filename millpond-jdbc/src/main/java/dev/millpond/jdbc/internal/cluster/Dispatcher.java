package dev.millpond.jdbc.internal.cluster;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.jdbc.ServerStats.State;
import dev.millpond.jdbc.internal.ConnectionPool;
import dev.millpond.jdbc.internal.cluster.Routes.Route;
import dev.millpond.jdbc.internal.handle.ConnectionHandle;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.pool.PoolException;
import dev.millpond.pool.PoolRefusedException;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.PoolTimeoutException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** What runs on a borrower's thread: it chooses a server and borrows there, and chooses again if it must, within one deadline. */
final class Dispatcher {
    /** How often a borrower with no server to wait for looks whether its connection has been closed. */
    private static final long LOOK_EVERY = 20_000_000;

    private final String name;
    private final Cluster cluster;
    private final PoolClock clock;
    private final long initializationFailTimeout;

    // The borrowers that no pool has counted.
    final AtomicInteger waiting = new AtomicInteger();
    final LongAdder timeouts = new LongAdder();
    final LongAdder refusals = new LongAdder();

    private volatile boolean closed;

    Dispatcher(String name, Cluster cluster, PoolClock clock, long initializationFailTimeout) {
        this.name = name;
        this.cluster = cluster;
        this.clock = clock;
        this.initializationFailTimeout = initializationFailTimeout;
    }

    void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    void checkOpen() throws SQLException {
        if (closed) {
            throw ConnectionPool.closed(name);
        }
    }

    /** Borrows for a connection within its workload's timeout, or within {@code limit} if that is shorter. */
    Claim claim(Binding connection, Need need, long limit) throws SQLException {
        long start = clock.now();
        Routes routes = cluster.routes();
        long timeout = Math.min(limit, routes.servers.get(0).pool.timeoutOf(connection.workload));
        for (long now = start; ; now = clock.now(), routes = cluster.routes()) {
            checkOpen();
            connection.checkOpen();
            long left = timeout - (now - start);
            if (left <= 0) {
                throw timedOut("had no server to lend from", timeout, routes.explain());
            }
            Route route = routes.choose(need);
            if (route == null && initializationFailTimeout > 1 && !cluster.hasConnected()) {
                // As in a single pool, the wait for a first connection has a limit of its own.
                awaitRoute(connection, need, start, Math.min(limit, Math.max(timeout, initializationNanos())));
                start = cluster.routes().choose(need) == null ? start : clock.now();
                continue;
            }
            if (route == null) {
                awaitRoute(connection, need, start, timeout);
                continue;
            }
            cluster.noteRoute(route, need, now);
            Claim claim = new Claim(route, need, connection.workload, now, timeout);
            boolean served = false;
            try {
                route.server().claims.add(claim);
                connection.waitsWith(claim);
                checkOpen();
                served = borrow(connection, claim, route, left) && isStillRight(claim, route, routes);
            } finally {
                if (!served) {
                    claim.release();
                }
            }
            if (served) {
                (need.readOnly() ? route.server().reads : route.server().writes).increment();
                return claim;
            }
        }
    }

    /** Returns false if the borrower must choose again. */
    private boolean borrow(Binding connection, Claim claim, Route route, long left) throws SQLException {
        Server server = claim.server;
        long patience = left;
        try {
            if (claim.need.readOnly() && !route.isReplica() && route.report() != null) {
                ReadPermits.Permit permit = claim.requestPermit();
                patience -= permit.isGranted() ? 0 : await(permit, claim, left);
                if (!permit.isGranted()) {
                    return false;
                }
            }
            ConnectionHandle lent = server.pool.borrow(connection.workload, connection.state, patience, claim);
            claim.hold(lent);
            return true;
        } catch (SQLException failure) {
            if (claim.wasWoken()) {
                return false;
            }
            // A replica that cannot connect leaves its reads to the others, even if it fails fast.
            if (route.isReplica()
                    && !server.isStalled()
                    && !Thread.currentThread().isInterrupted()
                    && server.pool.control().stats().lastFailure().isPresent()) {
                server.noteStall(clock.now());
                return false;
            }
            throw failure;
        }
    }

    /** Waits until the permit is granted or the claim is woken, and returns how long that took. */
    private long await(ReadPermits.Permit permit, Claim claim, long left) throws SQLException {
        long start = clock.now();
        try {
            joinWaiters("all the connections that reads may have of the primary are in use");
            while (!permit.isGranted() && !claim.wasWoken()) {
                if (Thread.interrupted()) {
                    throw ConnectionPool.interrupted(name, new InterruptedException());
                }
                long rest = left - (clock.now() - start);
                if (rest <= 0) {
                    throw timedOut(
                            "had no connection for a read",
                            claim.timeout,
                            "No replica could serve it, and " + claim.server.readPermits.explain(claim.workload) + ". "
                                    + cluster.routes().explain());
                }
                LockSupport.parkNanos(this, clock.sleepFor(rest));
            }
            return Math.min(left, clock.now() - start);
        } finally {
            waiting.decrementAndGet();
        }
    }

    /** The claim is set before the routes are read again, so a change of primary either sees it or is seen here. */
    @SuppressWarnings("ReferenceEquality")
    private boolean isStillRight(Claim claim, Route route, Routes chosenFrom) {
        Report expected = route.report();
        if (expected != null && !expected.identity().equals(claim.identity())) {
            // The server has restarted, or its name leads to another.
            claim.handle().evict();
            claim.server.probe().noteStranger(Objects.requireNonNullElse(claim.identity(), ""));
            cluster.doubt(claim.server);
            return false;
        }
        Routes current = cluster.routes();
        return current == chosenFrom
                || (current.keeps(claim.server, claim.need)
                        && (claim.need.readOnly() || current.isPrimary(claim.identity())));
    }

    /** Waits until there is a server to choose, or the time is up. */
    private void awaitRoute(Binding connection, Need need, long start, long timeout) throws SQLException {
        try {
            joinWaiters("there is no server to lend from");
            for (Routes routes = cluster.routes(); routes.choose(need) == null; routes = cluster.routes()) {
                checkOpen();
                connection.checkOpen();
                View view = routes.view;
                long waited = clock.now() - start;
                failIfMisconfigured(view, waited);
                if (view.primary() == null && !view.starting() && settings().get(PoolSettings.FAIL_FAST)) {
                    throw refused("failing fast", routes.explain());
                }
                if (waited >= timeout) {
                    return;
                }
                routes.awaitNext(clock.sleepFor(Math.min(timeout - waited, LOOK_EVERY)));
            }
        } catch (InterruptedException e) {
            throw ConnectionPool.interrupted(name, e);
        } finally {
            waiting.decrementAndGet();
        }
    }

    /** If no server has ever answered, that is most likely a mistake in the configuration, as in a single pool. */
    private void failIfMisconfigured(View view, long waited) throws SQLException {
        SQLException failure = cluster.firstServersFailure();
        if (failure == null || cluster.hasConnected() || view.starting()) {
            return;
        }
        boolean isDue =
                initializationFailTimeout == 1 || (initializationFailTimeout > 1 && waited >= initializationNanos());
        if ((isDue || failure instanceof SQLFeatureNotSupportedException)
                && view.servers().stream().allMatch(server -> server.state() == State.DOWN)) {
            throw new SQLException(failure.getMessage(), failure.getSQLState(), failure.getErrorCode(), failure);
        }
    }

    private long initializationNanos() {
        return Setting.nanos(Duration.ofMillis(initializationFailTimeout));
    }

    /** The caller counts the borrower out again, even if this throws. */
    private void joinWaiters(String why) throws SQLException {
        if (waiting.incrementAndGet() > settings().get(PoolSettings.MAX_WAITERS)) {
            throw refused("maxWaiters are waiting already", why);
        }
    }

    private Settings settings() {
        return cluster.routes().servers.get(0).pool.settings();
    }

    private SQLException timedOut(String what, long timeout, String why) {
        timeouts.increment();
        String message = "Pool " + name + " " + what + " within " + PoolClock.describe(timeout) + ". " + why;
        return error(new PoolTimeoutException(message, cause()));
    }

    private SQLException refused(String how, String why) {
        refusals.increment();
        return error(new PoolRefusedException("Pool " + name + " refused a borrower (" + how + "): " + why, cause()));
    }

    private @Nullable SQLException cause() {
        return cluster.routes().view.primary() == null ? cluster.firstServersFailure() : null;
    }

    private SQLException error(PoolException failure) {
        return ConnectionPool.unavailable(name, failure, null);
    }
}
