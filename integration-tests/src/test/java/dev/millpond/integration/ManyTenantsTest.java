package dev.millpond.integration;

import static dev.millpond.integration.Requests.PASSWORD;
import static dev.millpond.integration.Requests.USER;
import static dev.millpond.integration.Requests.column;
import static dev.millpond.integration.Requests.execute;
import static dev.millpond.integration.Requests.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.SessionState;
import dev.millpond.testkit.DatabaseServer;
import dev.millpond.testkit.MariaDbServer;
import dev.millpond.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Fifty tenants share four connections, with rollbacks, SQL that changes sessions, and killed sessions. Tenant 0 has no state. */
class ManyTenantsTest {
    private static final int TENANTS = 50;
    private static final int THREADS = 6;
    private static final int BORROWS = 250;

    /**
     * One way to keep tenants apart.
     *
     * @param changes SQL that leaves a session as tenant 1's, or as nobody's
     */
    private record Layout(
            DatabaseServer server,
            IntFunction<SessionState> states,
            String sessionId,
            String kill,
            List<String> changes) {}

    /** The sessions that are being killed, or have been. */
    private final Set<String> killed = ConcurrentHashMap.newKeySet();

    @Test
    void onPostgresUnderRowLevelSecurity() throws Exception {
        try (PostgresServer server = PostgresServer.launch()) {
            server.createLogin(USER, PASSWORD);
            server.execute(
                    "CREATE ROLE even ROLE " + USER,
                    "CREATE ROLE odd ROLE " + USER,
                    "CREATE TABLE things AS SELECT generate_series(0, " + TENANTS + ") AS tenant, 0 AS uses",
                    "GRANT ALL ON things TO even, odd",
                    "ALTER TABLE things ENABLE ROW LEVEL SECURITY",
                    "CREATE POLICY own ON things USING (tenant = COALESCE(NULLIF(current_setting('app.tenant', true), '')::int, 0)"
                            + " AND current_user = CASE WHEN tenant = 0 THEN 'app' WHEN tenant % 2 = 0 THEN 'even' ELSE 'odd' END)",
                    "CREATE FUNCTION become_first() RETURNS text RETURN set_config('app.tenant', '1', false)");
            run(
                    server.jdbcUrl(),
                    new Layout(
                            server,
                            tenant -> SessionState.none()
                                    .withRole(tenant % 2 == 0 ? "even" : "odd")
                                    .withSetting("app.tenant", "" + tenant),
                            "SELECT pg_backend_pid()",
                            "SELECT pg_terminate_backend(%s)",
                            List.of("SET app.tenant = 1", "SELECT become_first()", "RESET ROLE", "RESET ALL")));
        }
    }

    @Test
    void onMariaDbByCatalog() throws Exception {
        try (MariaDbServer server = MariaDbServer.launch()) {
            server.createLogin(USER, PASSWORD);
            List<String> setUp = new ArrayList<>(List.of("GRANT ALL ON `tenant%`.* TO " + USER));
            for (int tenant = 0; tenant <= TENANTS; tenant++) {
                String database = tenant == 0 ? "test" : "tenant" + tenant;
                setUp.add("CREATE DATABASE IF NOT EXISTS " + database);
                setUp.add("CREATE TABLE " + database + ".things AS SELECT " + tenant + " AS tenant, 0 AS uses");
            }
            server.execute(setUp.toArray(String[]::new));
            Layout layout = new Layout(
                    server,
                    tenant -> SessionState.none().withCatalog("tenant" + tenant),
                    "SELECT CONNECTION_ID()",
                    "KILL %s",
                    List.of(
                            "USE tenant1",
                            "USE test",
                            "SET @other = 1",
                            "CREATE TEMPORARY TABLE things AS SELECT 1 AS tenant"));
            for (String url : List.of(server.jdbcUrl(), server.mysqlUrl())) {
                run(url + "?useServerPrepStmts=true&cachePrepStmts=true", layout);
            }
        }
    }

    private void run(String url, Layout layout) throws Exception {
        killed.clear();
        try (MillpondDataSource pool = Requests.pool(url)) {
            pool.setMaximumPoolSize(4);
            List<Future<Integer>> workers = new ArrayList<>();
            for (int seed = 0; seed < THREADS; seed++) {
                Random random = new Random(seed);
                workers.add(Requests.inThread("tenants-" + seed, () -> work(pool, layout, random)));
            }
            int completed = 0;
            for (Future<Integer> worker : workers) {
                completed += worker.get(2, TimeUnit.MINUTES);
            }
            assertThat(killed).isNotEmpty();
            assertThat(THREADS * BORROWS - completed).as("failures").isLessThanOrEqualTo(killed.size());
            assertThat(pool.resets().get("statement")).isPositive();
        }
    }

    /** Returns how many borrows were completed. No borrow may fail, though its statements may once its session is killed. */
    private int work(MillpondDataSource pool, Layout layout, Random random) throws SQLException {
        int completed = 0;
        for (int i = 0; i < BORROWS; i++) {
            int tenant = random.nextInt(random.nextBoolean() ? 3 : TENANTS + 1);
            Random acts = new Random(random.nextLong());
            String id = null;
            Connection connection =
                    tenant == 0 ? pool.getConnection() : pool.getConnection(layout.states.apply(tenant));
            try (connection) {
                id = value(connection, layout.sessionId);
                use(connection, tenant, layout, acts);
                completed++;
            } catch (SQLException failure) {
                if (id != null && !killed.contains(id)) {
                    throw failure;
                }
            }
            // By now it may be idle, taking another state, or in another tenant's hands.
            if (id != null && acts.nextInt(60) == 0 && killed.add(id)) {
                layout.server.execute(layout.kill.formatted(id));
            }
        }
        return completed;
    }

    private static void use(Connection connection, int tenant, Layout layout, Random random) throws SQLException {
        assertSeesOnly(connection, tenant);
        if (random.nextBoolean()) {
            connection.setAutoCommit(false);
            execute(connection, "UPDATE things SET uses = uses + 1");
            if (random.nextBoolean()) {
                connection.rollback();
            } else {
                connection.commit();
            }
            assertSeesOnly(connection, tenant);
        }
        assertThat(column(connection, "SELECT tenant FROM things")).containsExactly("" + tenant);
        if (random.nextInt(8) == 0) {
            execute(connection, layout.changes.get(random.nextInt(layout.changes.size())));
        }
    }

    private static void assertSeesOnly(Connection connection, int tenant) throws SQLException {
        try (PreparedStatement query =
                connection.prepareStatement("SELECT count(*), min(tenant) FROM things WHERE tenant >= ?")) {
            query.setInt(1, 0);
            try (ResultSet row = query.executeQuery()) {
                row.next();
                assertThat(List.of(row.getInt(1), row.getInt(2))).containsExactly(1, tenant);
            }
        }
    }
}
