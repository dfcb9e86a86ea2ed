package dev.millpond.integration;

import static dev.millpond.integration.Requests.USER;
import static dev.millpond.integration.Requests.eventually;
import static dev.millpond.integration.Requests.execute;
import static dev.millpond.integration.Requests.failuresOf;
import static dev.millpond.integration.Requests.useAtOnce;
import static dev.millpond.integration.Requests.whileHolding;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.Health;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class DeadConnectionsTest extends OnEachServer {
    @Test
    void atMostOneRequestFailsOnceARestartedServerIsBack() throws Exception {
        useAtOnce(pool, DEFAULT_MAX);
        AtomicBoolean back = new AtomicBoolean();
        Queue<SQLException> failuresOnceBack = new ConcurrentLinkedQueue<>();
        Requests.Action request = () -> {
            boolean counts = back.get();
            try (Connection connection = pool.getConnection()) {
                counts = back.get();
                execute(connection, vendor.sleep(0.002));
            } catch (SQLException failure) {
                if (counts) {
                    failuresOnceBack.add(failure);
                }
                throw failure;
            }
        };
        try (Load load = new Load(4, request)) {
            load.awaitSuccesses(50);
            server.stop();
            eventually().until(() -> pool.health() == Health.DOWN);
            server.start();
            back.set(true);
            load.awaitSuccesses(200);
        }
        assertThat(failuresOnceBack).hasSizeLessThanOrEqualTo(1);
        assertFullCapacity();
        eventually().until(() -> pool.health() == Health.HEALTHY);
    }

    @Test
    void atMostOneRequestFailsAfterARestartThatNoRequestSaw() throws SQLException {
        whileHolding(pool, 5, "SELECT 1", server::restart);
        assertThat(failuresOf(pool, 5, "SELECT 1")).hasSizeLessThanOrEqualTo(1);
        assertFullCapacity();
    }

    @Test
    void oneFailureMakesTheKilledSiblingsSuspect() throws SQLException {
        // Killed while held, so that they come back as just used however slow the machine is.
        whileHolding(pool, 5, "SELECT 1", () -> server.killSessions(USER));
        assertThat(failuresOf(pool, 5, "SELECT 1")).hasSizeLessThanOrEqualTo(1);
        assertFullCapacity();
    }
}
