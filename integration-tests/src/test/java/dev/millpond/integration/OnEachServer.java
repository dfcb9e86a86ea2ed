package dev.millpond.integration;

import static dev.millpond.integration.Requests.PASSWORD;
import static dev.millpond.integration.Requests.USER;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.monitor.PoolStats;
import dev.millpond.testkit.DatabaseEngine;
import dev.millpond.testkit.FaultProxy;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Gives each test, on each vendor, a new server and a pool on default settings that reaches it through a proxy. */
@ParameterizedClass
@EnumSource(Vendor.class)
abstract class OnEachServer {
    static final int DEFAULT_MAX = 10;
    static final String WRITE = "INSERT INTO entries VALUES (1)";

    @Parameter
    Vendor vendor;

    DatabaseEngine server;
    FaultProxy proxy;
    MillpondDataSource pool;

    @BeforeEach
    void start() throws SQLException {
        server = launchServer();
        proxy = FaultProxy.to(server.port());
        pool = Requests.pool(server.jdbcUrl(proxy.port()));
    }

    @AfterEach
    void stop() {
        if (pool != null) {
            proxy.close(); // First, so that no call is left hanging.
            pool.close();
            server.close();
        }
    }

    DatabaseEngine launchServer() throws SQLException {
        DatabaseEngine launched = vendor.launch();
        launched.createLogin(USER, PASSWORD);
        launched.execute("CREATE TABLE entries (id bigint)");
        return launched;
    }

    PoolStats stats() {
        return pool.stats();
    }

    String entries(DatabaseEngine on) throws SQLException {
        return on.query("SELECT count(*) FROM entries");
    }

    void assertFullCapacity() {
        pool.setConnectionTimeout(30_000);
        // A connection that died a moment ago may fail one request.
        Requests.eventually()
                .ignoreExceptionsInstanceOf(SQLException.class)
                .untilAsserted(() -> Requests.useAtOnce(pool, DEFAULT_MAX));
    }
}
