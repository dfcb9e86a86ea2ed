package dev.millpond.integration.isolation;

import static dev.millpond.integration.Requests.PASSWORD;
import static dev.millpond.integration.Requests.USER;
import static dev.millpond.integration.Requests.execute;
import static dev.millpond.integration.Requests.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.integration.Requests;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.SessionReset;
import dev.millpond.jdbc.SessionState;
import dev.millpond.pool.Workload;
import dev.millpond.testkit.DatabaseEngine;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.MariaDbServer;
import dev.millpond.testkit.PgBouncer;
import dev.millpond.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Session states with frameworks above the pool, and with wrapper drivers or PgBouncer below it. */
class TenantsThroughLayersTest {
    private static final String OWNER = "SELECT owner FROM things";

    /** The tenant "test" has no state. */
    private static final List<String> TURNS = List.of("acme", "acme", "bolt", "test", "acme", "test");

    private static PostgresServer postgres;
    private static MariaDbServer mariaDb;

    @BeforeAll
    static void launch() throws SQLException {
        postgres = PostgresServer.launch();
        mariaDb = MariaDbServer.launch();
        for (DatabaseEngine server : List.of(postgres, mariaDb)) {
            server.createLogin(USER, PASSWORD);
            server.execute("CREATE TABLE things AS SELECT 'test' AS owner", "GRANT SELECT ON things TO " + USER);
            for (String name : List.of("acme", "bolt")) {
                server.execute(
                        "CREATE SCHEMA " + name,
                        "CREATE TABLE " + name + ".things AS SELECT '" + name + "' AS owner",
                        "CREATE ROLE " + name,
                        "GRANT " + name + " TO " + USER,
                        "GRANT ALL ON " + name + ".things TO " + name,
                        server == postgres ? "GRANT USAGE ON SCHEMA " + name + " TO " + name : "DO 0");
            }
        }
    }

    @AfterAll
    static void stop() {
        try (PostgresServer first = postgres;
                MariaDbServer second = mariaDb) {
            postgres = null;
            mariaDb = null;
        }
    }

    private static DatabaseEngine server(Driver driver) {
        return driver == Driver.PGJDBC ? postgres : mariaDb;
    }

    private static SessionState stateOf(String tenant) {
        return tenant.equals("test")
                ? SessionState.none()
                : SessionState.none().withSchema(tenant).withRole(tenant).withSetting("app.tenant", tenant);
    }

