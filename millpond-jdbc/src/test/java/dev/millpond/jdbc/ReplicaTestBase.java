package dev.millpond.jdbc;

import static org.awaitility.Awaitility.await;

import dev.millpond.jdbc.ServerStats.State;
import dev.millpond.testkit.DatabaseEngine;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.ManualClock;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;

/** Makes data sources over real replication, as an ordinary user, and mends the shared servers afterwards. */
abstract class ReplicaTestBase extends PoolTestBase {
    private static final AtomicLong IDS = new AtomicLong();

    private final List<AutoCloseable> afterwards = new ArrayList<>();

    Db db;
    Replicated servers;

    @AfterEach
    final void mend() throws Exception {
        for (AutoCloseable step : afterwards) {
            step.close();
        }
    }

    final void afterwards(AutoCloseable step) {
        afterwards.add(step);
    }

    final void use(Db kind) throws SQLException {
        db = kind;
        servers = Replicated.shared(kind);
    }

    /** Returns a data source over the shared servers, all of which serve. */
    final MillpondDataSource serving(Db kind) throws SQLException {
        use(kind);
        return started(routed(
                servers.primary().port(),
                servers.first().port(),
                servers.second().port()));
    }

    /** Returns a data source over the shared primary and one standby, which has not started. */
    final MillpondDataSource withOneReplica(Db kind) throws SQLException {
        use(kind);
        return routed(servers.primary().port(), servers.first().port());
    }

    final MillpondDataSource routed(int port, int... replicas) {
        MillpondDataSource pool = pool(url(port));
        pool.setReplicas(Arrays.stream(replicas).mapToObj(this::url).toList());
        pool.setCredentials(Credentials.of(Replicated.USER, Replicated.PASSWORD));
        pool.setMaximumPoolSize(4);
        pool.setMaxReplicaLag(600_000);
        return pool;
    }

    final String url(int port) {
        String url = servers.primary().jdbcUrl(port);
        return db == Db.CONNECTOR_J ? url.replace("jdbc:mariadb:", "jdbc:mysql:") : url;
    }

    static MillpondDataSource started(MillpondDataSource pool) throws SQLException {
        pool.start();
        eventually(() -> pool.servers().stream()
                .allMatch(server -> server.role() != ServerStats.Role.UNKNOWN
                        && server.pool().size() > 0));
        eventually(() -> {
            boolean serve = pool.servers().stream().allMatch(server -> server.state() == State.SERVING);
            if (!serve && pool.getClock() instanceof ManualClock clock) {
                clock.advance(Duration.ofMillis(100)); // The first probes met a write in transit.
            }
            return serve;
        });
        return pool;
    }

    final FaultProxy proxyTo(DatabaseEngine server) {
        FaultProxy proxy = FaultProxy.to(server.port());
        afterwards(proxy);
        return proxy;
    }

    final void pause(DatabaseEngine standby) throws SQLException {
        standby.awaitCaughtUp();
        standby.pauseReplay();
        afterwards(() -> {
            standby.resumeReplay();
            standby.awaitCaughtUp();
        });
    }

    final String name(int port) {
        return servers.primary().host() + ":" + port;
    }

    final ServerStats server(MillpondDataSource pool, int port) {
        return pool.servers().stream()
                .filter(server -> server.name().equals(name(port)))
                .findFirst()
                .orElseThrow();
    }

    final void awaitState(MillpondDataSource pool, int port, State state) {
        eventually(() -> server(pool, port).state() == state);
    }

    /** Returns the port of the server that a connection's statements go to. */
    final int portOf(Connection connection) throws SQLException {
        return Integer.parseInt(
                Sql.query(connection, db == Db.POSTGRES ? "SELECT current_setting('port')" : "SELECT @@port"));
    }

    static Connection reader(DataSource pool) throws SQLException {
        Connection connection = pool.getConnection();
        connection.setReadOnly(true);
        return connection;
    }

    final int readsFrom(DataSource pool) throws SQLException {
        try (Connection connection = reader(pool)) {
            return portOf(connection);
        }
    }

    final int writesTo(DataSource pool) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            return portOf(connection);
        }
    }

    /** Awaits it on this thread, whose own writes count. */
    final void awaitReadsFrom(DataSource pool, int port) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60))
                .until(() -> readsFrom(pool) == port);
    }

    static long insert(Connection connection) throws SQLException {
        long id = IDS.incrementAndGet();
        Sql.execute(connection, "INSERT INTO item VALUES (" + id + ")");
        return id;
    }

    static long insert(DataSource pool) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            return insert(connection);
        }
    }

    /** Writes to a server behind the back of every pool. */
    static long insert(DatabaseEngine server) throws SQLException {
        try (Connection connection = server.connect()) {
            return insert(connection);
        }
    }

    static boolean sees(Connection connection, long id) throws SQLException {
        return Sql.query(connection, "SELECT id FROM item WHERE id = " + id) != null;
    }

    static boolean readsBack(DataSource pool, long id) throws SQLException {
        try (Connection connection = reader(pool)) {
            return sees(connection, id);
        }
    }

    /** Counts the ordinary user's sessions. */
    final int sessionsOn(DatabaseEngine server) throws SQLException {
        return Integer.parseInt(server.query(
                db == Db.POSTGRES
                        ? "SELECT count(*) FROM pg_stat_activity WHERE usename = '" + Replicated.USER + "'"
                        : "SELECT count(*) FROM information_schema.processlist WHERE user = '" + Replicated.USER
                                + "'"));
    }
}
