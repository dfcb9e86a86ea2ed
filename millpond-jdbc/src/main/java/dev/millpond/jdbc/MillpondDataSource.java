package dev.millpond.jdbc;

import dev.millpond.config.Settings;
import dev.millpond.jdbc.internal.ConfigurationFile;
import dev.millpond.jdbc.internal.ConnectionPool;
import dev.millpond.jdbc.internal.Standby;
import dev.millpond.jdbc.internal.Subjects;
import dev.millpond.jdbc.internal.cluster.Freshness;
import dev.millpond.jdbc.internal.cluster.Router;
import dev.millpond.jdbc.internal.cluster.Token;
import dev.millpond.jdbc.internal.session.ConnectionSpec;
import dev.millpond.jdbc.internal.session.ResetLog;
import dev.millpond.jmx.ServerControl;
import dev.millpond.jmx.ServerFigures;
import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.monitor.internal.TracingAgent;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.Workload;
import dev.millpond.pool.internal.Workloads;
import java.io.Closeable;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import javax.security.auth.Subject;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A pool of JDBC connections: a JavaBean with HikariCP's property names, which starts on the first borrow. Nothing that
 * one borrower does to a connection reaches the next. Thread-safe.
 *
 * <p>As a {@link PoolControl} it may be watched, resized and suspended before it has started; that does not start it.
 *
 * <p>With {@linkplain #setReplicas replicas} it has a pool for each server, and stands for them all. A connection then borrows,
 * and may wait or fail, at its first statement.
 *
 * <p>It may be proxied, mocked and extended. A subclass is asked for {@link #getCredentials()} at each login; overriding other
 * getters does not configure the pool. The pool's threads run as the JAAS Subject that made the data source, or else as the
 * one that started it.
 */
@SuppressWarnings("this-escape") // Properties are set through the setters.
public non-sealed class MillpondDataSource extends LegacyProperties implements DataSource, ServerControl, Closeable {
    private static final String DRIVER_PREFIX = "dataSource.";

    private final Standby standby = new Standby(this::nameOrDefault, this::getSettings);
    private final @Nullable Subject maker = Subjects.current();
    private final Freshness freshness = new Freshness();

    // Written under this object's monitor.
    private @Nullable ThreadFactory threads;

    /** The one pool, once it has started and while there are no replicas. */
    private volatile @Nullable ConnectionPool pool;

    /** Set when there first are replicas. From then on it owns every pool, and is set before the one pool is cleared. */
    private volatile @Nullable Router router;

    private volatile boolean closed;
    private volatile @Nullable SessionStateProvider stateProvider;

    /** The pool, while there is no provider to ask. A plain borrow then reads no other field. */
    private volatile @Nullable ConnectionPool plainPool;

    private volatile @Nullable PrintWriter logWriter;
    private volatile int loginTimeout;

    /**
     * Makes a data source with the default settings, or with those in the file that the system property
     * {@code hikaricp.configurationFile} names.
     */
    public MillpondDataSource() {
        this(ConfigurationFile.read());
    }

    /**
     * Makes a data source from properties of the same names as the setters, without starting it. Those that begin with
     * {@code dataSource.} go to the driver, and one such as {@code workloads.web.reserve} declares a workload. A time is in
     * milliseconds, or has a unit as in {@code 30s}.
     *
     * @throws IllegalArgumentException if a value is wrong, or a name unknown
     */
    public MillpondDataSource(Properties properties) {
        Properties workloads = new Properties();
        properties.forEach((key, value) -> {
            String name = key.toString();
            if (name.startsWith(DRIVER_PREFIX)) {
                addDataSourceProperty(name.substring(DRIVER_PREFIX.length()), value);
            } else if (isOfWorkloads(name, value)) {
                workloads.put(name, value);
            } else {
                putProperty(name, value);
            }
        });
        putWorkloads(workloads); // Last, since reserves must fit in the pool's size.
    }

    /**
     * Starts the pool ahead of the first borrow. It fills in the background.
     *
     * @throws IllegalArgumentException if the properties contradict each other, or name no source of connections
     * @throws SQLException if no driver accepts the URL, or the data source is closed
     */
    public void start() throws SQLException {
        startOnce();
        publishMeters();
    }

    private synchronized void startOnce() throws SQLException {
        if (closed) {
            throw ConnectionPool.closed(name());
        }
        if (isStarted()) {
            return;
        }
        threads = Subjects.threadsOf(maker != null ? maker : Subjects.current(), getThreadFactory());
        ConnectionSpec spec = spec(effectiveSettings());
        TracingAgent.announce(this);
        if (Router.isNeededFor(spec)) {
            startRouter(spec, standby.isSuspended());
        } else {
            ConnectionPool running = new ConnectionPool(
                    poolSpec(spec), spec, getInitializationFailTimeout(), standby.isSuspended(), null);
            standby.handOver(running.control());
            lendFrom(running);
        }
        if (isRegisterMbeans()) {
            ConnectionPool.publish(this);
        }
    }

    private PoolSpec poolSpec(ConnectionSpec spec) {
        return new PoolSpec(name(), spec.settings(), getClock(), getSizingPolicy(), standby.listeners(), threads);
    }

    private void startRouter(ConnectionSpec spec, boolean suspended) throws SQLException {
        ConnectionPool before = pool;
        Router started = new Router(
                poolSpec(spec), spec, getInitializationFailTimeout(), suspended, freshness, before, standby.timers());
        if (before != null) {
            standby.takeBack(before.control());
        }
        router = started;
        lendFrom(null);
    }

    private void lendFrom(@Nullable ConnectionPool running) {
        pool = running;
        plainPool = stateProvider == null ? running : null;
    }

    /**
     * Borrows a connection, with the state that the {@linkplain #setSessionStateProvider provider} gives, if there is one. Closing it rolls back what is uncommitted, restores its state and gives it back.
     *
     * @throws java.sql.SQLTransientConnectionException after {@code connectionTimeout}, saying why
     * @throws SQLException with the driver's error, if the pool's first connection fails; or if the thread is interrupted
     *     while it waits, which it then stays; or if the data source is closed
     */
    @Override
    public Connection getConnection() throws SQLException {
        ConnectionPool running = plainPool;
        return running != null ? running.borrow() : borrow(Workload.DEFAULT, providedState());
    }

    /**
     * Borrows a connection whose session has this state, whatever the provider would say. A rollback keeps the state, and nothing
     * of it reaches a borrower that has not asked for the same.
     *
     * @throws SQLFeatureNotSupportedException if a part of the state cannot be had with this database, driver or pooler
     * @throws SQLException with the server's error as its cause if that refuses the state, and as {@link #getConnection()} does
     */
    public Connection getConnection(SessionState state) throws SQLException {
        return borrow(Workload.DEFAULT, state);
    }

    Connection borrow(String workload, SessionState state) throws SQLException {
        Objects.requireNonNull(state, "state");
        ConnectionPool running = pool;
        if (running != null) {
            return running.borrow(workload, state, ConnectionPool.WORKLOADS_TIMEOUT);
        }
        Router routing = router;
        if (routing != null) {
            return routing.borrow(workload, state);
        }
        startOnce();
        publishMeters();
        return borrow(workload, state);
    }

    SessionState providedState() throws SQLException {
        SessionStateProvider provider = stateProvider;
        SessionState state = provider == null ? null : provider.getSessionState();
        return state != null ? state : SessionState.none();
    }

    /** Returns what each plain {@code getConnection()} asks for its state, or null. */
    public @Nullable SessionStateProvider getSessionStateProvider() {
        return stateProvider;
    }

    /** Sets what each plain {@code getConnection()} asks for its state, that of a workload too; null is none. It may be set at any time. */
    public synchronized void setSessionStateProvider(@Nullable SessionStateProvider provider) {
        stateProvider = provider;
        lendFrom(pool);
    }

    /**
     * Returns a data source whose borrows belong to a workload. It does not start the pool.
     *
     * @throws IllegalArgumentException if the pool has no such workload
     */
    public WorkloadDataSource workload(String name) {
        return new WorkloadDataSource(
                this, Workloads.request(name(), getSettings(), name).workload());
    }

    /** Not supported: a pool has one login. */
    @Override
    public Connection getConnection(String username, String password) throws SQLException {
        throw new SQLFeatureNotSupportedException("A pool has one login; set it on the data source");
    }

    /**
     * Reports a borrowed connection as broken and closes it, at once. The pool replaces it in the background, and checks
     * the others before their next use. A connection that was closed before is left alone.
     *
     * @return whether it came from this pool; if not, nothing was done
     */
    public boolean repair(Connection connection, Throwable cause) {
        ConnectionPool running = pool;
        Router routing = router;
        return routing != null
                ? routing.repair(connection, cause)
                : running != null && running.repair(connection, cause);
    }

    /** Closes a connection that came from this pool and has it replaced, with no doubt cast on the others. */
    public void evictConnection(Connection connection) {
        ConnectionPool running = pool;
        Router routing = router;
        if (routing != null) {
            routing.evict(connection);
        } else if (running != null) {
            running.evict(connection);
        }
    }

    /** Returns the server of {@code jdbcUrl} and then the replicas; none unless it has started, and has replicas. */
    public List<ServerStats> servers() {
        Router routing = router;
        return routing == null ? List.of() : routing.servers();
    }

    @Override
    public Map<String, ServerFigures> serverFigures() {
        Map<String, ServerFigures> byName = new LinkedHashMap<>();
        servers().forEach(server -> byName.put(server.name(), server.figures()));
        return byName;
    }

    /**
     * Takes one server out for maintenance, until {@link #resume(String)}. It gets no more work, its holders finish, and its
     * connections are closed. While it is the primary, writes wait.
     *
     * @param server its {@linkplain ServerStats#name() name}
     * @return whether no connection to it was left within the timeout; it stays out either way
     * @throws IllegalArgumentException if {@link #servers()} has none of that name
     */
    @Override
    public boolean drain(String server, Duration timeout) throws InterruptedException {
        return routerForAServer().drain(server, timeout);
    }

    /**
     * Ends the drain of one server.
     *
     * @throws IllegalArgumentException if {@link #servers()} has none of that name
     */
    @Override
    public void resume(String server) {
        routerForAServer().resume(server);
    }

    private Router routerForAServer() {
        Router routing = router;
        if (routing == null) {
            throw Router.noSuchServer(name());
        }
        return routing;
    }

    /**
     * Returns a token for all that the primary has committed, at the cost of one round trip. It borrows no connection. With no
     * replicas, or if no primary answers within a second, it returns a token that reads from the primary.
     */
    public ConsistencyToken consistencyToken() {
        Router routing = router;
        return new ConsistencyToken(routing == null ? Token.PRIMARY : routing.token());
    }

    /**
     * Has this thread read only from servers that have all that the token stands for, until the scope is closed. That holds
     * for statements that are made in the scope, and for connections that are borrowed in it. Nested scopes add up.
     */
    public ConsistencyToken.Scope readAfter(ConsistencyToken token) {
        return freshness.require(token.token)::run;
    }

    /** HikariCP's name for {@link #renew()}. */
    public void softEvictConnections() {
        renew();
    }

    /** HikariCP's name for {@link #suspend()}. */
    public void suspendPool() {
        suspend();
    }

    /** HikariCP's name for {@link #resume()}. */
    public void resumePool() {
        resume();
    }

    /**
     * Replaces all {@link PoolSettings} and {@link JdbcSettings} in one step, even while the pool runs. If the address, the
     * login or a connection's starting state has changed, connections are renewed; their holders are not disturbed.
     *
     * @throws IllegalArgumentException if the settings are unusable; nothing then changes
     */
    public synchronized void reconfigure(Settings settings) {
        Settings before = getSettings();
        replace(settings);
        if (settings.differs(before, List.of(JdbcSettings.USERNAME, JdbcSettings.PASSWORD))) {
            renew();
        }
    }

    @Override
    void apply() {
        ConnectionPool running = pool;
        Router routing = router;
        if (closed || !isStarted()) {
            return;
        }
        ConnectionSpec spec = spec(effectiveSettings());
        try {
            if (routing != null) {
                routing.reconfigure(spec);
                lendFrom(routing.plainPool());
            } else if (Router.isNeededFor(spec)) {
                startRouter(spec, stats().suspended());
            } else if (running != null) {
                running.reconfigure(spec);
            }
        } catch (SQLException noDriver) {
            throw new IllegalArgumentException(noDriver.getMessage(), noDriver);
        }
    }

    @Override
    boolean isStarted() {
        return pool != null || router != null;
    }

    @Override
    boolean isSealed() {
        ConnectionPool running = pool;
        Router routing = router;
        return routing != null ? routing.hasConnected() : running != null && running.hasConnected();
    }

    private PoolControl control() {
        ConnectionPool running = pool;
        Router routing = router;
        return routing != null ? routing : running != null ? running.control() : standby;
    }

    @Override
    public String name() {
        return nameOrDefault();
    }

    @Override
    public Health health() {
        return control().health();
    }

    @Override
    public PoolStats stats() {
        return control().stats();
    }

    @Override
    public Map<String, Long> resets() {
        Router routing = router;
        return routing != null ? routing.resets() : resetLog().resets();
    }

    @Override
    public Map<String, Long> replacements() {
        Router routing = router;
        return routing != null ? routing.replacements() : resetLog().replacements();
    }

    /** Returns the pool's place in its fleet, once for each server; none unless it has started, and has a {@code fleetBudget}. */
    public List<FleetStats> fleetStats() {
        ConnectionPool running = pool;
        Router routing = router;
        if (routing != null) {
            return routing.fleetStats();
        }
        return running != null ? running.fleetStats("").stream().toList() : List.of();
    }

    private ResetLog resetLog() {
        ConnectionPool running = pool;
        return running != null ? running.resetLog() : new ResetLog("");
    }

    /** Sets {@code minSize} and {@code maximumPoolSize} in one step. */
    @Override
    public synchronized void resize(int min, int max) {
        Settings limits = Settings.defaults().with(PoolSettings.MIN_SIZE, min).with(PoolSettings.MAX_SIZE, max);
        PoolSettings.check(limits);
        setSettings(getMinimumIdle() > max ? limits.with(PoolSettings.MIN_IDLE, max) : limits);
    }

    @Override
    public synchronized void addWorkload(Workload workload) {
        setSettings(workload.addTo(getSettings()));
    }

    @Override
    public synchronized void removeWorkload(String name) {
        setSettings(Workloads.without(name(), getSettings(), name));
    }

    @Override
    public void renew() {
        control().renew();
    }

    @Override
    public synchronized void suspend() {
        control().suspend();
    }

    @Override
    public boolean drain(Duration timeout) throws InterruptedException {
        suspend();
        return control().drain(timeout);
    }

    @Override
    public synchronized void resume() {
        control().resume();
    }

    @Override
    public synchronized void addListener(PoolListener listener) {
        tell(control -> control.addListener(listener));
    }

    @Override
    public synchronized void removeListener(PoolListener listener) {
        tell(control -> control.removeListener(listener));
    }

    @Override
    public synchronized void addTimer(BorrowTimer timer) {
        tell(control -> control.addTimer(timer));
    }

    @Override
    public synchronized void removeTimer(BorrowTimer timer) {
        tell(control -> control.removeTimer(timer));
    }

    /** The standby keeps listeners and timers too, for a router that may take the pool's place. */
    private void tell(Consumer<PoolControl> change) {
        change.accept(control());
        if (isStarted() && !closed) {
            change.accept(standby);
        }
    }

    /** Tells whether the pool has started, and is neither suspended nor closed. */
    public boolean isRunning() {
        return isStarted() && !closed && !stats().suspended();
    }

    /** Tells whether {@link #close()} has been called. */
    public boolean isClosed() {
        return closed;
    }

    /**
     * Closes the pool. Waiters fail at once and holders get {@code closeGrace} to finish; then their statements are
     * cancelled and their connections aborted.
     */
    @Override
    public void close() {
        close(getSettings().get(PoolSettings.CLOSE_GRACE));
    }

    /** Closes the pool with another grace period. */
    public void close(Duration grace) {
        synchronized (this) {
            closed = true;
        }
        ConnectionPool running = pool;
        Router routing = router;
        if (routing != null) {
            routing.close(grace);
        } else if (running != null) {
            running.close(grace);
        } else {
            standby.close();
        }
        standby.forget();
    }

    private @Nullable DataSource underlying() {
        ConnectionPool running = pool;
        return running != null ? running.dataSource() : getDataSource();
    }

    /** Returns this data source if it is of the type, and otherwise asks the one that connections come from. */
    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        if (type.isInstance(this)) {
            return type.cast(this);
        }
        DataSource inner = underlying();
        if (inner == null) {
            throw new SQLException(this + " wraps no " + type.getName());
        }
        return type.isInstance(inner) ? type.cast(inner) : inner.unwrap(type);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        DataSource inner = underlying();
        return type.isInstance(this) || (inner != null && (type.isInstance(inner) || inner.isWrapperFor(type)));
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    /** Only remembers the writer: the pool logs through {@link System.Logger}, and a driver's writer is JVM-wide. */
    @Override
    public void setLogWriter(@Nullable PrintWriter writer) {
        logWriter = writer;
    }

    @Override
    public int getLoginTimeout() {
        return loginTimeout;
    }

    /** Only remembers the value: {@code connectionTimeout} bounds a borrow, and a driver's login timeout is JVM-wide. */
    @Override
    public void setLoginTimeout(int seconds) {
        loginTimeout = seconds;
    }

    @Override
    public java.util.logging.Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException("Millpond logs through System.Logger");
    }

    @Override
    public String toString() {
        return "MillpondDataSource (" + Objects.requireNonNullElse(getPoolName(), "not started") + ")";
    }
}
