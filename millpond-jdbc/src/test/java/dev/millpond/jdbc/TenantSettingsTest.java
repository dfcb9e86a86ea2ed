package dev.millpond.jdbc;

import static dev.millpond.jdbc.SessionState.none;
import static dev.millpond.jdbc.Sql.execute;
import static dev.millpond.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The indirect ways in which one tenant's settings or role could affect the next. Each pool has one connection. */
class TenantSettingsTest extends TenantTestBase {
    private static final SessionState ONE = none().withSetting("app.tenant", "1");
    private static final SessionState TWO = none().withSetting("app.tenant", "2");

    private static String prepared(MillpondDataSource pool, SessionState state, String sql) throws SQLException {
        try (Connection connection = pool.getConnection(state);
                PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet rows = statement.executeQuery()) {
            rows.next();
            return rows.getString(1);
        }
    }

    private static String inDatabase(String url, String name) {
        return url.replaceFirst("(:\\d+/)\\w+", "$1" + name);
    }

    /** Returns a pool on a new PostgreSQL database, whose catalog has only that code. */
    private MillpondDataSource withCode(String... code) throws SQLException {
        String name = Db.newName();
        Db.postgres().execute("CREATE DATABASE " + name + " OWNER landlord");
        MillpondDataSource pool = landlord(Db.POSTGRES, "?prepareThreshold=1");
        pool.setJdbcUrl(inDatabase(pool.getJdbcUrl(), name));
        run(pool, none(), "CREATE SCHEMA landlord");
        run(pool, none(), code);
        run(pool, none(), "SELECT 1"); // The pool reads the new code.
        return pool;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noPlanKeepsTheLastTenantsTimeZone(boolean resets) throws SQLException {
        MillpondDataSource pool = landlord(Db.POSTGRES, "?prepareThreshold=1");
        pool.setSessionReset(resets ? SessionReset.ALWAYS : SessionReset.WHEN_CHANGED);
        pool.setConnectionInitSql("SET TimeZone = 'UTC'");
        String sql = "SELECT extract(epoch FROM '1970-01-01'::timestamptz)::int / 3600";
        SessionState tokyo = none().withSetting("TimeZone", "Asia/Tokyo");
        SessionState newYork = none().withSetting("TimeZone", "America/New_York");
        for (int i = 0; i < 3; i++) {
            assertThat(prepared(pool, tokyo, sql)).isEqualTo("-9");
            assertThat(prepared(pool, newYork, sql)).isEqualTo("5");
            assertThat(prepared(pool, none(), sql)).isEqualTo("0");
        }
        run(pool, tokyo);
        assertThat(tripsOf(() -> run(pool, newYork))).isOne();
    }

    @Test
    void anExtensionsSettingIsMadeWithThePoolUsersRightsUnderTheSameRole() throws SQLException {
        MillpondDataSource pool = countedPool(Db.POSTGRES, Db.POSTGRES.url());
        pool.setConnectionInitSql("LOAD 'plpgsql'");
        for (String value : new String[] {"use_column", "use_variable"}) {
            SessionState state = none().withRole("acme_role").withSetting("plpgsql.variable_conflict", value);

            assertThat(prepared(
                            pool, state, "SELECT current_user || ' ' || current_setting('plpgsql.variable_conflict')"))
                    .isEqualTo("acme_role " + value);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "SET TIME ZONE 'Asia/Tokyo' | SELECT extract(epoch FROM '1970-01-01'::timestamptz)::int / 3600 | -9 | 0",
                "SET app.tenant = 1 | SELECT 0 + length(tenant()) | 1 | 0"
            })
    void noPlanKeepsWhatABorrowerSetInSql(String set, String sql, String own, String next) throws SQLException {
        MillpondDataSource pool = sql.contains("tenant")
                ? withCode("CREATE FUNCTION tenant() RETURNS text IMMUTABLE RETURN current_setting('app.tenant', true)")
                : landlord(Db.POSTGRES, "?prepareThreshold=1");
        if (!pool.isRunning()) {
            pool.setConnectionInitSql("SET TimeZone = 'UTC'");
        }
        try (Connection connection = pool.getConnection();
                Statement setter = connection.createStatement()) {
            setter.execute(set);
            try (PreparedStatement query = connection.prepareStatement(sql);
                    ResultSet row = query.executeQuery()) {
                row.next();
                assertThat(row.getString(1)).isEqualTo(own);
            }
        }

        assertThat(prepared(pool, none(), sql)).isEqualTo(next);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "AS $$ SELECT current_setting('app.tenant', true) $$",
                "AS $$ SELECT honest() $$",
                "RETURN current_setting('app.tenant', true)"
            })
    void noPlanKeepsWhatAnImmutableFunctionRead(String body) throws SQLException {
        MillpondDataSource pool = withCode(
                "CREATE FUNCTION honest() RETURNS text STABLE LANGUAGE sql AS $$ SELECT current_setting('app.tenant', true) $$",
                "CREATE FUNCTION tenant() RETURNS text IMMUTABLE LANGUAGE sql " + body);
        for (int i = 0; i < 3; i++) {
            assertThat(prepared(pool, ONE, "SELECT tenant()")).isEqualTo("1");
            assertThat(prepared(pool, TWO, "SELECT tenant()")).isEqualTo("2");
            if (i == 1) {
                run(pool, TWO, "SET app.other = 1");
            }
            assertThat(prepared(pool, none(), "SELECT tenant()")).isEmpty();
        }
    }

