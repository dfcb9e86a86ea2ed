package dev.millpond.integration;

import static dev.millpond.integration.Requests.PASSWORD;
import static dev.millpond.integration.Requests.USER;
import static dev.millpond.integration.Requests.eventually;
import static dev.millpond.integration.Requests.execute;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.monitor.Health;
import dev.millpond.testkit.DatabaseEngine;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionLimitTest {
    private static final int LIMIT = 10;

    @ParameterizedTest
    @CsvSource({
        "POSTGRES, max_connections=13, 53300",
        "MARIADB, max_connections=10, 1040",
        "MARIADB, max_user_connections=10, 1203"
    })
    void aFullServerIsBackPressureAndNoOutage(Vendor vendor, String limit, String error) throws Exception {
        try (DatabaseEngine server = vendor.launch(limit);
                MillpondDataSource pool = Requests.pool(server.jdbcUrl())) {
            server.createLogin(USER, PASSWORD);
            pool.setMaximumPoolSize(20);
            Connection neighbour = DriverManager.getConnection(server.jdbcUrl(), USER, PASSWORD);
            execute(pool, "SELECT 1");

            Set<Health> seen = EnumSet.noneOf(Health.class);
            Load load = new Load(20, () -> execute(pool, vendor.sleep(0.02)));
            try (load;
                    neighbour) {
                SQLException refusal = (SQLException) eventually()
                        .until(() -> pool.stats().lastFailure(), failure -> failure.isPresent())
                        .orElseThrow();
                assertThat(vendor == Vendor.POSTGRES ? refusal.getSQLState() : "" + refusal.getErrorCode())
                        .isEqualTo(error);
                eventually().until(() -> pool.stats().size() == LIMIT - 1);

                long refusals = pool.stats().createFailures();
                long served = load.successes();
                eventually().until(() -> {
                    seen.add(pool.health());
                    return load.successes() >= served + 500;
                });
                assertThat(pool.stats().createFailures() - refusals)
                        .as("logins tried during 500 requests")
                        .isLessThan(50);

                neighbour.close();
                eventually().until(() -> pool.stats().size() == LIMIT);
            }

            assertThat(load.failures()).isEmpty();
            assertThat(seen).contains(Health.SATURATED).doesNotContain(Health.DOWN);
            assertThat(pool.stats().broken()).isZero();
        }
    }
}
