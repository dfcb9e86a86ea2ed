package dev.millpond.jdbc;

import dev.millpond.testkit.DatabaseEngine;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a user of its own, whose pools in this JVM are a fleet. No request of its load may fail. */
abstract class FleetTestBase extends PoolTestBase {
    static final String PASSWORD = "fleet-secret";

    /** The at-sign is one that MariaDB's {@code USER()} must not be split at. */
    final String user = Db.newName() + "@fleet";

    Db db = Db.POSTGRES;

    private final List<Future<?>> clients = new ArrayList<>();
    private volatile boolean ended;
    private boolean hasLogin;

    @AfterEach
    final void noRequestFailed() throws ExecutionException, InterruptedException {
        ended = true;
        for (Future<?> client : clients) {
            client.get();
        }
    }

    final DatabaseEngine server() throws SQLException {
        DatabaseEngine server = (DatabaseEngine) db.server();
        if (!hasLogin) {
            server.createLogin(user, PASSWORD);
            hasLogin = true;
        }
        return server;
    }

    final String quotedUser() {
        return db == Db.POSTGRES ? '"' + user + '"' : "`" + user + "`";
    }

    final void limitUserTo(int connections) throws SQLException {
        String clause = db == Db.POSTGRES ? " CONNECTION LIMIT " : " WITH MAX_USER_CONNECTIONS ";
        server().execute("ALTER USER " + quotedUser() + clause + connections);
    }

    final Connection stranger() throws SQLException {
        return DriverManager.getConnection(server().jdbcUrl(), user, PASSWORD);
    }

    /** Returns a pool that has not started. */
    final MillpondDataSource member(int budget) throws SQLException {
        var unused = server();
        MillpondDataSource pool = pool(db.url());
        pool.setPoolName(Db.newName());
        pool.setCredentials(Credentials.of(user, PASSWORD));
        pool.setMaximumPoolSize(20);
        pool.setFleetBudget(budget);
        return pool;
    }

    final MillpondDataSource joined(MillpondDataSource pool) throws SQLException {
        pool.start();
        eventually(() -> fleet(pool).state() == FleetStats.State.SHARING);
        return pool;
    }

    static FleetStats fleet(MillpondDataSource pool) {
        return pool.fleetStats().get(0);
    }

    /** Starts clients that run until the test ends. */
    final void load(DataSource pool, int count) {
        String sql = db == Db.POSTGRES ? "SELECT pg_sleep(0.05)" : "SELECT sleep(0.05)";
        for (int i = 0; i < count; i++) {
            clients.add(threads.submit(() -> {
                while (!ended) {
                    Sql.execute(pool, sql);
                }
                return null;
            }));
        }
    }

    static void awaitSize(MillpondDataSource pool, int size) {
        eventually(() -> pool.stats().size() == size && pool.stats().limit() == size);
    }

    static void closeAndExpectNoThread(MillpondDataSource pool) {
        pool.close(Duration.ZERO);
        eventually(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().matches("millpond-" + pool.name() + "\\W.*")));
    }
}