    @Test
    void ordinaryTenantsKeepPlans() throws SQLException {
        // The function tells when its plan was made.
        MillpondDataSource pool = withCode(
                "CREATE FUNCTION honest() RETURNS text STABLE LANGUAGE sql AS $$ SELECT current_setting('app.tenant', true) $$",
                "CREATE FUNCTION planned() RETURNS text IMMUTABLE LANGUAGE sql AS $$ SELECT clock_timestamp()::text $$");
        String sql = "SELECT planned()";
        settledTripsOf(() -> prepared(pool, ONE, sql));
        String first = prepared(pool, ONE, sql);
        assertThat(prepared(pool, TWO.withSetting("statement_timeout", "1min"), sql))
                .isEqualTo(first);
        assertThat(prepared(pool, none(), sql)).isEqualTo(first);
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "CONNECTOR_J"})
    void linkedVariablesDoNotPassOn(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        pool.setConnectionInitSql("SET max_join_size = 100000000, sql_big_selects = 1");
        String sql =
                "SELECT CONCAT_WS(' ', @@default_storage_engine, @@max_join_size, @@sql_big_selects, @@optimizer_switch)";
        String own = query(pool, sql);
        SessionState myIsam = none().withSetting("storage_engine", "MyISAM");
        SessionState aria = none().withSetting("default_storage_engine", "Aria");
        List<SessionState> states = List.of(
                myIsam,
                aria,
                myIsam.withSetting("default_storage_engine", "Aria"),
                none().withSetting("max_join_size", "200000000"),
                none().withSetting("sql_big_selects", "1"),
                none().withSetting("optimizer_switch", "index_merge=off"),
                none().withSetting("optimizer_switch", "semijoin=off"));
        for (SessionState second : states) {
            String alone = ask(pool, second, sql);
            for (SessionState first : states) {
                run(pool, first);
                assertThat(ask(pool, second, sql)).isEqualTo(alone);
                assertThat(query(pool, sql)).isEqualTo(own);
            }
        }
        run(pool, myIsam);
        assertThat(tripsOf(() -> run(pool, aria))).isOne();
    }

    @OnServers
    void aNameKeepsLettersBeyondAscii(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        String sql = db == Db.POSTGRES ? "SELECT current_setting('app.\u00c9', true)" : "SELECT @`app.\u00c9`";
        assertThat(ask(pool, none().withSetting("App.\u00c9", "1"), sql)).isEqualTo("1");
        run(pool, none().withSetting("app.\u00e9", "2"));
        assertThat(query(pool, sql)).isNullOrEmpty();
    }

    @Test
    void aPathMayNameTheRolesOwnSchema() throws SQLException {
        assertThat(ask(landlord(Db.POSTGRES), none().withSearchPath("$user", "lobby"), "SELECT current_schema()"))
                .isEqualTo("lobby");
    }

    @Test
    void theLastTenantsRoleDoesNotGetTheNextRefused() throws SQLException {
        MillpondDataSource pool = withCode();
        String database = query(pool, "SELECT current_database()");
        try (Connection admin = DriverManager.getConnection(
                inDatabase(Db.POSTGRES.url(), database),
                Db.postgres().username(),
                Db.postgres().password())) {
            execute(
                    admin,
                    "REVOKE EXECUTE ON FUNCTION set_config FROM PUBLIC",
                    "GRANT EXECUTE ON FUNCTION set_config TO landlord");
        }
        for (String role : List.of("acme_role", "bolt_role", "acme_role")) {
            assertThat(ask(pool, ONE.withRole(role), "SELECT current_user")).isEqualTo(role);
        }
        assertThat(query(pool, "SELECT current_user")).isEqualTo("landlord");
        assertThat(pool.stats().broken()).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "CONNECTOR_J"})
    void aSettingThatTheNextRoleMayNotUndoDoesNotGetItRefused(Db db) throws SQLException {
        String role = Db.newName();
        db.server()
                .execute(
                        "CREATE ROLE " + role,
                        "GRANT BINLOG ADMIN ON *.* TO " + role,
                        "GRANT " + role + " TO landlord");
        MillpondDataSource pool = landlord(db);
        run(pool, none().withRole(role).withSetting("sql_log_bin", "0"));
        assertThat(ask(pool, ACME, "SELECT @@sql_log_bin + 0")).isEqualTo("1");
    }

    @OnServers
    void aRefusedValueIsNotShown(Db db) {
        MillpondDataSource pool = landlord(db);
        String name = db == Db.POSTGRES ? "work_mem" : "time_zone";
        assertThatThrownBy(() -> pool.getConnection(none().withSetting(name, "S3CRET")))
                .hasMessageContainingAll(name, "****")
                .hasMessageNotContaining("S3CRET")
                .cause()
                .hasMessageNotContaining("S3CRET");
    }

    @Test
    void aTenantsLimitDoesNotStopOthersChecksOfTheCatalog() throws SQLException {
        MillpondDataSource pool = landlord(Db.MARIADB);
        run(pool, ACME.withSetting("max_join_size", "10"), "SELECT * FROM things");
        settledTripsOf(() -> run(pool, ACME, "SELECT * FROM things"));
        assertThat(tripsOf(() -> run(pool, ACME, "SELECT * FROM things"))).isOne();
        assertThat(logged("catalog cannot be read")).isEmpty();
    }

    @Test
    void aRoleWhoseCatalogIsTooSlowToReadIsStillServed() throws SQLException {
        MillpondDataSource pool = pool(Db.MARIADB);
        pool.setCredentials(Credentials.of("landlord", "secret-1"));
        pool.setValidationTimeout(2_000);
        pool.setValidateAfter(60_000);
        pool.setConnectionTimeout(20_000);
        run(pool, none());
        try (Connection admin = Db.mariadb().connect()) {
            execute(admin, "LOCK TABLES mysql.proc WRITE");
            assertThat(ask(pool, ACME, "SELECT owner FROM things")).isEqualTo("acme");
        }
        assertThat(pool.resets()).containsEntry("catalog", 1L);
    }
}
