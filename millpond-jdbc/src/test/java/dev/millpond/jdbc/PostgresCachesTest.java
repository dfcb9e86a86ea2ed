package dev.millpond.jdbc;

import static dev.millpond.jdbc.SessionState.none;
import static dev.millpond.jdbc.Sql.execute;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The server's cached plans and the driver's cached type names pass between no borrowers. Each pool has one connection. */
class PostgresCachesTest extends CountedPoolTestBase {
    private static final String OFFSET = "SELECT extract(epoch FROM '1970-01-01'::timestamptz)::int / 3600";

    private static final String PLAIN = Db.newName();

    /** A database with a function that is wrongly declared immutable. */
    private static final String CARELESS = Db.newName();

    @BeforeAll
    static void makeDatabases() throws SQLException {
        create(
                PLAIN,
                "CREATE FUNCTION travel() RETURNS text STABLE LANGUAGE sql"
                        + " AS $$ SELECT set_config('TimeZone', 'Asia/Tokyo', true) $$",
                "CREATE SCHEMA north",
                "CREATE SCHEMA south",
                "CREATE TYPE public.mood AS ENUM ('calm')",
                "CREATE TYPE north.mood AS ENUM ('calm')",
                "CREATE TYPE south.mood AS ENUM ('calm')",
                "CREATE TYPE north.code AS ENUM ('(1)')",
                "CREATE TYPE south.code AS (number int)");
        create(CARELESS, "CREATE FUNCTION tenant() RETURNS text IMMUTABLE RETURN current_setting('app.tenant', true)");
    }

    private static void create(String database, String... statements) throws SQLException {
        Db.postgres().execute("CREATE DATABASE " + database);
        try (Connection connection = DriverManager.getConnection(
                urlOf(database), Db.postgres().username(), Db.postgres().password())) {
            execute(connection, statements);
        }
    }

    private static String urlOf(String database) {
        return Db.POSTGRES.url().replaceFirst("(:\\d+/)\\w+", "$1" + database) + "?prepareThreshold=1";
    }

    private MillpondDataSource poolOn(String database) {
        MillpondDataSource pool = countedPool(Db.POSTGRES, urlOf(database));
        pool.setConnectionInitSql("SET TimeZone = 'UTC'; SET DateStyle = 'ISO, MDY'");
        return pool;
    }

