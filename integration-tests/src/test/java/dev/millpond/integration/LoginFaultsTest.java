package dev.millpond.integration;

import static dev.millpond.integration.Requests.USER;
import static dev.millpond.integration.Requests.eventually;
import static dev.millpond.integration.Requests.execute;
import static dev.millpond.integration.Requests.inThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolStats;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoginFaultsTest extends OnEachServer {
    @Test
    void aSecondAttemptStartsBesideTheFirstHandshakeIfItHangs() throws SQLException {
        pool.setJdbcUrl(pool.getJdbcUrl() + vendor.endlessHandshake);
        proxy.hangNextHandshake();
        execute(pool, "SELECT 1");
        assertThat(stats().overdue()).isPositive();
        assertFullCapacity();
    }

    @Test
    void refusedLoginsAreRetriedSparinglyAndExplained() throws Exception {
        loseEveryConnectionAfter(() -> server.refuseLogins(USER));

        pool.setConnectionTimeout(6000);
        List<Future<Throwable>> borrowers = IntStream.range(0, 8)
                .mapToObj(i -> inThread("borrower-" + i, () -> catchThrowable(pool::getConnection)))
                .toList();
        for (Future<Throwable> borrower : borrowers) {
            assertThat(borrower.get())
                    .isInstanceOf(SQLTransientConnectionException.class)
                    .hasMessageContaining("denied")
                    .cause()
                    .hasMessageContaining("denied");
        }
        assertThat(proxy.attempts()).isBetween(2, 49);

        server.admitLogins(USER);
        eventually().until(() -> pool.health() == Health.HEALTHY);
        assertFullCapacity();
    }

    @Test
    void aWrongPasswordIsRarelyRetriedUntilItChanges() throws SQLException {
        loseEveryConnectionAfter(() -> server.execute(vendor.changePassword(USER, "new-secret")));

        pool.setConnectionTimeout(2000);
        assertThatThrownBy(pool::getConnection)
                .hasMessageContaining("the server refuses the login")
                .hasMessageNotContaining(Requests.PASSWORD)
                .isInstanceOfSatisfying(
                        SQLException.class,
                        failure -> assertThat(failure.getSQLState()).startsWith("28"));
        // An unreachable server would have had six by now.
        assertThat(stats().createFailures()).isLessThanOrEqualTo(3);

        pool.setPassword("new-secret");
        PoolStats atOnce = stats();
        assertThat(atOnce.creating() + atOnce.size()).isPositive();
        assertFullCapacity();
    }

    private void loseEveryConnectionAfter(Requests.Action change) throws SQLException {
        try (Connection held = pool.getConnection()) {
            eventually().until(() -> stats().creating() + stats().overdue() == 0);
            change.run();
            server.killSessions(USER);
            assertThatThrownBy(() -> execute(held, "SELECT 1")).isInstanceOf(SQLException.class);
        }
        eventually().until(() -> pool.health() == Health.DOWN);
    }
}
