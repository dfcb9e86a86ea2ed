package dev.millpond.jdbc;

import static dev.millpond.jdbc.Sql.execute;
import static dev.millpond.jdbc.TdsServer.RESET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.sqlserver.jdbc.ISQLServerConnection;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import com.microsoft.sqlserver.jdbc.SQLServerConnection;
import com.microsoft.sqlserver.jdbc.SQLServerConnectionPoolDataSource;
import com.microsoft.sqlserver.jdbc.SQLServerDataSource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Microsoft's real driver sends for the pool. No SQL Server runs it. */
@Tag("one-jdk")
class SqlServerTest {
    private final MillpondDataSource pool = new MillpondDataSource();
    private TdsServer server;

    @BeforeEach
    void configure() throws IOException {
        server = new TdsServer();
        pool.setJdbcUrl(server.url());
        pool.setUsername("ann");
        pool.setPassword("secret");
        pool.setMaximumPoolSize(1);
        pool.setConnectionTimeout(10_000);
    }

    @AfterEach
    void closesEverySocket() throws IOException {
        pool.close();
        server.close();
        await().until(() -> server.closed.get() == server.opened.get());
    }

    private void use(SQLServerDataSource source) {
        source.setURL(server.url());
        pool.setDataSource(source);
    }

    /** Returns what the server had been sent when the borrow's close returned, from the borrower's statement on. */
    private List<String> sentBy(String sql) throws SQLException {
        execute(pool, sql);
        List<String> all = List.copyOf(server.requests);
        return all.subList(all.lastIndexOf(sql), all.size());
    }

    private int loginsAfterNextBorrow() throws SQLException {
        pool.getConnection().close();
        return server.logins.size();
    }

    @Test
    void aCallIsFollowedByAResetAndThePoolsSettings() throws SQLException {
        server.answers.put("DB_NAME(), @@LOCK_TIMEOUT", List.of("ann", "ann", "other", "500"));
        pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
        pool.setCatalog("other");
        pool.setAutoCommit(false);
        pool.setConnectionInitSql("SET DATEFIRST 1");

        assertThat(sentBy("EXEC set_tenant 1"))
                .map(sql -> sql.replaceAll("\\s+", " "))
                .containsSubsequence(
                        "IF @@TRANCOUNT > 0 ROLLBACK TRAN",
                        RESET,
                        "set transaction isolation level serializable",
                        "use [other]",
                        "SET LOCK_TIMEOUT 500",
                        "SET DATEFIRST 1",
                        "set implicit_transactions on");
        assertThat(loginsAfterNextBorrow()).isOne();
    }

    @Test
    void thePoolsLoginAndPropertiesBeatTheUrlsAsWithTheDriver() throws SQLException {
        pool.setJdbcUrl(server.url() + ";user=bob;applicationName=url");
        pool.addDataSourceProperty("APPLICATIONNAME", "a;b}");

        assertThat(sentBy("p")).contains(RESET);
        assertThat(server.logins).containsExactly("ann a;b}");
    }

