package dev.millpond.jdbc;

import static dev.millpond.jdbc.Sql.execute;
import static dev.millpond.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mysql.cj.jdbc.JdbcConnection;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MySqlResetTest extends MySqlTestBase {
    private static final String[] CHANGES = {
        "SET @tenant = 7, time_zone = '+05:00', sql_mode = 'NO_BACKSLASH_ESCAPES', wait_timeout = 99",
        "SET NAMES utf8mb3",
        "SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED",
        "SET session_track_system_variables = '', session_track_schema = 0",
        "DO GET_LOCK('job', 0)",
        "SET ROLE auditor",
        "USE other"
    };

    private static Connection unwrapped(Db driver, Connection connection) throws SQLException {
        return driver == Db.MARIADB
                ? connection.unwrap(org.mariadb.jdbc.Connection.class)
                : connection.unwrap(JdbcConnection.class);
    }

    @BothDrivers
    void aPooledSessionIsWhatTheDriverMadeOfIt(Db driver) throws Exception {
        MillpondDataSource pool = pool(
                driver, ORDINARY, "?sessionVariables=lock_wait_timeout=7,@text='\u00e9',@whole=3,@part=1.50,@real=2e0");
        execute(pool, "SET @text = 1");
        try (Connection pooled = pool.getConnection();
                Connection plain = DriverManager.getConnection(pool.getJdbcUrl(), ORDINARY, "secret-1")) {
            Map<String, Object> expected = session(plain);
            expected.keySet().removeIf(name -> name.matches("place|PSEUDO_THREAD_ID|SESSION_TRACK_STATE_CHANGE"));
            assertThat(session(pooled)).containsAllEntriesOf(expected).hasSize(expected.size() + 3);
        }
        assertNoneReplaced(pool);
    }

    @BothDrivers
    void sqlIsUndoneInEitherModeOfAutocommit(Db driver) throws Exception {
        for (boolean autoCommit : new boolean[] {true, false}) {
            MillpondDataSource pool = pool(driver, ORDINARY, "?paranoid=true");
            pool.setAutoCommit(autoCommit);
            assertUndoneInPlace(pool, connection -> execute(connection, CHANGES));
            assertUndoneInPlace(pool, connection -> execute(connection, "SET ROLE NONE"));
            assertUndoneInPlace(pool, connection -> execute(connection, "SET autocommit = " + !autoCommit));
            assertUndoneInPlace(pool, connection -> {
                connection.setAutoCommit(!autoCommit);
                execute(connection, "SET @tenant = 7");
            });
        }
    }

    @BothDrivers
    void whatWasDoneThroughUnwrapIsUndoneInTheServerAndInTheDriver(Db driver) throws Exception {
        for (String options : new String[] {"", "?useLocalSessionState=true"}) {
            MillpondDataSource pool = pool(driver, ORDINARY, options);
            assertUndoneInPlace(pool, connection -> execute(unwrapped(driver, connection), CHANGES));
            assertUndoneInPlace(pool, connection -> {
                Connection raw = unwrapped(driver, connection);
                raw.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
                raw.setReadOnly(true);
                raw.setCatalog("other");
                raw.setAutoCommit(false);
            });
        }
    }

    @BothDrivers
    void thePoolsOwnSettingsAndInitSqlComeBack(Db driver) throws Exception {
        MillpondDataSource pool = adminPool(driver, "?allowMultiQueries=true");
        pool.setCatalog("other");
        pool.setReadOnly(true);
        pool.setAutoCommit(false);
        pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
        pool.setConnectionInitSql("SET sql_log_bin = 0, @region = 'north'; SET ROLE auditor");
        assertUndoneInPlace(pool, connection -> {
            connection.setReadOnly(false);
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            execute(connection, "SET sql_log_bin = 1, @region = 'south'", "SET ROLE NONE", "USE test");
        });
        assertThat(query(
                        pool,
                        "SELECT CONCAT_WS(' ', @region, @@sql_log_bin, CURRENT_ROLE(), DATABASE(), @@tx_isolation)"))
                .isEqualTo("north OFF auditor other READ-COMMITTED");
    }

    @BothDrivers
    void tablesHandlersAndAnXaTransactionAreGone(Db driver) throws Exception {
        MillpondDataSource pool = adminPool(driver, "");
        assertUndoneInPlace(
                pool,
                connection -> execute(
                        connection,
                        "CREATE TEMPORARY TABLE scratch (id int)",
                        "HANDLER plain OPEN",
                        "XA START 'open'",
                        "INSERT INTO plain VALUES (1)"));
        assertThat(count(pool, "plain")).isEqualTo("0");
        assertThatThrownBy(() -> execute(pool, "HANDLER plain READ FIRST")).hasMessageContaining("Unknown table");
    }

    @BothDrivers
    void cachedStatementsAndRowLimitsStillWork(Db driver) throws Exception {
        MillpondDataSource pool = pool(driver, ORDINARY, "?useServerPrepStmts=true&cachePrepStmts=true");
        for (int i = 0; i < 3; i++) {
            try (Connection connection = pool.getConnection();
                    PreparedStatement statement = connection.prepareStatement("SELECT ? UNION SELECT 'b'")) {
                execute(connection, "SET @tenant = 7");
                statement.setMaxRows(1);
                statement.setString(1, "a\\");
                try (ResultSet rows = statement.executeQuery()) {
                    assertThat(rows.next()).isTrue();
                    assertThat(rows.getString(1)).isEqualTo("a\\");
                    assertThat(rows.next()).isFalse();
                }
            }
        }
        assertNoneReplaced(pool);
        if (driver == Db.CONNECTOR_J) {
            try (Connection connection = pool.getConnection()) {
                assertThat(connection.unwrap(JdbcConnection.class).getActiveStatementCount())
                        .isZero();
            }
        }
    }

    private static String prepared(Connection connection, int number) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("SELECT " + number);
                ResultSet rows = statement.executeQuery()) {
            rows.next();
            return rows.getString(1);
        }
    }

    /** The driver has no method for this, so the test also shows that its cache still closes the oldest entry. */
    @ParameterizedTest
    @CsvSource({"2, true", "3&dontTrackOpenResources=true, true", "250, true", "1, false", "50001, false"})
    void noStatementInConnectorJsCacheOutlivesAReset(String size, boolean inPlace) throws Exception {
        MillpondDataSource pool = pool(
                Db.CONNECTOR_J, ORDINARY, "?useServerPrepStmts=true&cachePrepStmts=true&prepStmtCacheSize=" + size);
        for (int borrow = 0; borrow < 2; borrow++) {
            try (Connection connection = pool.getConnection()) {
                Connection raw = unwrapped(Db.CONNECTOR_J, connection);
                for (int number : new int[] {3, 2, 1, 0, 1, 2, 3}) {
                    assertThat(prepared(number % 2 == 0 ? connection : raw, number))
                            .isEqualTo("" + number);
                }
                // The cache is in use: no repeat of the last text is prepared again.
                String prepares =
                        "SELECT variable_value FROM information_schema.session_status WHERE variable_name = 'COM_STMT_PREPARE'";
                String before = query(connection, prepares);
                prepared(connection, 3);
                assertThat(query(connection, prepares)).isEqualTo(before);
            }
        }
        eventually(() -> logged("Set prepStmtCacheSize").size() == (inPlace ? 0 : 1));
        if (inPlace) {
            assertNoneReplaced(pool);
        }
    }

    @BothDrivers
    void theDriverEscapesTextAsTheRestoredModeWants(Db driver) throws Exception {
        MillpondDataSource pool = pool(driver, ORDINARY, "");
        execute(pool, "SET sql_mode = 'NO_BACKSLASH_ESCAPES'");
        try (Connection connection = pool.getConnection();
                PreparedStatement statement = connection.prepareStatement("SELECT ?")) {
            statement.setString(1, "\\'\u6c34");
            ResultSet rows = statement.executeQuery();
            rows.next();
            assertThat(rows.getString(1)).isEqualTo("\\'\u6c34");
        }
    }

    @BothDrivers
    void aResetNeedsNoPassword(Db driver) throws Exception {
        String user = Db.newName();
        server.createLogin(user, "secret-1");
        MillpondDataSource pool = pool(driver, user, "");
        assertUndoneInPlace(pool, connection -> {
            server.execute("ALTER USER " + user + " IDENTIFIED BY 'rotated'");
            execute(connection, "SET @tenant = 7");
        });
    }

    @BothDrivers
    void whatTheServersInitConnectSetComesBackOrTheConnectionIsReplaced(Db driver) throws Exception {
        try {
            server.execute("SET GLOBAL init_connect = 'SET @site = ''west'', lock_wait_timeout = 7'");
            MillpondDataSource pool = pool(driver, ORDINARY, "");
            assertUndoneInPlace(pool, connection -> execute(connection, "SET @site = 1, lock_wait_timeout = 8"));
            assertThat(query(pool, "SELECT CONCAT(@site, @@lock_wait_timeout)")).isEqualTo("west7");

            server.execute("SET GLOBAL init_connect = 'PREPARE kept FROM ''SELECT 5'''");
            MillpondDataSource other = pool(driver, ORDINARY, "");
            execute(other, "DEALLOCATE PREPARE kept");
            assertThat(query(other, "EXECUTE kept")).isEqualTo("5");
            assertThat(logged("Move that to connectionInitSql")).isNotEmpty();
        } finally {
            server.execute("SET GLOBAL init_connect = ''");
        }
    }

    @BothDrivers
    void aDatabaseThatCannotBeLeftCostsTheConnection(Db driver) throws Exception {
        MillpondDataSource pool = pool(driver, ORDINARY, "");
        pool.setJdbcUrl(pool.getJdbcUrl().replace("/test", "/"));
        assertThat(isFollowedByReset(pool, connection -> execute(connection, "SET @tenant = 7")))
                .isTrue();
        assertNoneReplaced(pool);
        execute(pool, "USE test");
        assertThat(query(pool, "SELECT DATABASE()")).isNull();
    }

    @BothDrivers
    void aCatalogThatCannotBeLeftIsCountedAndLoggedOnce(Db driver) throws Exception {
        MillpondDataSource pool = pool(driver, ORDINARY, "");
        pool.setJdbcUrl(pool.getJdbcUrl().replace("/test", "/"));
        for (int i = 0; i < 2; i++) {
            try (Connection connection = pool.getConnection()) {
                connection.setCatalog("test");
            }
        }
        assertThat(pool.replacements()).containsEntry("setter", 2L);
        assertThat(logged("give them one in the URL")).hasSize(1);
    }

    @BothDrivers
    void workThatIsAbandonedAfterAPingIsRolledBack(Db driver) throws Exception {
        MillpondDataSource pool = pool(driver, ORDINARY, "?useLocalTransactionState=true&useLocalSessionState=true");
        String table = Db.newName();
        server.execute("CREATE TABLE " + table + " (id int)");
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            execute(connection, "INSERT INTO " + table + " VALUES (1)");
            assertThat(connection.isValid(60)).isTrue();
        }
        assertThat(count(pool, table)).isEqualTo("0");
    }

    @BothDrivers
    void settersStartFromWhatTheInitSqlChose(Db driver) throws Exception {
        MillpondDataSource pool = pool(driver, ORDINARY, "?useLocalSessionState=true&allowMultiQueries=true");
        pool.setConnectionInitSql("USE other; SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED");
        String state = "SELECT CONCAT(DATABASE(), ' ', @@tx_isolation)";
        try (Connection connection = pool.getConnection()) {
            connection.setCatalog("test");
            connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            assertThat(query(connection, state)).isEqualTo("test REPEATABLE-READ");
        }
        assertThat(query(pool, state)).isEqualTo("other READ-UNCOMMITTED");
    }

    @BothDrivers
    void aQueryThatAssignsAVariableIsNoMistake(Db driver) throws Exception {
        execute(pool(driver, ORDINARY, ""), "SELECT @row := 1");
        assertThat(logged("was undone")).singleElement().asString().doesNotContain("only changed");
    }

    @BothDrivers
    void anAccountsLimitOfConnectionsIsNotEvadedUnasked(Db driver) throws Exception {
        String user = Db.newName();
        server.createLogin(user, "secret-1");
        server.execute("ALTER USER " + user + " WITH MAX_USER_CONNECTIONS 5");
        MillpondDataSource pool = pool(driver, user, "");
        execute(pool, "SET @tenant = 7");
        assertThat(query(pool, "SELECT @tenant")).isNull();
        assertThat(logged("max_user_connections")).hasSize(1);

        MillpondDataSource vouchedFor = pool(driver, user, "");
        vouchedFor.setResetInPlace(true);
        assertUndoneInPlace(vouchedFor, connection -> execute(connection, "SET @tenant = 7"));
    }

    @BothDrivers
    void aSessionThatTheDriverOpenedByItselfIsReplaced(Db driver) throws Exception {
        MillpondDataSource pool = pool(driver, ORDINARY, "?autoReconnect=true");
        pool.setJdbcUrl(pool.getJdbcUrl().replace("mariadb:", "mariadb:sequential:"));
        pool.setConnectionInitSql("SET @region = 'north'");
        try (Connection connection = pool.getConnection()) {
            Connection raw = unwrapped(driver, connection);
            String first = query(raw, "SELECT CONNECTION_ID()");
            server.execute("KILL " + first);
            eventually(() -> SessionResetTest.observe(raw, "SELECT CONNECTION_ID() <> " + first)
                    .equals("1"));
        }
        assertThat(query(pool, "SELECT @region")).isEqualTo("north");
        assertThat(logged("was replaced")).hasSize(1);
    }

    @Test
    void connectorJsLoadBalancerCostsALoginOnlyForAChange() throws Exception {
        MillpondDataSource pool = pool(Db.CONNECTOR_J, ORDINARY, "");
        pool.setJdbcUrl("jdbc:mysql:loadbalance://127.0.0.1:%1$d,localhost:%1$d/test".formatted(server.port()));
        pool.setAutoCommit(false);
        for (int i = 0; i < 20; i++) {
            try (Connection connection = pool.getConnection()) {
                execute(connection, "SELECT 1");
                connection.commit();
            }
        }
        assertNoneReplaced(pool);
        execute(pool, "SET @tenant = 7");
        assertThat(logged("a session for each host")).hasSize(1);
    }

    /** Connector/J closes the connection on this code by itself. */
    @Test
    void anUnknownTriggerIsNoDisconnect() throws Exception {
        MillpondDataSource pool = adminPool(Db.MARIADB, "");
        assertThatThrownBy(() ->
                        execute(pool, "CREATE TRIGGER late BEFORE INSERT ON plain FOR EACH ROW FOLLOWS absent DO 1"))
                .isInstanceOfSatisfying(
                        SQLException.class,
                        error -> assertThat(error.getErrorCode()).isEqualTo(4031));
        execute(pool, "SELECT 1");
        assertNoneReplaced(pool);
    }
}
