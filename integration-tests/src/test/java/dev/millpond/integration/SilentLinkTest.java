package dev.millpond.integration;

import static dev.millpond.integration.Requests.eventually;
import static dev.millpond.integration.Requests.execute;
import static dev.millpond.integration.Requests.useAtOnce;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

/** The link stays silent until after the call under test has ended, so a call that waits for it hangs the test. */
class SilentLinkTest extends OnEachServer {
    @Test
    void everyBorrowEndsAndServiceResumes() throws SQLException {
        useAtOnce(pool, 3);
        pool.setConnectionTimeout(1000);
        proxy.silence();

        List<Connection> justUsed = new ArrayList<>();
        assertThatThrownBy(() -> {
                    for (int i = 0; i <= DEFAULT_MAX; i++) {
                        justUsed.add(pool.getConnection());
                    }
                })
                .isInstanceOf(SQLTransientConnectionException.class)
                .hasMessageContaining("unreachable");
        for (Connection connection : justUsed) {
            connection.close();
        }

        proxy.restore();
        assertFullCapacity();
    }

    @Test
    void connectionsThatAFirewallForgotAreReplaced() throws SQLException {
        useAtOnce(pool, DEFAULT_MAX);
        pool.suspend();
        proxy.strand();
        pool.resume(); // Calls for checks, as half a second of idleness would.
        execute(pool, "SELECT 1");
    }

    @Test
    void returningEndsWithWorkLeftOpen() throws Exception {
        Connection inTransaction = pool.getConnection();
        inTransaction.setAutoCommit(false);
        execute(inTransaction, WRITE);
        Connection streaming = pool.getConnection();
        leaveAStreamOpen(streaming);
        proxy.silence();

        var other = Requests.inThread("returning", () -> {
            inTransaction.close();
            return null;
        });
        streaming.close();
        other.get();
        assertThat(stats().inUse()).isZero();

        proxy.restore();
        assertFullCapacity();
        assertThat(entries(server)).isEqualTo("0");
    }

    @Test
    void returningEndsWithAStreamLeftOpenOnASoundLink() throws SQLException {
        try (Connection connection = pool.getConnection()) {
            leaveAStreamOpen(connection);
        }
        useAtOnce(pool, DEFAULT_MAX);
        assertThat(entries(server)).isEqualTo("0");
        eventually().until(() -> stats().overdue() == 0);
    }

    /** Leaves a COPY unfinished or, where there is none, a large result half read. */
    private void leaveAStreamOpen(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        if (vendor == Vendor.POSTGRES) {
            var copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY entries FROM STDIN");
            copy.writeToCopy("1\n".getBytes(UTF_8), 0, 2);
            copy.flushCopy();
        } else {
            execute(connection, WRITE);
            Statement statement = connection.createStatement();
            statement.setFetchSize(1);
            assertThat(statement
                            .executeQuery("SELECT repeat('x', 1000) FROM seq_1_to_50000")
                            .next())
                    .isTrue();
        }
    }
}
