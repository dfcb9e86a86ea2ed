package dev.millpond.jdbc;

import static dev.millpond.jdbc.SessionState.none;
import static dev.millpond.jdbc.Sql.execute;
import static dev.millpond.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.monitor.Health;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a borrower's state is on the server, and that nothing of it reaches the next. Each pool has one connection. */
class TenantsTest extends TenantTestBase {
    private static final String OF_ACME = "acme|acme_role|1|gold";
    private static final String OF_BOLT = "bolt|bolt_role|2|";

    private static void assertEachHasItsOwn(Db db, MillpondDataSource pool) throws SQLException {
        assertThat(session(db, pool, ACME)).isEqualTo(OF_ACME);
        assertThat(session(db, pool, BOLT)).isEqualTo(OF_BOLT);
        try (Connection plain = pool.getConnection()) {
            assertThat(session(db, plain)).isEqualTo(withNoState(db));
            assertThatThrownBy(() -> query(plain, "SELECT * FROM bolt.things")).hasMessageContaining("denied");
        }
    }

    @OnServers
    void nothingOfOneTenantRemainsForTheNext(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        String id = query(pool, db.sessionId());
        assertEachHasItsOwn(db, pool);
        assertThat(session(db, pool, ACME)).isEqualTo(OF_ACME);
        assertThat(session(db, pool, none().withRole("bolt_role")))
                .isEqualTo(withNoState(db).replace("|||", "|bolt_role||"));
        assertThatThrownBy(() -> ask(pool, BOLT, "SELECT * FROM acme.things")).hasMessageContaining("denied");
        assertThat(session(db, pool, LOBBY)).isEqualTo("lobby|||");
        assertThat(query(pool, db.sessionId())).isEqualTo(id);
        assertThat(pool.resets().values()).containsOnly(0L);
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES, true, 1", "POSTGRES, false, 1", "MARIADB, true, 3", "CONNECTOR_J, false, 3"})
    void theSameTenantCostsNoRoundTripAndAChangeOne(Db db, boolean autoCommit, int mostForAllParts)
            throws SQLException {
        MillpondDataSource pool = landlord(db);
        pool.setAutoCommit(autoCommit);
        run(pool, BOLT);
        Request work = () -> run(pool, ACME, "SELECT * FROM things");
        assertThat(settledTripsOf(work)).isEqualTo(autoCommit ? 1 : 2);
        assertThat(tripsOf(() -> run(pool, ACME.withSetting("app.plan", "gold"))))
                .isZero();
        assertThat(tripsOf(() -> run(pool, ACME.withSetting("app.tenant", "3"))))
                .isOne();
        // MariaDB's driver sends its three statements at once, whose answers may each pass for a round trip.
        assertThat(tripsOf(() -> run(pool, BOLT))).isBetween(1, mostForAllParts);
        run(pool, none());
        assertThat(tripsOf(() -> run(pool, LOBBY))).isOne();
        assertThat(tripsOf(() -> run(pool, none().withSchema(ODD)))).isOne();
        assertThat(tripsOf(() -> pool.getConnection().close())).isOne();
        assertThat(tripsOf(() -> pool.getConnection().close())).isZero();
    }

    @OnServers
    void aBorrowerGetsTheIdleConnectionThatHasItsState(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        pool.setMaximumPoolSize(3);
        pool.setMinimumIdle(3);
        pool.start();
        eventually(() -> pool.stats().idle() == 3);
        Request round = () -> {
            for (SessionState state : List.of(ACME, none(), BOLT)) {
                run(pool, state);
            }
        };
        round.run();
        assertThat(tripsOf(round)).isZero();
    }

    @OnServers
    void aRollbackKeepsTheState(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        pool.setAutoCommit(false);
        for (SessionState state : List.of(ACME, ACME, BOLT, none())) {
            try (Connection connection = pool.getConnection(state)) {
                assertThat(connection.getAutoCommit()).isFalse();
                connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE); // Refused in a transaction.
                query(connection, "SELECT 1");
                connection.rollback();
                assertThat(session(db, connection))
                        .isEqualTo(state.isEmpty() ? withNoState(db) : state.equals(ACME) ? OF_ACME : OF_BOLT);
            }
        }
    }

