package dev.millpond.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("one-jdk")
class StandbyTest {
    @Test
    void postgresReplicatesAndFailsOver() throws SQLException {
        try (PostgresServer primary = PostgresServer.launchPrimary()) {
            replicatesAndFailsOver(primary);
        }
    }

    @Test
    void mariaDbReplicatesAndFailsOver() throws SQLException {
        try (MariaDbServer primary = MariaDbServer.launchPrimary()) {
            replicatesAndFailsOver(primary);
        }
    }

    private static void replicatesAndFailsOver(DatabaseEngine primary) throws SQLException {
        primary.createLogin("app", "secret");
        primary.execute("CREATE TABLE t (n int)", "INSERT INTO t VALUES (0)");
        assertThatThrownBy(primary::promote).hasMessageContaining("is not a standby");
        try (DatabaseEngine first = primary.launchStandby();
                DatabaseEngine second = primary.launchStandby();
                Connection app = DriverManager.getConnection(first.jdbcUrl(), "app", "secret");
                Statement onFirst = app.createStatement()) {
            assertThatThrownBy(() -> onFirst.execute("DELETE FROM t")).hasMessageContaining("read-only");

            first.pauseReplay();
            write(primary, 1, second);
            staysAt(first, 0);
            first.resumeReplay();
            write(primary, 2, first);

            first.cutLink();
            write(primary, 3, second);
            staysAt(first, 2);
            first.restoreLink();
            second.kill();
            second.start();
            write(primary, 4, first, second);

            second.cutLink(); // So that it cannot get ahead of the new primary.
            write(primary, 5, first);
            primary.kill();
            first.promote();
            onFirst.execute("DELETE FROM t WHERE n < 0");
            second.follow(first);
            primary.follow(first);
            write(first, 6, second, primary);
        }
    }

    private static void write(DatabaseEngine primary, int value, DatabaseEngine... standbys) throws SQLException {
        primary.execute("UPDATE t SET n = " + value);
        for (DatabaseEngine standby : standbys) {
            standby.awaitCaughtUp();
            assertThat(standby.query("SELECT n FROM t")).isEqualTo(Integer.toString(value));
        }
    }

    private static void staysAt(DatabaseEngine standby, int value) {
        await().during(Duration.ofMillis(100))
                .until(() -> standby.query("SELECT n FROM t").equals(Integer.toString(value)));
    }
}
