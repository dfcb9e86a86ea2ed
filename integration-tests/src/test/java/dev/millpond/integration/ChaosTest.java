package dev.millpond.integration;

import static dev.millpond.integration.Requests.PASSWORD;
import static dev.millpond.integration.Requests.USER;
import static dev.millpond.integration.Requests.column;
import static dev.millpond.integration.Requests.execute;
import static dev.millpond.integration.Requests.value;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** Seeded kills, cuts and delays under more clients than connections. */
class ChaosTest extends OnEachServer {
    private static final long SEED = 20_261_230;
    private static final int FAULTS = 30;

    private final AtomicLong ids = new AtomicLong();
    private final Set<String> sessionsInUse = ConcurrentHashMap.newKeySet();
    private final Set<String> commitsSent = ConcurrentHashMap.newKeySet();
    private final Set<String> commitsAcknowledged = ConcurrentHashMap.newKeySet();

    private final Set<Connection> physical = ConcurrentHashMap.newKeySet();
    private final AtomicInteger mostOpen = new AtomicInteger();
    private final AtomicInteger overdueLogins = new AtomicInteger();

    @Test
    void nothingIsSharedLostOrWronglyCommitted() throws Exception {
        pool.setDataSource(countingDataSource());
        Random random = new Random(SEED);
        Load load = new Load(16, this::transact);
        try (load) {
            for (int i = 0; i < FAULTS; i++) {
                load.awaitSuccesses(1 + random.nextInt(60));
                proxy.restore();
                switch (random.nextInt(3)) {
                    case 0 -> server.killSessions(USER);
                    case 1 -> proxy.cut();
                    default -> proxy.delay(Duration.ofMillis(1 + random.nextInt(10)));
                }
            }
            proxy.restore();
        }

        assertThat(load.failures()).as("requests that the faults hit").isNotEmpty();
        assertFullCapacity();
        try (Connection admin = server.connect()) {
            assertThat(Set.copyOf(column(admin, "SELECT id FROM entries")))
                    .isNotEmpty()
                    .containsAll(commitsAcknowledged)
                    .isSubsetOf(commitsSent);
        }
        // Only an overdue call may pass the maximum, and an overloaded machine can cause one.
        assertThat(mostOpen.get()).isBetween(DEFAULT_MAX, DEFAULT_MAX + overdueLogins.get());
        assertThat(stats().inUse()).isZero();
    }

    /** Writes a row, and commits it, rolls it back or walks away from it. */
    private void transact() throws SQLException {
        long id = ids.incrementAndGet();
        try (Connection connection = pool.getConnection()) {
            String session = value(connection, vendor.sessionQuery);
            assertThat(sessionsInUse.add(session)).as("one holder").isTrue();
            try {
                if (id % 5 == 0) {
                    execute(connection, "BEGIN");
                } else {
                    connection.setAutoCommit(false);
                }
                execute(connection, "INSERT INTO entries VALUES (" + id + ")");
                if (id % 5 == 1) {
                    connection.rollback();
                } else if (id % 5 > 2) {
                    commitsSent.add(String.valueOf(id));
                    connection.commit();
                    commitsAcknowledged.add(String.valueOf(id));
                }
            } finally {
                sessionsInUse.remove(session);
            }
        }
    }

    /** Counts the driver's own connections, since the server learns of a close only later. */
    private DataSource countingDataSource() {
        return (DataSource) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {DataSource.class}, (self, method, arguments) -> {
                    if (method.getName().equals("getConnection")) {
                        return connect();
                    }
                    return method.getReturnType() == int.class ? 0 : null;
                });
    }

    private Connection connect() throws SQLException {
        long start = System.nanoTime();
        Connection connection = DriverManager.getConnection(server.jdbcUrl(proxy.port()), USER, PASSWORD);
        if (System.nanoTime() - start > Duration.ofMillis(500).toNanos()) {
            overdueLogins.incrementAndGet();
        }
        synchronized (physical) {
            for (Connection known : Set.copyOf(physical)) {
                if (known.isClosed()) {
                    physical.remove(known);
                }
            }
            physical.add(connection);
            mostOpen.accumulateAndGet(physical.size(), Math::max);
        }
        return connection;
    }
}
