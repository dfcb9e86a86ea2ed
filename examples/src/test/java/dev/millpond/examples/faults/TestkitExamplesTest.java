package dev.millpond.examples.faults;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.ManualClock;
import dev.millpond.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TestkitExamplesTest {
    @Test
    void aCutConnectionIsReplaced() throws SQLException {
        try (PostgresServer server = PostgresServer.launch();
                FaultProxy proxy = FaultProxy.to(server.port());
                MillpondDataSource pool = new MillpondDataSource()) {
            pool.setJdbcUrl(server.jdbcUrl(proxy.port()));
            pool.setUsername(server.username());
            pool.setPassword(server.password());

            try (Connection connection = pool.getConnection()) {
                proxy.cut();
                assertThrows(
                        SQLException.class, () -> connection.createStatement().execute("SELECT 1"));
            }
            try (Connection connection = pool.getConnection()) {
                assertTrue(connection.isValid(0));
            }
        }
    }

    @Test
    void aLeakIsReclaimed() throws InterruptedException {
        ManualClock clock = new ManualClock();
        try (Pool<StringBuilder> pool = Pool.<StringBuilder>builder(StringBuilder::new)
                .clock(clock)
                .reclaimAfter(Duration.ofHours(1))
                .build()) {
            Lease<StringBuilder> leaked = pool.acquire();
            clock.advance(Duration.ofHours(1));
            assertEquals(0, pool.stats().inUse());
            assertThrows(IllegalStateException.class, leaked::get);
        }
    }
}
