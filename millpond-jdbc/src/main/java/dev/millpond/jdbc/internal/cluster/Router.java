package dev.millpond.jdbc.internal.cluster;

import dev.millpond.config.Setting;
import dev.millpond.jdbc.FleetStats;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.ServerStats;
import dev.millpond.jdbc.ServerStats.Role;
import dev.millpond.jdbc.ServerStats.State;
import dev.millpond.jdbc.SessionState;
import dev.millpond.jdbc.internal.ConnectionPool;
import dev.millpond.jdbc.internal.InnerControl;
import dev.millpond.jdbc.internal.handle.ConnectionHandle;
import dev.millpond.jdbc.internal.session.ConnectionSpec;
import dev.millpond.jdbc.internal.session.ResetLog;
import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.Monitor;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.monitor.internal.PoolThreads;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.pool.PoolSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A started data source that has replicas, or has had them: the wiring, and an operator's calls. When the replicas go it keeps
 * one plain pool, from which the data source borrows directly. The data source's monitor orders changes to it.
 */
public final class Router implements InnerControl {
    private static final long POLL = 2_000_000;

    /** How long a survey lets replicas catch up. */
    private static final long SURVEY = 3_000_000_000L;

    final Freshness freshness;
    final Cluster cluster;
    final Dispatcher dispatcher;

    private final PoolRuntime runtime;
    private final Monitor.Watch watch;
    private final Pools pools;
    private final ServerMaker maker;
    private final ResetLog warnings;

    private volatile Defaults defaults;
    private volatile boolean closed;

    /**
     * Starts a pool for each server.
     *
     * @param plain the data source's pool so far, which is closed when its borrowers are done
     * @param timers those that the plain pool has already
     * @throws IllegalArgumentException if the spec cannot be routed
     * @throws SQLException if no driver takes a URL
     */
    public Router(
            PoolSpec poolSpec,
            ConnectionSpec spec,
            long initializationFailTimeout,
            boolean suspended,
            Freshness freshness,
            @Nullable ConnectionPool plain,
            List<BorrowTimer> timers)
            throws SQLException {
        this(poolSpec, spec, initializationFailTimeout, suspended, freshness, plain, timers, true);
    }

    private Router(
            PoolSpec poolSpec,
            ConnectionSpec spec,
            long initializationFailTimeout,
            boolean suspended,
            Freshness freshness,
            @Nullable ConnectionPool plain,
            List<BorrowTimer> timers,
            boolean logs)
            throws SQLException {
        this.freshness = freshness;
        this.defaults = Defaults.of(spec.settings());
        this.warnings = new ResetLog(poolSpec.name());
        this.runtime = new PoolRuntime(poolSpec, "dev.millpond.jdbc", null);
        this.cluster = new Cluster(runtime, freshness, logs);
        this.maker = new ServerMaker(poolSpec, initializationFailTimeout, runtime, cluster);
        this.pools = new Pools(runtime, suspended, timers, cluster::forget);
        this.dispatcher = new Dispatcher(poolSpec.name(), cluster, runtime.clock(), initializationFailTimeout);
        this.watch = runtime.watch(runtime.events(), this::tick);
        List<Server> servers = maker.serversFor(spec, List.of());
        if (plain != null) {
            pools.adopt(maker.adopt(plain));
        }
        use(servers, spec);
        watch.start();
    }

    /** Tells whether the spec lists any replicas. */
    public static boolean isNeededFor(ConnectionSpec spec) {
        return !spec.settings().get(JdbcSettings.REPLICAS).isEmpty();
    }

    /**
     * Finds what would keep the spec from being routed, without connecting.
     *
     * @throws IllegalArgumentException naming the settings at fault
     * @throws SQLException if no driver takes a URL
     */
    public static void checkServers(ConnectionSpec spec, ClassLoader loader) throws SQLException {
        ServerMaker.check(spec, loader);
    }

    /**
     * Asks each server until its state is known, with pools that open no connection. The caller has {@code acquireTimeout}, so
     * once a primary has answered, the others get half of that to answer and catch up.
     */
    public static List<ServerStats> survey(ConnectionSpec spec) throws SQLException, InterruptedException {
        PoolSpec poolSpec = new PoolSpec("check", spec.settings(), MonotonicClock.SYSTEM, null, List.of(), null);
        Router router = new Router(poolSpec, spec, -1, true, new Freshness(), null, List.of(), false);
        Cluster cluster = router.cluster;
        long limit = spec.settings().nanos(PoolSettings.ACQUIRE_TIMEOUT) / 2;
        try {
            router.await(
                    Long.MAX_VALUE, () -> cluster.hasHeardAll() || router.any(server -> server.role() == Role.PRIMARY));
            long left = router.await(limit, cluster::hasHeardAll);
            cluster.giveUpOnUnheard(limit);
            router.await(Math.min(SURVEY, left), () -> !router.any(server -> server.state() == State.STARTING));
            return router.servers();
        } finally {
            if (router.any(server -> server.state() == State.DOWN)) {
                // Closing would wait for a login that hangs.
                PoolThreads.daemon("millpond-check-close", () -> router.close(Duration.ZERO))
                        .start();
            } else {
                router.close(Duration.ZERO);
            }
        }
    }