    @Test
    void aPoolDataSourceIsResetAndAPlainOneIsReplaced() throws SQLException {
        use(new SQLServerConnectionPoolDataSource());
        assertThat(sentBy("p")).contains(RESET);
        assertThat(loginsAfterNextBorrow()).isOne();

        try (MillpondDataSource plain = new MillpondDataSource()) {
            plain.setDataSourceClassName(SQLServerDataSource.class.getName());
            Properties properties = new Properties();
            properties.put("URL", server.url());
            plain.setDataSourceProperties(properties);
            plain.setMaximumPoolSize(1);
            execute(plain, "p");
            try (Connection next = plain.getConnection()) {
                assertThat(server.logins).hasSize(3);
                assertThat(next.unwrap(SQLServerConnection.class)).isNotNull();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"prepexec,false", "prepare,false", "none,true"})
    void aPreparedOptionIsAChangeOnlyIfTheDriverSendsItAsABatch(String method, boolean lasts) throws SQLException {
        pool.addDataSourceProperty("prepareMethod", method);
        try (Connection connection = pool.getConnection();
                PreparedStatement statement = connection.prepareStatement("SET NOCOUNT ON")) {
            statement.execute();
        }
        loginsAfterNextBorrow();
        assertThat(server.requests.contains(TdsServer.RPC)).isEqualTo(!lasts);
        assertThat(server.requests.contains(RESET)).isEqualTo(lasts);
        assertThat(sentBy("SET NOCOUNT ON")).contains(RESET);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anIsolationLevelThatSqlSetIsRestored(boolean pooled) throws SQLException {
        use(pooled ? new SQLServerConnectionPoolDataSource() : new SQLServerDataSource());
        String snapshot = "SET TRANSACTION ISOLATION LEVEL SNAPSHOT";
        server.answers.put("dm_exec_sessions", List.of(snapshot));
        pool.setConnectionInitSql(snapshot);

        assertThat(sentBy("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE"))
                .filteredOn(sql -> sql.matches("(?i)set transaction.*"))
                .endsWith(snapshot);
        try (Connection connection = pool.getConnection()) {
            connection.setTransactionIsolation(connection.getTransactionIsolation());
        }
        assertThat(server.requests).endsWith(snapshot);
        assertThat(loginsAfterNextBorrow()).isOne();
    }

    @ParameterizedTest
    @CsvSource({
        "CREATE TRIGGER g ON t AFTER UPDATE AS SET CONTEXT_INFO 0x01,true",
        "CREATE TRIGGER g ON t AFTER INSERT AS EXEC sp_getapplock @name,true",
        "'',true",
        "CREATE TRIGGER g ON t WITH EXECUTE AS OWNER AFTER INSERT AS BEGIN SET NOCOUNT ON SELECT 1 a INTO #t END,false"
    })
    void aWriteIsJudgedByItsTrigger(String code, boolean resets) throws SQLException {
        server.answers.put("sql_modules", List.of("TR", "t", code));
        assertThat(sentBy("SELECT a FROM t")).doesNotContain(RESET);
        loginsAfterNextBorrow();
        assertThat(sentBy("DELETE FROM t").contains(RESET)).isEqualTo(resets);
    }

    @Test
    void anotherIdentityIsReplacedWithoutAReset() throws SQLException {
        loginsAfterNextBorrow();
        server.answers.put("SUSER_SNAME", List.of("-1", "admin", "-1"));
        assertThat(sentBy("EXECUTE AS USER = 'admin'")).doesNotContain(RESET);
        assertThat(loginsAfterNextBorrow()).isEqualTo(2);
    }

    @Test
    void aSessionThatDiffersAfterItsResetIsReplaced() throws SQLException {
        loginsAfterNextBorrow();
        server.answers.put("CONTEXT_INFO()", List.of("other"));
        assertThat(sentBy("p")).contains(RESET);
        assertThat(loginsAfterNextBorrow()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT", "SUSER_SNAME", "CONTEXT_INFO", "set transaction"})
    void aRefusedStatementCostsOnlyALogin(String refused) throws SQLException {
        server.refused = refused;
        execute(pool, "p");
        assertThat(loginsAfterNextBorrow()).isEqualTo(2);
    }

    @Test
    void theDriversConnectionIsUnwrappedAndItsSettingsAreRestored() throws SQLException {
        try (Connection connection = pool.getConnection()) {
            ISQLServerConnection driver = connection.unwrap(ISQLServerConnection.class);
            new SQLServerBulkCopy(driver).close();
            driver.setUseFmtOnly(true);
            assertThat(connection.unwrap(SQLServerConnection.class)).isSameAs(connection.unwrap(Connection.class));
        }
        try (Connection connection = pool.getConnection()) {
            assertThat(connection.unwrap(ISQLServerConnection.class).getUseFmtOnly())
                    .isFalse();
        }
        assertThat(server.logins).hasSize(1);
    }

    @Test
    void preparedStatementsAreReleasedBeforeTheReset() throws SQLException {
        pool.addDataSourceProperty("enablePrepareOnFirstPreparedStatementCall", "true");
        try (Connection connection = pool.getConnection();
                PreparedStatement call = connection.prepareStatement("EXEC p")) {
            call.execute();
        }
        assertThat(server.requests).containsSubsequence("EXEC sp_unprepare 7;", RESET);
    }

    /** The server never answers, so without the limit this would not end. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Timeout(30)
    void aSilentServerHoldsUpNoClose(boolean pooled) throws SQLException {
        use(pooled ? new SQLServerConnectionPoolDataSource() : new SQLServerDataSource());
        pool.setAutoCommit(false);
        pool.setResetTimeout(1000);
        execute(pool, "SELECT 1");
        try (Connection connection = pool.getConnection()) {
            execute(connection, pooled ? "p" : "SELECT 1");
            connection.commit();
            server.ignoresNext.set(true);
        }
        await().until(() -> server.closed.get() == 1);
    }
}
