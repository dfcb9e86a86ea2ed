package dev.millpond.integration;

import static dev.millpond.integration.Requests.USER;
import static dev.millpond.integration.Requests.eventually;
import static dev.millpond.integration.Requests.execute;
import static dev.millpond.integration.Requests.failuresOf;
import static dev.millpond.integration.Requests.value;
import static dev.millpond.integration.Requests.whileHolding;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.testkit.DatabaseEngine;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** The old primary stays up, read-only, and the proxy plays the part of DNS. */
class FailoverTest extends OnEachServer {
    @Test
    void thePoolMovesToTheNewPrimaryAfterOneFailedWrite() throws SQLException {
        try (DatabaseEngine promoted = launchServer()) {
            whileHolding(pool, 5, WRITE, () -> {
                proxy.switchTo(promoted.port());
                server.setReadOnly(true);
            });

            int failures = failuresOf(pool, 20, WRITE).size();

            assertThat(failures).isLessThanOrEqualTo(1);
            assertThat(entries(promoted)).isEqualTo(String.valueOf(20 - failures));
            whileHolding(pool, DEFAULT_MAX, WRITE, () -> {});
            eventually().until(() -> server.sessions(USER) == 0);
        }
    }

    @Test
    void whileDnsLagsReadsAreServedAndThePoolKeepsLooking() throws SQLException {
        try (DatabaseEngine promoted = launchServer()) {
            whileHolding(pool, 3, WRITE, () -> server.setReadOnly(true));
            assertThat(failuresOf(pool, 3, WRITE)).hasSize(3);

            int attempts = proxy.attempts();
            eventually().until(() -> {
                assertThat(value(pool, "SELECT count(*) FROM entries")).isEqualTo("3");
                return proxy.attempts() >= attempts + 2;
            });

            proxy.switchTo(promoted.port());
            eventually().until(() -> server.sessions(USER) == 0);
            whileHolding(pool, DEFAULT_MAX, WRITE, () -> {});
        }
    }

    @Test
    void failingWritesCauseNoReconnectStormWhileDnsLags() throws SQLException {
        whileHolding(pool, 3, WRITE, () -> server.setReadOnly(true));
        assertThat(failuresOf(pool, 200, WRITE)).hasSize(200);
        assertThat(proxy.attempts()).isLessThan(50);
    }

    @Test
    void aPoolAimedAtAReplicaRetiresNothing() throws SQLException {
        server.setReadOnly(true);
        assertRetiresNothing(() -> execute(pool, WRITE));
    }

    @Test
    void aTransactionThatItsBorrowerMadeReadOnlyRetiresNothing() throws SQLException {
        execute(pool, WRITE);
        assertRetiresNothing(() -> {
            try (Connection connection = pool.getConnection()) {
                execute(connection, "START TRANSACTION READ ONLY");
                execute(connection, WRITE);
            }
        });
        execute(pool, WRITE);
    }

    private void assertRetiresNothing(Requests.Action write) throws SQLException {
        pool.setMaximumPoolSize(1);
        String session = value(pool, vendor.sessionQuery);
        for (int i = 0; i < 5; i++) {
            assertThatThrownBy(write::run).message().containsPattern("(?i)read.only");
        }
        assertThat(value(pool, vendor.sessionQuery)).isEqualTo(session);
        assertThat(stats().broken()).isZero();
    }
}