    private boolean any(Predicate<Standing> test) {
        return cluster.routes().view.servers().stream().anyMatch(test);
    }

    /** Returns the time that is left. */
    private long await(long nanos, BooleanSupplier condition) throws InterruptedException {
        long start = System.nanoTime();
        while (!condition.getAsBoolean() && System.nanoTime() - start < nanos) {
            cluster.routes().awaitNext(POLL);
        }
        return nanos - (System.nanoTime() - start);
    }

    /**
     * Applies changed properties. A server that is no longer listed drains.
     *
     * @throws IllegalArgumentException if they are unusable; nothing then changes
     * @throws SQLException if no driver takes a URL; nothing then changes
     */
    public void reconfigure(ConnectionSpec spec) throws SQLException {
        use(maker.serversFor(spec, pools.listed()), spec);
    }

    private void use(List<Server> servers, ConnectionSpec spec) {
        defaults = Defaults.of(spec.settings());
        pools.list(servers);
        cluster.list(servers, spec.settings().nanos(JdbcSettings.MAX_REPLICA_LAG));
    }

    private long tick(long now, long pausedNanos) {
        cluster.tick(now, pausedNanos);
        Routes routes = cluster.routes();
        Server primary = routes.primaryServer();
        if (primary != null && routes.isRouted()) {
            pools.fencePlainPools(primary);
        }
        pools.tick(now);
        runtime.events().noteHealth(health());
        return Watched.USUAL_TICK;
    }

    /** Returns the one pool, if there are no replicas any more. */
    public @Nullable ConnectionPool plainPool() {
        Routes routes = cluster.routes();
        return routes.isRouted() ? null : routes.servers.get(0).pool;
    }

    Defaults defaults() {
        return defaults;
    }

    /** Returns a connection that borrows when it first needs a server. */
    public Connection borrow(String workload, SessionState state) throws SQLException {
        dispatcher.checkOpen();
        return new RoutedConnection(this, workload, state);
    }

    void warnOfRefusal(String refusal) {
        warnings.warnOnce(RoutedConnection.class, refusal);
    }

    /** Ends a borrow whose connection is broken; false if it is not from here. */
    public boolean repair(Connection connection, Throwable cause) {
        if (connection instanceof RoutedConnection routed && routed.router.equals(this)) {
            routed.binding.condemn(bound -> bound.repair(cause));
            return true;
        }
        return pools.all().stream().anyMatch(server -> server.pool.repair(connection, cause));
    }

    /** Ends a borrow without waiting for its server; false if it is not a routed one. */
    public static boolean closeWithoutWaiting(Object connection) {
        if (connection instanceof RoutedConnection routed) {
            routed.binding.end(ConnectionHandle::closeWithoutWaiting);
            return true;
        }
        return false;
    }

    /** Ends a borrow and has its connection replaced. */
    public void evict(Connection connection) {
        if (connection instanceof RoutedConnection routed && routed.router.equals(this)) {
            routed.binding.condemn(ConnectionHandle::evict);
        } else {
            pools.all().forEach(server -> server.pool.evict(connection));
        }
    }

    /** Tells whether a connection has ever been made. */
    public boolean hasConnected() {
        return cluster.hasConnected() || pools.all().stream().anyMatch(server -> server.pool.hasConnected());
    }

