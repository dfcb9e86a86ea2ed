package dev.millpond.integration;

import static dev.millpond.integration.Requests.column;
import static dev.millpond.integration.Requests.eventually;
import static dev.millpond.integration.Requests.execute;
import static dev.millpond.integration.Requests.failuresOf;
import static dev.millpond.integration.Requests.value;
import static dev.millpond.integration.Requests.whileHolding;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.monitor.Health;
import dev.millpond.testkit.PgBouncer;
import dev.millpond.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PgBouncer has one server connection here, so whatever outlives a transaction reaches every other client. */
class PgBouncerTest {
    private static final String SESSION_STATE = """
            SELECT name || '=' || setting FROM pg_settings
            UNION ALL SELECT 'prepared ' || statement FROM pg_prepared_statements
            UNION ALL SELECT 'backend ' || pg_backend_pid() || ' as ' || current_user
            ORDER BY 1
            """;

    private PostgresServer server;
    private PgBouncer bouncer;
    private MillpondDataSource pool;

    @BeforeEach
    void start() throws SQLException {
        server = PostgresServer.launch("log_statement=all");
        server.execute("CREATE TABLE entries (id bigint)");
        bouncer = PgBouncer.launch(server, "default_pool_size=1");
        Properties properties = new Properties();
        properties.setProperty("jdbcUrl", bouncer.jdbcUrl());
        properties.setProperty("username", bouncer.username());
        properties.setProperty("password", bouncer.password());
        properties.setProperty("sessionReset", "never");
        properties.setProperty("dataSource.prepareThreshold", "0");
        pool = new MillpondDataSource(properties);
    }

    @AfterEach
    void stop() throws Exception {
        for (AutoCloseable opened : new AutoCloseable[] {pool, bouncer, server}) {
            if (opened != null) {
                opened.close();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSecondClientSeesNothingThatThePoolSent(boolean autoCommit) throws SQLException {
        pool.setAutoCommit(autoCommit);
        try (Connection other = bouncer.connect()) {
            execute(other, "SET work_mem = '7MB'"); // A reset by the pool would show as its loss.
            List<String> before = column(other, SESSION_STATE);
            int logged = server.log().length();

            for (int round = 0; round < 8; round++) {
                try (Connection connection = pool.getConnection()) {
                    connection.setAutoCommit(false);
                    connection.setReadOnly(true);
                    value(connection, "SELECT count(*) FROM entries");
                    connection.commit();
                }
                try (Connection abandoned = pool.getConnection()) {
                    abandoned.setAutoCommit(false);
                    execute(abandoned, "SET LOCAL search_path = pg_catalog, public");
                    execute(abandoned, OnEachServer.WRITE);
                }
                try (Connection abandoned = pool.getConnection()) {
                    execute(abandoned.unwrap(Connection.class), "BEGIN; " + OnEachServer.WRITE);
                }
                pool.suspend();
                pool.resume(); // Has every connection checked.
                if (round == 4) {
                    pool.renew();
                }
            }

            // PgBouncer itself sets those two parameters for each client.
            assertThat(server.log().substring(logged))
                    .contains("INSERT INTO entries")
                    .doesNotContainPattern("(?i): (SET (?!LOCAL|application_name|DateStyle)|RESET|DISCARD|DEALLOCATE)");
            // This would wait for ever if the pool had left a transaction open.
            assertThat(column(other, SESSION_STATE)).isEqualTo(before);
            assertThat(value(other, "SELECT count(*) FROM entries")).isEqualTo("0");
        }
    }

    @Test
    void theFirstBorrowerToChangeASessionCausesOneWarning() throws SQLException {
        List<String> warnings = new CopyOnWriteArrayList<>();
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord record) {
                if (record.getLevel().equals(Level.WARNING)
                        && record.getMessage().contains("sessionReset")) {
                    warnings.add(record.getMessage());
                }
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        Logger.getLogger("").addHandler(handler);
        try {
            execute(pool, "SET statement_timeout = '1h'");
            execute(pool, "SET lock_timeout = '1h'");
            eventually().until(() -> !warnings.isEmpty());
            pool.close();
        } finally {
            Logger.getLogger("").removeHandler(handler);
        }
        assertThat(warnings).hasSize(1);
    }

    @Test
    void thePoolDoesNotUndoASetterOnWhatMayBeAnotherClientsSession() throws SQLException {
        try (Connection connection = pool.getConnection()) {
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            connection.setSchema("pg_catalog");
        }
        execute(pool, "SELECT 1");
        assertThat(server.log())
                .containsOnlyOnce("SET SESSION CHARACTERISTICS")
                .containsOnlyOnce("search_path TO")
                .doesNotContain("set_config");
    }

    @Test
    void aFullPgBouncerIsBackPressure() throws Exception {
        try (PgBouncer small = PgBouncer.launch(server, "max_client_conn=3")) {
            pool.setJdbcUrl(small.jdbcUrl());
            execute(pool, "SELECT 1");
            Load load = new Load(8, () -> execute(pool, Vendor.POSTGRES.sleep(0.01)));
            try (load) {
                eventually().until(() -> pool.stats().createFailures() > 0 && pool.health() == Health.SATURATED);
                load.awaitSuccesses(50);
            }
            assertThat(load.failures()).isEmpty();
        }
    }

    @Test
    void manyClientsShareTheOneServerConnection() throws Exception {
        Load load = new Load(16, () -> {
            try (Connection connection = pool.getConnection();
                    PreparedStatement insert = connection.prepareStatement("INSERT INTO entries VALUES (?)")) {
                connection.setAutoCommit(false);
                insert.setLong(1, 1);
                insert.execute();
                connection.commit();
            }
        });
        try (load) {
            load.awaitSuccesses(500);
        }
        assertThat(load.failures()).isEmpty();
        assertThat(server.query("SELECT count(*) FROM entries")).isEqualTo(String.valueOf(load.successes()));
    }

    @Test
    void aRestartOfPgBouncerCostsAtMostOneRequest() throws SQLException {
        whileHolding(pool, 5, "SELECT 1", bouncer::restart);
        assertThat(failuresOf(pool, 5, "SELECT 1")).hasSizeLessThanOrEqualTo(1);
    }
}