    @OnServers
    void aResetEndsTheStateAndTheNextBorrowHasItAgain(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        String id = query(pool, db.sessionId());
        List<String> changes = db == Db.POSTGRES
                ? List.of(
                        "SET app.tenant = '9'",
                        "SET ROLE bolt_role",
                        "RESET ALL",
                        "DISCARD ALL",
                        "SET search_path = lobby",
                        "CREATE TEMP TABLE things (owner text)")
                : List.of(
                        "SET @app.tenant = 9",
                        "SET ROLE bolt_role",
                        "USE lobby",
                        "CREATE TEMPORARY TABLE things (owner text)");
        for (String change : changes) {
            run(pool, ACME, change);
            assertThat(ask(pool, ACME, "SELECT owner FROM things")).as(change).isEqualTo("acme");
            assertEachHasItsOwn(db, pool);
            run(pool, ACME, change);
            assertThat(session(db, pool, none())).as(change).isEqualTo(withNoState(db));
        }
        assertThat(query(pool, db.sessionId())).isEqualTo(id);
    }

    @OnServers
    void statesWorkWhenEveryBorrowIsReset(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        pool.setSessionReset(SessionReset.ALWAYS);
        String id = query(pool, db.sessionId());
        SessionState settingAlone = none().withSetting("app.plan", "free");
        for (int i = 0; i < 2; i++) {
            assertThat(session(db, pool, settingAlone)).isEqualTo(withNoState(db) + "free");
        }
        assertThat(session(db, pool, ACME)).isEqualTo(OF_ACME);
        assertEachHasItsOwn(db, pool);
        assertThat(query(pool, db.sessionId())).isEqualTo(id);
    }

    private static void move(Db db, Connection connection, String to) throws SQLException {
        if (db == Db.POSTGRES) {
            connection.setSchema(to);
        } else {
            connection.setCatalog(to);
        }
    }

    @OnServers
    void aBorrowersSetterIsUndoneToTheTenants(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        for (SessionState next : List.of(ACME, ACME.withSetting("app.plan", "tin"), BOLT, none())) {
            for (boolean unwraps : List.of(false, true)) {
                try (Connection connection = pool.getConnection(ACME)) {
                    assertThat(db == Db.POSTGRES ? connection.getSchema() : connection.getCatalog())
                            .isEqualTo("acme");
                    move(db, unwraps ? connection.unwrap(Connection.class) : connection, "lobby");
                    assertThat(session(db, connection)).startsWith("lobby|");
                }
                assertThat(session(db, pool, next))
                        .startsWith(
                                next.isEmpty()
                                        ? withNoState(db)
                                        : next.schemas().get(0) + "|");
            }
        }
        try (Connection plain = pool.getConnection()) {
            move(db, plain, "lobby");
            query(plain, "SELECT 1");
        }
        assertEachHasItsOwn(db, pool);
    }

    @Test
    void aRollbackUndoesSetSchemaToTheTenants() throws SQLException {
        try (Connection connection = landlord(Db.POSTGRES).getConnection(ACME)) {
            connection.setAutoCommit(false);
            connection.setSchema("lobby");
            assertThat(connection.getSchema()).isEqualTo("lobby");
            connection.rollback();
            assertThat(connection.getSchema()).isEqualTo("acme");
        }
    }

    @OnServers
    void aStateThatCannotBeAppliedFailsOnlyItsBorrow(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        String id = query(pool, db.sessionId());
        Map<SessionState, String> bad = Map.of(
                BOLT.withRole("nobody"), "nobody",
                none().withRole("nobody"), "nobody",
                BOLT.withSchema("nowhere"), "nowhere",
                none().withSchema("nowhere"), "nowhere",
                BOLT.withSchema("acme"), "denied",
                ACME.withRole("bolt_role"), "denied",
                BOLT.withSetting("no_such", "1"), "no_such");
        for (var entry : bad.entrySet()) {
            for (SessionState around : List.of(ACME, none())) {
                run(pool, around);
                assertThatThrownBy(() -> pool.getConnection(entry.getKey()))
                        .hasMessageContaining("Cannot apply " + entry.getKey())
                        .cause()
                        .hasMessageContaining(entry.getValue());
                assertThat(session(db, pool, around)).isEqualTo(around.isEmpty() ? withNoState(db) : OF_ACME);
            }
        }
        assertEachHasItsOwn(db, pool);
        assertThat(query(pool, db.sessionId())).isEqualTo(id);
        assertThat(pool.health()).isEqualTo(Health.HEALTHY);
        assertThat(pool.stats().broken()).isZero();
    }