    /** Returns a token for all that has been committed. It borrows nothing, since its caller may hold the last connection. */
    public Token token() {
        long after = freshness.lastRound();
        long start = System.nanoTime();
        Routes routes = cluster.routes();
        Server primary = routes.primaryServer();
        if (primary != null) {
            cluster.hurry(primary);
        }
        try {
            for (; routes.isRouted() && !closed; routes = cluster.routes()) {
                Answer sample = routes.view.sample();
                if (routes.view.primary() != null && sample != null && sample.round() > after) {
                    return Token.of(sample.report());
                }
                long left = Topology.SILENCE - (System.nanoTime() - start);
                if (left <= 0 || (!routes.view.starting() && !routes.primaryAnswers())) {
                    break;
                }
                routes.awaitNext(left);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return Token.PRIMARY;
    }

    /** Returns each listed server; none if there are no replicas. */
    public List<ServerStats> servers() {
        Routes routes = cluster.routes();
        List<ServerStats> all = new ArrayList<>();
        for (Standing standing : routes.view.servers()) {
            Server server = routes.servers.get(all.size());
            boolean isStalled = standing.servesReads() && server.isStalled();
            String why = isStalled ? "it answers, but its pool cannot lend a connection" : standing.why();
            all.add(new ServerStats(
                    server.name,
                    standing.role(),
                    isStalled ? State.DOWN : standing.state(),
                    why.isEmpty() ? Optional.empty() : Optional.of(why),
                    Optional.ofNullable(standing.progress()).map(progress -> Duration.ofNanos(progress.lag())),
                    server.pool.control().stats(),
                    server.reads.sum(),
                    server.writes.sum()));
        }
        return List.copyOf(all);
    }

    /** Returns each listed server's place in its fleet. */
    public List<FleetStats> fleetStats() {
        return pools.listed().stream()
                .flatMap(server -> server.pool.fleetStats(server.hasProbe() ? server.name : "").stream())
                .toList();
    }

    private Server server(String name) {
        List<Server> listed = pools.listed().stream().filter(Server::hasProbe).toList();
        return listed.stream()
                .filter(server -> server.name.equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> noSuchServer(name(), listed));
    }

    /** Returns the error for an unknown server. It does not repeat the name, which may be a URL with a password. */
    public static IllegalArgumentException noSuchServer(String pool) {
        return noSuchServer(pool, List.of());
    }

    private static IllegalArgumentException noSuchServer(String pool, List<Server> listed) {
        String names = listed.stream().map(server -> server.name).collect(Collectors.joining(", "));
        return new IllegalArgumentException("Pool " + pool + " has no server of that name; "
                + (listed.isEmpty() ? "it has no replicas, or has not started" : "it has " + names));
    }

    /** Sends a server no more work, and closes each of its connections as that becomes idle. */
    public boolean drain(String name, Duration timeout) throws InterruptedException {
        Server server = server(name);
        cluster.setDrained(server, true);
        return awaitDrained(List.of(server), timeout);
    }

    /** Undoes {@link #drain(String, Duration)}. */
    public void resume(String name) {
        Server server = server(name);
        cluster.setDrained(server, false);
        pools.resumeIfFree(server);
    }

    @Override
    public boolean drain(Duration timeout) throws InterruptedException {
        pools.suspend();
        cluster.setAllDrained(true);
        return awaitDrained(pools.all(), timeout);
    }

    private boolean awaitDrained(List<Server> servers, Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + Setting.nanos(timeout);
        for (Server server : servers) {
            boolean unused = server.pool.control().drain(Duration.ZERO); // All begin at once.
        }
        for (Server server : servers) {
            if (!server.pool.control().drain(Duration.ofNanos(deadline - System.nanoTime()))) {
                return false;
            }
            while (!cluster.isResting(server)) {
                if (Thread.interrupted()) {
                    throw new InterruptedException("Interrupted while draining");
                }
                if (deadline - System.nanoTime() <= 0) {
                    return false;
                }
                LockSupport.parkNanos(POLL);
            }
        }
        return true;
    }

    @Override
    public void suspend() {
        pools.suspend();
    }

    @Override
    public void resume() {
        cluster.setAllDrained(false);
        pools.resume();
    }

    @Override
    public void renew() {
        for (Server server : pools.listed()) {
            server.pool.control().renew();
            if (server.hasProbe()) {
                server.probe().renew();
                cluster.hurry(server);
            }
        }
    }

    @Override
    public String name() {
        return runtime.events().name();
    }

    /** It is that of writes, and no better than degraded while any server is out. */
    @Override
    public Health health() {
        Routes routes = cluster.routes();
        Server primary = routes.primaryServer();
        if (closed || (primary == null && !routes.view.starting())) {
            return Health.DOWN;
        }
        Health writes =
                primary == null ? Health.HEALTHY : primary.pool.control().health();
        boolean anyIsOut = routes.servers.stream().anyMatch(Server::isStalled) || routes.view.anyIsOut();
        return writes != Health.DOWN && (anyIsOut || pools.isSuspended()) ? Health.DEGRADED : writes;
    }

    @Override
    public PoolStats stats() {
        return pools.tally()
                .sum(
                        name(),
                        health(),
                        pools.isSuspended(),
                        dispatcher.waiting.get(),
                        dispatcher.timeouts.sum(),
                        dispatcher.refusals.sum());
    }

    @Override
    public Map<String, Long> resets() {
        return pools.resets();
    }

    @Override
    public Map<String, Long> replacements() {
        return pools.replacements();
    }

    @Override
    public void addListener(PoolListener listener) {
        runtime.addListener(listener);
    }

    @Override
    public void removeListener(PoolListener listener) {
        runtime.removeListener(listener);
    }

    @Override
    public void addTimer(BorrowTimer timer) {
        pools.addTimer(timer);
    }

    @Override
    public void removeTimer(BorrowTimer timer) {
        pools.removeTimer(timer);
    }

    /** Closes every pool. Waiters fail at once, and all holders share one grace period. */
    public void close(Duration grace) {
        long deadline = System.nanoTime() + Setting.nanos(grace);
        closed = true;
        dispatcher.close();
        watch.cancel();
        List<Server> all = pools.all();
        all.forEach(server -> server.pool.control().suspend());
        all.forEach(server -> server.claims.forEach(Claim::wake));
        cluster.close();
        all.forEach(server -> server.pool.close(Duration.ofNanos(Math.max(0, deadline - System.nanoTime()))));
        runtime.close();
    }
}