    private static void assertEachSeesItsOwn(MillpondDataSource pool, Driver driver) throws SQLException {
        boolean onPostgres = driver == Driver.PGJDBC;
        String setting = onPostgres
                ? "SELECT COALESCE(current_setting('app.tenant', true), '')"
                : "SELECT COALESCE(@app.tenant, '')";
        for (boolean changesSession : List.of(false, true)) {
            for (String tenant : TURNS) {
                try (Connection connection = pool.getConnection(stateOf(tenant))) {
                    connection.setAutoCommit(false);
                    assertThat(value(connection, OWNER)).isEqualTo(tenant);
                    connection.rollback();
                    assertThat(value(connection, setting)).isEqualTo(tenant.equals("test") ? "" : tenant);
                    if (changesSession) {
                        execute(connection, onPostgres ? "SET app.tenant = 'left'" : "SET @app.tenant = 'left'");
                        connection.commit();
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"P6SPY", "DATASOURCE_PROXY", "OPENTELEMETRY", "AWS"})
    void throughAWrapper(Wrapper wrapper) throws SQLException {
        for (Driver driver : Driver.values()) {
            try (MillpondDataSource pool = wrapper.pool(driver, server(driver))) {
                assertEachSeesItsOwn(pool, driver);
                assertThat(pool.replacements().values()).containsOnly(0L);
            }
        }
    }

    @Test
    @Timeout(60)
    void throughAWrapperASilentServerCostsNoMoreThanTheTimeout() throws SQLException {
        try (FaultProxy proxy = FaultProxy.to(postgres.port());
                MillpondDataSource pool =
                        Requests.pool(postgres.jdbcUrl(proxy.port()).replace("jdbc:", "jdbc:otel:"))) {
            pool.setValidateAfter(600_000);
            pool.setValidationTimeout(600_000);
            pool.setMaximumPoolSize(1);
            pool.getConnection().close();
            pool.setConnectionTimeout(300);
            proxy.silence();
            assertThatThrownBy(() -> pool.getConnection(stateOf("acme")))
                    .isInstanceOf(SQLTransientConnectionException.class)
                    .hasMessageContaining("did not answer");
            proxy.restore();
        }
    }

    @ParameterizedTest
    @EnumSource(Driver.class)
    void aWrapperThatMovesConnectionsToReadersIsRefused(Driver driver) throws SQLException {
        String endpoint = server(driver).host() + ":" + server(driver).port();
        try (MillpondDataSource pool = Requests.pool(Wrapper.awsUrl(driver, server(driver), "srw")
                + "&verifyNewSrwConnections=false&srwWriteEndpoint=" + endpoint + "&srwReadEndpoint=" + endpoint)) {
            assertThatThrownBy(() -> pool.getConnection(stateOf("acme")))
                    .isInstanceOf(SQLFeatureNotSupportedException.class)
                    .hasMessageContaining("readers");
        }
    }

    @ParameterizedTest
    @CsvSource({"WHEN_CHANGED, a pooler such as PgBouncer", "NEVER, sessionReset is never"})
    void aTransactionPoolerIsRefusedAndItsSessionLeftAlone(SessionReset mode, String reason) throws SQLException {
        try (PgBouncer bouncer = PgBouncer.launch(postgres, "default_pool_size=1");
                MillpondDataSource pool = poolOf(bouncer)) {
            pool.setSessionReset(mode);
            assertThatThrownBy(() -> pool.getConnection(stateOf("acme")))
                    .isInstanceOf(SQLFeatureNotSupportedException.class)
                    .hasMessageContainingAll(reason, "SET LOCAL");
            assertThat(bouncer.query(OWNER)).isEqualTo("test");
            assertThat(value(pool, OWNER)).isEqualTo("test");
        }
    }

    @Test
    void aSessionPoolerWorksOnceTheUserHasSaidThatItIsOne() throws SQLException {
        try (PgBouncer bouncer = PgBouncer.launch(postgres, "pool_mode=session", "default_pool_size=1")) {
            try (MillpondDataSource pool = poolOf(bouncer)) {
                pool.setResetInPlace(true);
                assertEachSeesItsOwn(pool, Driver.PGJDBC);
                pool.getConnection(stateOf("acme")).close();
            }
            assertThat(bouncer.query(OWNER)).isEqualTo("test");
        }
    }

    private static MillpondDataSource poolOf(PgBouncer bouncer) {
        MillpondDataSource pool = Requests.pool(bouncer.jdbcUrl());
        pool.setUsername(bouncer.username());
        pool.setPassword(bouncer.password());
        pool.setMaximumPoolSize(1);
        return pool;
    }

    @ParameterizedTest
    @EnumSource(Driver.class)
    void underSpringsTransactionManagerAndHibernate(Driver driver) throws SQLException {
        AtomicReference<SessionState> current = new AtomicReference<>();
        try (MillpondDataSource pool = Wrapper.NONE.pool(driver, server(driver))) {
            pool.setSessionStateProvider(current::get);
            pool.addWorkload(Workload.named("web"));
            DataSource web = pool.workload("web");
            TransactionTemplate transactions = new TransactionTemplate(new DataSourceTransactionManager(web));
            Configuration configuration = new Configuration();
            configuration.getProperties().put("hibernate.connection.datasource", pool);
            try (SessionFactory sessions = configuration.buildSessionFactory()) {
                for (String tenant : TURNS) {
                    current.set(stateOf(tenant));
                    transactions.setReadOnly(!transactions.isReadOnly());
                    String bySpring = transactions.execute(status -> {
                        status.setRollbackOnly();
                        return new JdbcTemplate(web).queryForObject(OWNER, String.class);
                    });
                    String byHibernate = sessions.fromTransaction(session ->
                            session.createNativeQuery(OWNER, String.class).getSingleResult());
                    assertThat(List.of(bySpring, byHibernate)).containsOnly(tenant);
                }
            }
            assertThat(pool.replacements().values()).containsOnly(0L);
        }
    }
}
