package dev.millpond.benchmarks.drill;

import dev.millpond.testkit.DatabaseEngine;
import dev.millpond.testkit.FaultProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** One drill's pool, login and proxy. The pool has been used, and then left idle for a second. */
final class Stage implements AutoCloseable {
    static final String WRITE = "INSERT INTO entries VALUES (1)";

    final DatabaseEngine server;
    final DatabaseEngine standby;
    final String user;
    final FaultProxy proxy;
    final Contender.Opened opened;
    final DataSource pool;

    Stage(Contender contender, DatabaseEngine server, DatabaseEngine standby, String user, long timeoutMillis)
            throws SQLException, InterruptedException {
        this.server = server;
        this.standby = standby;
        this.user = user;
        for (DatabaseEngine each : List.of(server, standby)) {
            each.createLogin(user, Contender.PASSWORD);
            each.execute("CREATE TABLE IF NOT EXISTS entries (id int)", "DELETE FROM entries");
        }
        proxy = FaultProxy.to(server.port());
        opened = contender.open(server.jdbcUrl(proxy.port()), user, timeoutMillis);
        pool = opened.source();
        release(hold(5));
        Thread.sleep(1000);
    }

    /** Borrows connections and writes on each. */
    List<Connection> hold(int count) throws SQLException {
        List<Connection> held = new ArrayList<>();
        while (held.size() < count) {
            held.add(pool.getConnection());
        }
        for (Connection connection : held) {
            execute(connection, WRITE);
        }
        return held;
    }

    static void release(List<Connection> held) throws SQLException {
        for (Connection connection : held) {
            connection.close();
        }
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    Connection inTransaction() throws SQLException {
        Connection connection = pool.getConnection();
        connection.setAutoCommit(false);
        execute(connection, WRITE);
        return connection;
    }

    /** Makes requests one after another, and counts those that fail. */
    int failuresOf(int requests, String sql) {
        int failures = 0;
        for (int i = 0; i < requests; i++) {
            failures += Traffic.Request.make(pool, sql).failed() ? 1 : 0;
        }
        return failures;
    }

    @Override
    public void close() throws SQLException {
        proxy.close();
        opened.close().run();
        server.killSessions(user);
        server.setReadOnly(false);
    }
}
