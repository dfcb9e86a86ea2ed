package dev.millpond.benchmarks.tenants;

import com.zaxxer.hikari.HikariDataSource;
import dev.millpond.jdbc.SessionState;
import dev.millpond.testkit.DatabaseServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The ways to keep tenants apart. In each, a tenant sees a table {@code account} whose rows all carry its number. */
enum Tenancy {
    POLICY("PostgreSQL, row-level security", "pg_backend_pid()"),
    SCHEMA("PostgreSQL, by schema", "pg_backend_pid()"),
    CATALOG("MariaDB, by catalog", "CONNECTION_ID()");

    static final int ROWS = 100;
    private static final String ROLE = "tenant";
    private static final String SETTING = "app.tenant";
    private static final String COLUMNS = " (id int, tenant int, PRIMARY KEY (id, tenant))";

    final String title;

    /** Finds a row by its key, and gives its tenant and the number of the session. */
    final String lookup;

    Tenancy(String title, String session) {
        this.title = title;
        this.lookup = "SELECT tenant, " + session + " FROM account WHERE id = ?";
    }

    void create(DatabaseServer server, int tenants) throws SQLException {
        List<String> sql = new ArrayList<>();
        if (this == POLICY) {
            sql.addAll(List.of(
                    "CREATE ROLE " + ROLE,
                    "CREATE TABLE account" + COLUMNS,
                    "GRANT SELECT ON account TO " + ROLE,
                    "ALTER TABLE account ENABLE ROW LEVEL SECURITY",
                    "CREATE POLICY own ON account USING (tenant = NULLIF(current_setting('" + SETTING
                            + "', true), '')::int)"));
            IntStream.range(0, tenants).forEach(tenant -> sql.add(insert("account", tenant)));
            sql.add("ANALYZE account");
        } else {
            for (int tenant = 0; tenant < tenants; tenant++) {
                String table = name(tenant) + ".account";
                sql.addAll(List.of(
                        "CREATE SCHEMA " + name(tenant), "CREATE TABLE " + table + COLUMNS, insert(table, tenant)));
            }
        }
        server.execute(sql.toArray(String[]::new));
    }

    /** Returns what a borrower tells Millpond. */
    SessionState state(int tenant) {
        return switch (this) {
            case POLICY -> SessionState.none().withRole(ROLE).withSetting(SETTING, Integer.toString(tenant));
            case SCHEMA -> SessionState.none().withSchema(name(tenant));
            case CATALOG -> SessionState.none().withCatalog(name(tenant));
        };
    }

    /** All tenants have one role, so HikariCP needs to set it only once for each connection. */
    void prepare(HikariDataSource pool) {
        if (this == POLICY) {
            pool.setConnectionInitSql("SET ROLE " + ROLE);
        }
    }

    /** Does what a borrower from HikariCP must. That is one round trip at most, and nothing is undone on return. */
    void choose(Connection connection, int tenant) throws SQLException {
        switch (this) {
            case POLICY ->
                execute(connection, "SELECT set_config('" + SETTING + "', ?, false)", Integer.toString(tenant));
            case SCHEMA -> execute(connection, "SELECT set_config('search_path', ?, false)", name(tenant));
            // The driver sends nothing if the session is in that database already.
            case CATALOG -> connection.setCatalog(name(tenant));
        }
    }

    private static void execute(Connection connection, String sql, String value) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setString(1, value);
            statement.execute();
        }
    }

    private static String name(int tenant) {
        return "tenant" + tenant;
    }

    private static String insert(String table, int tenant) {
        return IntStream.range(0, ROWS)
                .mapToObj(id -> "(" + id + ", " + tenant + ")")
                .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", ""));
    }
}