    private static String prepared(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet rows = statement.executeQuery()) {
            rows.next();
            return rows.getString(1);
        }
    }

    /** Runs the statements and then the query in one transaction of one borrow. */
    private static String after(MillpondDataSource pool, String query, String... statements) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            execute(connection, statements);
            String answer = prepared(connection, query);
            connection.commit();
            return answer;
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET LOCAL TIME ZONE 'Asia/Tokyo'",
                "SET timezone = 'Asia/Tokyo'",
                "SELECT set_config('TimeZone', 'Asia/Tokyo', true)",
                "SELECT set_config('timezone', 'Asia/Tokyo', false)",
                "SELECT set_config(name, 'Asia/Tokyo', true) FROM (VALUES ('TimeZone')) v (name)",
                "SELECT travel()"
            })
    void noPlanCarriesATimeZoneEitherWay(String change) throws SQLException {
        MillpondDataSource pool = poolOn(PLAIN);
        for (int i = 0; i < 2; i++) {
            assertThat(after(pool, OFFSET, change)).isEqualTo("-9");
            assertThat(after(pool, OFFSET)).isEqualTo("0");
        }
    }

    @Test
    void noPlanCarriesADateStyle() throws SQLException {
        MillpondDataSource pool = poolOn(PLAIN);
        String month = "SELECT extract(month FROM '01/02/2000'::date)::int";

        assertThat(after(pool, month, "SET LOCAL DateStyle = 'ISO, DMY'")).isEqualTo("2");
        assertThat(after(pool, month)).isEqualTo("1");
    }

    @Test
    void noPlanOutlivesCodeThatThePoolCannotRead() throws SQLException {
        MillpondDataSource pool = poolOn(PLAIN);

        assertThat(after(pool, OFFSET, "DO $$ BEGIN SET LOCAL TIME ZONE 'Asia/Tokyo'; END $$"))
                .isEqualTo("-9");
        assertThat(after(pool, OFFSET)).isEqualTo("0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SET LOCAL app.tenant = '%s'", "SELECT set_config('app.tenant', '%s', true)"})
    void noPlanCarriesWhatAnImmutableFunctionRead(String change) throws SQLException {
        MillpondDataSource pool = poolOn(CARELESS);

        assertThat(after(pool, "SELECT tenant()", change.formatted(1))).isEqualTo("1");
        assertThat(after(pool, "SELECT tenant()", change.formatted(2))).isEqualTo("2");
        assertThat(after(pool, "SELECT tenant()")).isEmpty();
    }

    @Test
    void droppingPlansLeavesTheTransactionFreeToChooseItsIsolation() throws SQLException {
        String answer = after(
                poolOn(PLAIN),
                "SELECT current_setting('transaction_isolation')",
                "SET LOCAL lock_timeout = '1min'",
                "SET LOCAL TIME ZONE 'Asia/Tokyo'",
                "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE");

        assertThat(answer).isEqualTo("serializable");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "SELECT set_config('app.timezone', '1', true) | 0",
                "SELECT set_config('statement_timeout', '1min', true) | 0",
                "SET LOCAL app.timezone = 1 | 0",
                "SET LOCAL search_path = north | 0",
                "SET LOCAL TIME ZONE 'Asia/Tokyo' | 2"
            })
    void onlyASettingThatPlansKeepCostsRoundTrips(String change, int more) throws SQLException {
        MillpondDataSource pool = poolOn(PLAIN);
        long plain = settledTripsOf(() -> after(pool, OFFSET, "SELECT 1"));

        assertThat((long) settledTripsOf(() -> after(pool, OFFSET, change))).isEqualTo(plain + more);
        assertThat(pool.resets().values()).allMatch(count -> count == 0);
    }

    /** The server refuses an array of another schema's type. */
    private static void useMood(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("SELECT ? = ARRAY['calm'::mood]")) {
            statement.setArray(1, connection.createArrayOf("mood", new String[] {"calm"}));
            try (ResultSet rows = statement.executeQuery()) {
                rows.next();
                assertThat(rows.getBoolean(1)).isTrue();
            }
        }
    }

    private static void useMood(MillpondDataSource pool, SessionState state) throws SQLException {
        try (Connection connection = pool.getConnection(state)) {
            useMood(connection);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTypesNameFollowsTheTenant(boolean resets) throws SQLException {
        MillpondDataSource pool = poolOn(PLAIN);
        pool.setSessionReset(resets ? SessionReset.ALWAYS : SessionReset.WHEN_CHANGED);

        useMood(pool, none());
        useMood(pool, none().withSchema("north"));
        useMood(pool, none().withSchema("south"));
        useMood(pool, none());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "setter",
                "setter in a transaction",
                "SET search_path = %s",
                "SET LOCAL search_path = %s",
                "SELECT set_config('search_path', '%s', true)",
                "SELECT set_config('search_path', '%s', false)"
            })
    void aTypesNameFollowsTheBorrowersOwnSchema(String change) throws SQLException {
        MillpondDataSource pool = poolOn(PLAIN);
        useMood(pool, none());
        for (String schema : new String[] {"north", "south"}) {
            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                if (!change.equals("setter")) {
                    execute(connection, change.startsWith("setter") ? "SELECT 1" : change.formatted(schema));
                }
                if (change.startsWith("setter")) {
                    connection.setSchema(schema);
                }
                useMood(connection);
                connection.commit();
            }
        }
        useMood(pool, none());
    }

    /** Returns what the driver makes of a value, and whether it can be sent back. */
    private static String describe(MillpondDataSource pool, String schema, String value) throws SQLException {
        try (Connection connection = pool.getConnection(none().withSchema(schema));
                ResultSet rows =
                        connection.createStatement().executeQuery("SELECT " + value + ", ARRAY[" + value + "]");
                PreparedStatement back = connection.prepareStatement("SELECT ? = ARRAY[" + value + "]")) {
            rows.next();
            back.setArray(1, rows.getArray(2));
            back.execute();
            return rows.getMetaData().getColumnTypeName(1) + " "
                    + rows.getObject(1).getClass().getSimpleName();
        }
    }

    @Test
    void aValuesTypeIsNamedByItsReadersSchema() throws SQLException {
        MillpondDataSource pool = poolOn(PLAIN);

        assertThat(describe(pool, "north", "'calm'::north.mood")).isEqualTo("mood String");
        assertThat(describe(pool, "south", "'calm'::north.mood")).isEqualTo("\"north\".\"mood\" String");
        assertThat(describe(pool, "north", "'calm'::north.mood")).isEqualTo("mood String");
    }

    @Test
    void aValueHasTheClassOfItsOwnSchemasType() throws SQLException {
        MillpondDataSource pool = poolOn(PLAIN);

        assertThat(describe(pool, "south", "'(1)'::code")).isEqualTo("code PGobject");
        assertThat(describe(pool, "north", "'(1)'::code")).isEqualTo("code String");
    }

    @Test
    void tenantsOfOneSchemaKeepTheirTypeNames() throws SQLException {
        MillpondDataSource pool = poolOn(PLAIN);
        SessionState one = none().withSetting("app.tenant", "1");
        long same = settledTripsOf(() -> useMood(pool, one));

        assertThat((long) tripsOf(() -> useMood(pool, none().withSetting("app.tenant", "2"))))
                .isEqualTo(same + 1);
    }
}
