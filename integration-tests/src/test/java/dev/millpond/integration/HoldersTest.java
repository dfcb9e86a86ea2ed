package dev.millpond.integration;

import static dev.millpond.integration.Requests.USER;
import static dev.millpond.integration.Requests.eventually;
import static dev.millpond.integration.Requests.execute;
import static dev.millpond.integration.Requests.inThread;
import static dev.millpond.integration.Requests.useAtOnce;
import static dev.millpond.integration.Requests.whileHolding;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.monitor.Health;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Borrowers that keep their connections: by a leak, in a deadlock, or as the pool closes. */
class HoldersTest extends OnEachServer {
    @Test
    void aTimeoutNamesTheThreadsThatLeaked() throws Exception {
        List<Connection> leaked = new ArrayList<>();
        for (int i = 0; i < DEFAULT_MAX; i++) {
            leaked.add(inThread("leaker-" + i, pool::getConnection).get());
        }
        awaitCalm();
        pool.setConnectionTimeout(250);

        assertThatThrownBy(pool::getConnection)
                .isInstanceOf(SQLTransientConnectionException.class)
                .hasMessageContaining("it is exhausted")
                .hasMessageNotContaining("deadlock")
                .message()
                .containsPattern("Longest holders: thread \"leaker-0\" \\(ended\\) for [\\d.]+ m?s");

        for (Connection connection : leaked) {
            connection.close();
        }
    }

    @Test
    void aReclaimedLeakLosesItsTransaction() throws SQLException {
        Connection leaked = pool.getConnection();
        leaked.setAutoCommit(false);
        execute(leaked, WRITE);

        pool.setReclaimAfter(100);
        eventually().until(() -> stats().inUse() == 0);
        pool.setReclaimAfter(0);

        assertThatThrownBy(leaked::commit).isInstanceOf(SQLException.class);
        leaked.close();
        useAtOnce(pool, DEFAULT_MAX);
        assertThat(entries(server)).isEqualTo("0");
    }

    @Test
    void aTimeoutSaysWhenEveryHolderWaitsForASecondConnection() throws Exception {
        List<Future<?>> others = new ArrayList<>();
        pool.setConnectionTimeout(120_000);
        whileHolding(pool, DEFAULT_MAX - 1, "SELECT 1", () -> {
            others.add(inThread("nested", () -> {
                useAtOnce(pool, 2);
                return null;
            }));
            eventually().until(() -> stats().inUse() == DEFAULT_MAX && stats().waiting() == 1);
            awaitCalm();
            pool.setConnectionTimeout(250);
            assertThatThrownBy(pool::getConnection)
                    .hasMessageContainingAll("every holder is waiting for a second resource", "thread \"");
        });
        others.get(0).get();
    }

    @Test
    void closeLetsATransactionCommitAndLeavesNothing() throws Exception {
        pool.setPoolName("closing-pool");
        useAtOnce(pool, 3);
        assertThat(threadNames()).anyMatch(name -> name.contains("millpond"));
        Future<?> closing;
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            execute(connection, WRITE);
            closing = inThread("closer", () -> {
                pool.close();
                return null;
            });
            eventually().until(() -> pool.health() == Health.DOWN);
            execute(connection, vendor.sleep(1));
            connection.commit();
        }
        closing.get();

        assertThat(entries(server)).isEqualTo("1");
        assertThat(threadNames()).noneMatch(name -> name.contains("closing-pool") || name.contains("millpond"));
        eventually().until(() -> server.sessions(USER) == 0);
    }

    private void awaitCalm() {
        eventually().until(() -> pool.health() == Health.SATURATED && stats().creating() + stats().overdue() == 0);
    }

    private static List<String> threadNames() {
        return Thread.getAllStackTraces().keySet().stream().map(Thread::getName).toList();
    }
}