    @OnServers
    void namesAndValuesAreNeverPastedIn(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        String value = "\\'); SELECT 1; -- \u00e9\ud83d\ude00";
        SessionState odd = none().withSchema(ODD).withRole(ODD).withSetting("app.tenant", value);
        assertThat(session(db, pool, odd)).isEqualTo(ODD + "|" + ODD + "|" + value + "|");
        run(pool, none());
        assertThat(session(db, pool, none().withSchema(ODD).withRole(ODD))).isEqualTo(ODD + "|" + ODD + "||");
        assertThatThrownBy(() -> pool.getConnection(none().withSchema("a\\'b")))
                .cause()
                .hasMessageContaining("a\\'b");
        assertThatThrownBy(() -> pool.getConnection(none().withSchema("lobby, public")))
                .hasMessageContaining("Cannot apply");
        assertThatThrownBy(() -> pool.getConnection(none().withSchema("`lobby`")))
                .hasMessageContaining("Cannot apply");
        if (db != Db.POSTGRES) {
            assertThat(ask(pool, none().withSetting("@a`=1, @b", "x"), "SELECT @`a``=1, @b`"))
                    .isEqualTo("x");
        }
        assertEachHasItsOwn(db, pool);
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRES, ?prepareThreshold=1",
        "POSTGRES, ?prepareThreshold=3",
        "POSTGRES, ?preferQueryMode=simple",
        "POSTGRES, ?preferQueryMode=extendedForPrepared&prepareThreshold=1",
        "MARIADB, ?useServerPrepStmts=true",
        "MARIADB, ?useServerPrepStmts=true&useCatalogTerm=Schema",
        "CONNECTOR_J, ?useServerPrepStmts=true&cachePrepStmts=true&useLocalSessionState=true",
        "CONNECTOR_J, ?useServerPrepStmts=true&cachePrepStmts=true&databaseTerm=SCHEMA"
    })
    void aPreparedQueryGetsEachTenantsOwnRows(Db db, String options) throws SQLException {
        MillpondDataSource pool = landlord(db, options);
        pool.setAutoCommit(false); // In a transaction, PostgreSQL's driver cannot try again by itself.
        for (int i = 0; i < 20; i++) {
            SessionState tenant = i % 2 == 0 ? ACME : BOLT;
            String owner = tenant.schemas().get(0);
            assertOwnRows(pool, i < 10 ? tenant : none().withSchema(owner).withRole(owner + "_role"), owner);
        }
        assertEachHasItsOwn(db, pool);
    }

    private static void assertOwnRows(MillpondDataSource pool, SessionState state, String owner) throws SQLException {
        try (Connection connection = pool.getConnection(state)) {
            for (int i = 0; i < 4; i++) {
                try (PreparedStatement query = connection.prepareStatement("SELECT * FROM things WHERE 1 = ?")) {
                    query.setInt(1, 1);
                    ResultSet rows = query.executeQuery();
                    assertThat(rows.next()).isTrue();
                    assertThat(rows.getString(1)).isEqualTo(owner);
                    assertThat(rows.getMetaData().getColumnCount()).isEqualTo(owner.equals("acme") ? 1 : 2);
                }
            }
        }
    }

    @Test
    void aRoleAloneCanChangeWhichTableAPreparedQueryNames() throws SQLException {
        MillpondDataSource pool = landlord(Db.POSTGRES, "?prepareThreshold=1&currentSchema=acme,bolt");
        pool.setAutoCommit(false);
        for (int i = 0; i < 6; i++) {
            String owner = i % 2 == 0 ? "acme" : "bolt";
            assertOwnRows(pool, none().withRole(owner + "_role"), owner);
        }
        assertThat(tripsOf(() -> run(pool, none().withRole("acme_role")))).isOne();
    }

    @Test
    void tenantsThatSearchTheSameSchemasKeepPreparedStatements() throws SQLException {
        MillpondDataSource pool = landlord(Db.POSTGRES, "?prepareThreshold=1");
        List<String> preparedAt = new ArrayList<>();
        for (String role : List.of("acme_role", "bolt_role", "acme_role")) {
            try (Connection connection =
                            pool.getConnection(none().withRole(role).withSetting("app.tenant", role));
                    PreparedStatement query = connection.prepareStatement(
                            "SELECT max(prepare_time) FROM pg_prepared_statements WHERE statement LIKE '%itself%'");
                    ResultSet rows = query.executeQuery()) {
                rows.next();
                preparedAt.add(rows.getString(1));
            }
        }
        assertThat(preparedAt).doesNotContainNull().containsOnly(preparedAt.get(0));
    }

    @OnServers
    void whatThePoolHadSetComesBack(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        boolean postgres = db == Db.POSTGRES;
        if (postgres) {
            pool.setSchema("lobby");
            pool.setConnectionInitSql("SET app.plan = 'own'; SET lock_timeout = 7000; SET ROLE acme_role");
        } else {
            pool.setCatalog("lobby");
            pool.setConnectionInitSql("SET ROLE acme_role, @app.plan = 'own', lock_wait_timeout = 7");
        }
        String limit = postgres ? "SHOW lock_timeout" : "SELECT CONCAT(@@lock_wait_timeout, 's')";
        SessionState state = BOLT.withSetting("app.plan", "tin")
                .withSetting(postgres ? "lock_timeout" : "lock_wait_timeout", postgres ? "3s" : "3");
        for (String sql : List.of("SELECT 1", postgres ? "SET app.other = 1" : "SET @other = 1")) {
            assertThat(ask(pool, state, limit)).isEqualTo("3s");
            assertThat(session(db, pool, state)).isEqualTo(OF_BOLT + "tin");
            run(pool, state, sql);
            assertThat(session(db, pool, none())).isEqualTo("lobby|acme_role||own");
            assertThat(query(pool, limit)).isEqualTo("7s");
        }
    }

    @Test
    void postgresTakesASearchPathAndAnApplicationName() throws SQLException {
        MillpondDataSource pool = landlord(Db.POSTGRES, "?ApplicationName=shop");
        SessionState state = ACME.withSearchPath("acme", "public").withSetting("application_name", "for acme");
        for (SessionState each : List.of(state, state, none(), none())) {
            try (Connection connection = pool.getConnection(each)) {
                assertThat(query(
                                connection,
                                "SELECT current_schemas(false)::text || current_setting('application_name')"))
                        .isEqualTo(each.isEmpty() ? "{public}shop" : "{acme,public}for acme");
                connection.setClientInfo("ApplicationName", "mine");
            }
        }
    }

    @OnServers
    void whatCannotBeHadIsRefusedWithTheReason(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        Map<SessionState, String> refused = db == Db.POSTGRES
                ? Map.of(
                        none().withCatalog("test"), "cannot change its database",
                        none().withSchema("\u00e9".repeat(32)), "63 bytes",
                        none().withSetting("Search_Path", "acme"), "belongs to the pool",
                        none().withSetting("role", "acme_role"), "belongs to the pool",
                        none().withSetting("default_transaction_read_only", "on"), "belongs to the pool")
                : Map.of(
                        LOBBY.withCatalog("test"), "only one",
                        none().withSearchPath("lobby", "test"), "only one",
                        none().withSetting("autocommit", "0"), "belongs to the pool",
                        none().withSetting("@@sql_mode", ""), "belongs to the pool");
        refused.forEach((state, why) -> assertThatThrownBy(() -> pool.getConnection(state))
                .isInstanceOf(SQLFeatureNotSupportedException.class)
                .hasMessageContaining(why));
        assertEachHasItsOwn(db, pool);
    }

    @Test
    void aDriverThatReconnectsByItselfTakesOnlyADatabase() throws SQLException {
        MillpondDataSource pool = landlord(Db.CONNECTOR_J, "?autoReconnect=true");
        assertThatThrownBy(() -> pool.getConnection(ACME)).hasMessageContaining("connect again by itself");
        assertThat(session(Db.CONNECTOR_J, pool, LOBBY)).isEqualTo("lobby|||");
    }

    @OnServers
    void aPoolThatNeverResetsRefusesStates(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        pool.setSessionReset(SessionReset.NEVER);
        assertThatThrownBy(() -> pool.getConnection(LOBBY)).hasMessageContaining("sessionReset is never");
        assertThat(session(db, pool, none())).isEqualTo(withNoState(db));
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "CONNECTOR_J"})
    void withNoDatabaseInTheUrlAConnectionIsReplacedToHaveNoneAgain(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        pool.setJdbcUrl(pool.getJdbcUrl().replace("/test", "/"));
        String id = ask(pool, ACME, db.sessionId());
        assertThat(ask(pool, BOLT, db.sessionId())).isEqualTo(id);
        assertThat(query(pool, "SELECT DATABASE()")).isNull();
        run(pool, ACME, "SET @other = 1");
        assertThat(query(pool, "SELECT DATABASE()")).isNull();
        assertThat(pool.replacements()).containsEntry("state", 2L);
        assertThat(logged("Name one in the URL")).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "CONNECTOR_J"})
    void anOpenXaTransactionDoesNotCostTheNextBorrowerItsState(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        String id = query(pool, db.sessionId());
        run(pool, ACME, "XA START 'left open'", "SELECT * FROM things");
        assertEachHasItsOwn(db, pool);
        assertThat(query(pool, db.sessionId())).isEqualTo(id);
    }

    @OnServers
    void theTestQueryRunsWithoutTheState(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        pool.setConnectionTestQuery("SELECT count(*) FROM landlords_own");
        String id = ask(pool, ACME, db.sessionId());
        pool.suspend();
        pool.resume(); // Has every connection checked.
        assertEachHasItsOwn(db, pool);
        assertThat(query(pool, db.sessionId())).isEqualTo(id);
    }

    @OnServers
    void theUsualCheckKeepsTheState(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        String id = ask(pool, ACME, db.sessionId());
        clock.advance(Duration.ofSeconds(2));
        pool.suspend();
        pool.resume();
        assertThat(session(db, pool, ACME)).isEqualTo(OF_ACME);
        assertThat(ask(pool, ACME, db.sessionId())).isEqualTo(id);
        assertThat(logged("catalog cannot be read")).isEmpty();
    }

    private static void addTrigger(Db db, String table) throws SQLException {
        if (db == Db.POSTGRES) {
            db.server()
                    .execute(
                            "CREATE FUNCTION acme.on_" + table + "() RETURNS trigger LANGUAGE plpgsql AS"
                                    + " $$ BEGIN PERFORM set_config('app.left', 'over', false); RETURN NEW; END $$",
                            "CREATE TRIGGER noting BEFORE INSERT ON acme." + table
                                    + " FOR EACH ROW EXECUTE FUNCTION acme.on_" + table + "()");
        } else {
            db.server()
                    .execute("CREATE TRIGGER acme.on_" + table + " BEFORE INSERT ON acme." + table
                            + " FOR EACH ROW SET @app.left = 'over'");
        }
    }

    private static String leftOver(Db db, MillpondDataSource pool, SessionState state) throws SQLException {
        return ask(pool, state, db == Db.POSTGRES ? "SELECT current_setting('app.left', true)" : "SELECT @app.left");
    }

    /** On MariaDB only the tenant's role can list the trigger, and its own driver does not report the change. */
    @OnServers
    void aTriggerOfTheTenantsIsSeen(Db db) throws SQLException {
        MillpondDataSource pool = landlord(db);
        String table = Db.newName();
        run(pool, ACME, "CREATE TABLE " + table + " (id int)");
        addTrigger(db, table);
        for (SessionState next : List.of(ACME, BOLT, none(), ACME)) {
            run(pool, ACME, "INSERT INTO " + table + " VALUES (1)");
            assertThat(leftOver(db, pool, next)).isNullOrEmpty();
        }
    }

    @Test
    void aTriggerThatIsFoundLateResetsSessionsThatHaveMovedToAnotherRole() throws SQLException {
        Db db = Db.MARIADB;
        MillpondDataSource pool = landlord(db);
        pool.setMaximumPoolSize(2);
        String table = Db.newName();
        String insert = "INSERT INTO " + table + " VALUES (1)";
        run(pool, ACME, "CREATE TABLE " + table + " (id int)");
        settledTripsOf(() -> run(pool, ACME, insert));
        settledTripsOf(() -> leftOver(db, pool, BOLT));
        try (Connection other = pool.getConnection(ACME)) {
            run(pool, ACME);
            addTrigger(db, table);
            run(pool, ACME, insert);
            assertThat(leftOver(db, pool, BOLT))
                    .as("within the check's interval")
                    .isEqualTo("over");
            execute(other, "SELECT 1 AS a_word_that_has_the_catalog_checked");
        }
        try (Connection first = pool.getConnection(BOLT)) {
            assertThat(query(first, "SELECT @app.left")).isNull();
            assertThat(leftOver(db, pool, BOLT)).isNull();
        }
    }
}
