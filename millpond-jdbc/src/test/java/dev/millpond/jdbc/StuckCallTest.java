package dev.millpond.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.millpond.testkit.DatabaseEngine;
import dev.millpond.testkit.DatabaseServer;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.ManualClock;
import dev.millpond.testkit.MariaDbServer;
import dev.millpond.testkit.PgBouncer;
import dev.millpond.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holders whose session is gone behind a proxy that swallows the close, and holders that only look like those. */
@Tag("one-jdk")
class StuckCallTest extends PoolTestBase {
    private enum Via {
        PGJDBC,
        MARIADB,
        CONNECTOR_J
    }

    private static final Duration GAP = Duration.ofSeconds(5);
    private static PostgresServer postgres;
    private static MariaDbServer mariadb;

    private final ManualClock clock = new ManualClock();
    private final List<AutoCloseable> resources = new ArrayList<>();
    private Via via;
    private DatabaseEngine server;
    private FaultProxy proxy;
    private MillpondDataSource pool;

    @BeforeAll
    static void launch() throws SQLException {
        mariadb = MariaDbServer.launch();
        postgres = PostgresServer.launchPrimary();
        for (DatabaseEngine each : List.of(postgres, mariadb)) {
            each.createLogin("app", "secret");
            each.createLogin("next", "secret");
        }
    }

    @AfterAll
    static void stop() {
        mariadb.close();
        postgres.close();
    }

    @AfterEach
    void closeResources() throws Exception {
        pool.close(Duration.ZERO);
        for (AutoCloseable resource : resources) {
            resource.close();
        }
    }

    private <T extends AutoCloseable> T closedLater(T resource) {
        resources.add(0, resource);
        return resource;
    }

    private void open(Via driver) {
        open(driver, driver == Via.PGJDBC ? postgres : mariadb);
    }

    private void open(Via driver, DatabaseServer target) {
        via = driver;
        server = target instanceof DatabaseEngine engine ? engine : postgres;
        proxy = closedLater(FaultProxy.to(target.port()));
        String url = target.jdbcUrl(proxy.port());
        pool = pool(driver == Via.CONNECTOR_J ? url.replace("mariadb:", "mysql:") : url);
        pool.setCredentials(Credentials.of("app", "secret"));
        pool.setClock(clock);
        pool.setValidationTimeout(Duration.ofDays(1).toMillis());
        pool.setKeepaliveTime(0);
        pool.setMaxLifetime(0);
    }

    private Connection borrow() throws SQLException {
        return closedLater(pool.getConnection());
    }

    private String sessionOf(Connection connection) throws SQLException {
        return Sql.query(connection, via == Via.PGJDBC ? "SELECT pg_backend_pid()" : "SELECT CONNECTION_ID()");
    }

    private String lockSql() {
        return via == Via.PGJDBC ? "SELECT 1 FROM pg_advisory_xact_lock(7)" : "SELECT GET_LOCK('long', 600)";
    }

    /** A query that runs until the test lets it end. */
    private final class LongQuery {
        private final Connection blocker = closedLater(server.connect());
        private final Future<String> result;

        LongQuery(Connection holder, String sql) throws SQLException {
            blocker.setAutoCommit(false);
            Sql.query(blocker, lockSql());
            result = threads.submit(() -> Sql.query(holder, sql));
            String waiters = via == Via.PGJDBC
                    ? "SELECT count(*) FROM pg_locks WHERE NOT granted"
                    : "SELECT count(*) FROM information_schema.processlist WHERE state = 'User lock'";
            eventually(() -> server.query(waiters).equals("1"));
        }

        void assertSurvives() throws Exception {
            blocker.close();
            assertThat(result.get()).isEqualTo("1");
            assertThat(pool.replacements()).containsEntry("gone", 0L);
        }
    }

    private void advanceUntil(Callable<Boolean> done) {
        eventually(() -> {
            if (done.call()) {
                return true;
            }
            clock.advance(GAP);
            return false;
        });
    }

    /** The second login shows that the first inquiry has ended. */
    private void letThePoolAsk() {
        int before = proxy.attempts();
        advanceUntil(() -> proxy.attempts() >= before + 2);
    }

    private void assertFreed(Connection holder, Future<?> call, String why) throws SQLException {
        advanceUntil(call::isDone);
        assertThat(catchThrowable(call::get).getCause()).isInstanceOfSatisfying(SQLException.class, error -> {
            assertThat(error.getSQLState()).isEqualTo("08006");
            assertThat(error.getMessage()).contains(why);
        });
        eventually(() -> logged(why).size() == 1);
        assertThat(pool.replacements()).containsEntry("gone", 1L);
        holder.close();
        assertThat(Sql.query(pool, "SELECT 1")).isEqualTo("1");
    }

    @ParameterizedTest
    @EnumSource
    void aHolderWhoseSessionWasEndedIsFreedInAnExhaustedPool(Via driver) throws Exception {
        open(driver);
        Connection holder = borrow();
        String session = sessionOf(holder);
        holder.setAutoCommit(false);
        Sql.query(holder, "SELECT 1");
        proxy.strand();
        server.killSessions("app");

        Future<?> call = threads.submit(() -> Sql.query(holder, "SELECT 2"));

        assertFreed(holder, call, "its server no longer has session " + session);
    }

    @ParameterizedTest
    @EnumSource
    void aHolderIsFreedByARestartAndNoNewSessionOfItsNumberSuffers(Via driver) throws Exception {
        open(driver);
        if (driver != Via.PGJDBC) {
            awaitSecondOfUptime();
        }
        Connection holder = borrow();
        long session = Long.parseLong(sessionOf(holder));
        proxy.strand();
        Future<?> call = threads.submit(() -> Sql.query(holder, "SELECT 2"));
        server.kill();
        server.start();
        Connection namesake = closedLater(takeNumbersUpTo(server, driver == Via.PGJDBC ? 0 : session));

        assertFreed(holder, call, "its server has restarted");
        assertThat(namesake.isValid(0)).isTrue();
    }

    /** Two runs of MariaDB that start in one second look like one. */
    private void awaitSecondOfUptime() throws SQLException {
        try (Connection admin = server.connect()) {
            String uptime =
                    "SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'UPTIME'";
            eventually(() -> !Sql.query(admin, uptime).equals("0"));
        }
    }

    @Test
    void aWitnessThatHangsAfterARestartTakesNoNewSessionOfItsNumberWithIt() throws Exception {
        open(Via.MARIADB);
        awaitSecondOfUptime();
        takeNumbersUpTo(server, 20).close();
        pool.setMaximumPoolSize(2);
        pool.setIdleTimeout(0);
        Connection holder = borrow();
        long witness = Long.parseLong(Sql.query(pool, "SELECT CONNECTION_ID()"));
        proxy.strand();
        Future<?> call = threads.submit(() -> Sql.query(holder, "SELECT 2"));
        server.kill();
        server.start();
        Connection namesake = closedLater(takeNumbersUpTo(server, witness));

        eventually(() -> {
            clock.advance(Duration.ofDays(1));
            return pool.stats().destroyed() > 0;
        });
        eventually(() -> pool.stats().overdue() == 0);

        assertThat(namesake.isValid(0)).isTrue();
        assertFreed(holder, call, "its server has restarted");
    }

    @Test
    void aReaderOfACursorIsFreedThroughAnIdleConnectionWhichStaysClean() throws Exception {
        open(Via.PGJDBC);
        pool.setAutoCommit(false);
        pool.addDataSourceProperty("loginTimeout", "600"); // The driver then connects on a thread of its own.
        Connection holder = borrow();
        String session = sessionOf(holder);
        Statement statement = holder.createStatement();
        statement.setFetchSize(1);
        ResultSet rows = statement.executeQuery("SELECT generate_series(1, 9)");
        rows.next();
        proxy.strand();
        pool.setMaximumPoolSize(2);
        pool.getConnection().close();
        server.execute("SELECT pg_terminate_backend(" + session + ", 60000)");
        int logins = proxy.attempts();

        Future<?> call = threads.submit(rows::next);
        advanceUntil(call::isDone);

        assertThat(proxy.attempts()).isEqualTo(logins);
        eventually(() -> !logged("no longer has").isEmpty());
        assertThat(server.query("SELECT count(*) FROM pg_stat_activity WHERE state = 'idle in transaction'"))
                .isEqualTo("0");
        assertFreed(holder, call, "its server no longer has session " + session);
    }

    @ParameterizedTest
    @EnumSource
    void aLongQuerySurvivesInquiriesByAnotherUserAndASilenceAndAnotherServer(Via driver) throws Exception {
        open(driver);
        LongQuery query = new LongQuery(borrow(), lockSql());
        letThePoolAsk();

        pool.setCredentials(Credentials.of("next", "secret"));
        letThePoolAsk();

        proxy.silence();
        int before = proxy.attempts();
        eventually(() -> {
            clock.advance(Duration.ofDays(1)); // Each inquiry hangs, and is given up.
            return proxy.attempts() >= before + 2;
        });
        proxy.restore();

        DatabaseServer other = driver == Via.PGJDBC ? closedLater(postgres.launchStandby()) : Db.mariadb();
        pool.setCredentials(Credentials.of(other.username(), other.password()));
        proxy.switchTo(other.port());
        letThePoolAsk();

        query.assertSurvives();
    }

    @Test
    void aLongRoutineSurvivesThoughItsDefinersRightsHideItsSession() throws Exception {
        open(Via.MARIADB);
        server.execute("CREATE PROCEDURE slow() SQL SECURITY DEFINER " + lockSql());
        LongQuery query = new LongQuery(borrow(), "CALL slow()");

        letThePoolAsk();

        query.assertSurvives();
    }

    @Test
    void aLongQueryBehindPgBouncerSurvivesTheEndOfTheSessionThatServedItsLogin() throws Exception {
        PgBouncer bouncer = closedLater(PgBouncer.launch(postgres));
        open(Via.PGJDBC, bouncer);
        pool.setCredentials(Credentials.of(bouncer.username(), bouncer.password()));
        pool.setSessionReset(SessionReset.NEVER);
        Connection holder = borrow();
        postgres.killSessions(bouncer.username());
        eventually(() -> bouncer.log().contains("closing because: server conn crashed"));
        LongQuery query = new LongQuery(holder, lockSql());

        for (int i = 0; i < 20; i++) {
            clock.advance(GAP);
            bouncer.query("SELECT 1");
        }

        query.assertSurvives();
        assertThat(proxy.attempts()).isOne();
    }

    @Test
    void aLongQuerySurvivesAWitnessThatItsDriverHasMovedToAnotherServer() throws Exception {
        MariaDbServer other = closedLater(MariaDbServer.launch());
        other.createLogin("app", "secret");
        open(Via.MARIADB);
        pool.setJdbcUrl(pool.getJdbcUrl().replace("mariadb:", "mariadb:sequential:"));
        pool.setMaximumPoolSize(2);
        pool.setMinimumIdle(0);
        pool.setIdleTimeout(0);
        takeNumbersUpTo(server, 50).close();
        Connection witness = borrow();
        long number = Long.parseLong(sessionOf(witness));
        takeNumbersUpTo(server, number + 20).close();
        LongQuery query = new LongQuery(borrow(), lockSql());
        closedLater(takeNumbersUpTo(other, number));
        witness.close();
        proxy.switchTo(other.port());
        server.execute("KILL " + number);

        advanceUntil(() -> other.sessions("app") == 2); // The first inquiry makes the driver reconnect.
        int before = proxy.roundTrips();
        advanceUntil(() -> query.result.isDone() || proxy.roundTrips() >= before + 20);

        query.assertSurvives();
    }

    /** Logs in until a server gives out this session number, or a higher one. */
    private Connection takeNumbersUpTo(DatabaseEngine target, long number) throws SQLException {
        while (true) {
            Connection connection = DriverManager.getConnection(target.jdbcUrl(), "app", "secret");
            if (Long.parseLong(sessionOf(connection)) >= number) {
                return connection;
            }
            connection.close();
        }
    }

    @Test
    void oneQuestionCoversManyLongQueries() throws Exception {
        open(Via.PGJDBC);
        int holders = 20;
        pool.setMaximumPoolSize(holders + 1);
        List<Connection> held = new ArrayList<>();
        for (int i = 0; i <= holders; i++) {
            held.add(borrow());
        }
        Connection blocker = closedLater(server.connect());
        Sql.query(blocker, "SELECT pg_advisory_lock(7)");
        Connection last = held.remove(holders);
        String session = sessionOf(last);
        List<Future<String>> queries = held.stream()
                .map(holder -> threads.submit(() -> Sql.query(holder, lockSql())))
                .toList();
        eventually(() ->
                server.query("SELECT count(*) FROM pg_locks WHERE NOT granted").equals("" + holders));
        proxy.strand();
        server.execute("SELECT pg_terminate_backend(" + session + ", 60000)");
        int trips = proxy.roundTrips();
        int logins = proxy.attempts();

        advanceUntil(threads.submit(() -> Sql.query(last, "SELECT 2"))::isDone);
        eventually(() -> !logged("no longer has").isEmpty());

        assertThat(proxy.roundTrips() - trips).isLessThan(holders * (proxy.attempts() - logins));
        assertThat(queries).noneMatch(Future::isDone);
        server.killSessions("app");
    }

    @ParameterizedTest
    @EnumSource
    void aHolderIsFreedInAPoolOnTheDriversDataSourceClass(Via driver) throws Exception {
        open(driver);
        pool.addDataSourceProperty("url", pool.getJdbcUrl());
        pool.setJdbcUrl(null);
        pool.setDataSourceClassName(
                switch (driver) {
                    case PGJDBC -> "org.postgresql.ds.PGSimpleDataSource";
                    case MARIADB -> "org.mariadb.jdbc.MariaDbDataSource";
                    case CONNECTOR_J -> "com.mysql.cj.jdbc.MysqlDataSource";
                });
        Connection holder = borrow();
        assertThat(holder.getMetaData().getURL()).doesNotContain("socketFactory");
        String session = sessionOf(holder);
        proxy.strand();
        server.killSessions("app");

        Future<?> call = threads.submit(() -> Sql.query(holder, "SELECT 2"));

        assertFreed(holder, call, "its server no longer has session " + session);
    }

    @Test
    void aHolderOnAStandbyIsFreedByItsRestart() throws Exception {
        open(Via.PGJDBC, closedLater(postgres.launchStandby()));
        Connection holder = borrow();
        proxy.strand();
        Future<?> call = threads.submit(() -> Sql.query(holder, "SELECT 2"));
        server.restart();

        assertFreed(holder, call, "its server has restarted");
    }

    @Test
    void reclaimingFreesAHolderOfMariaDbsDriverWhoseOwnAbortWouldWaitBehindIt() throws Exception {
        open(Via.MARIADB);
        pool.setReclaimAfter(60_000);
        LongQuery query = new LongQuery(borrow(), lockSql());
        proxy.strand();
        proxy.refuse();

        advanceUntil(query.result::isDone);

        assertThat(catchThrowable(query.result::get)).hasCauseInstanceOf(SQLException.class);
        server.killSessions("app");
    }

    @Test
    void theUrlThatMetadataReportsNamesNoClassOfThePools() throws SQLException {
        open(Via.MARIADB);
        try (Connection plain = DriverManager.getConnection(pool.getJdbcUrl(), "app", "secret")) {
            assertThat(borrow().getMetaData().getURL())
                    .isEqualTo(plain.getMetaData().getURL());
        }
    }

    @Test
    void withTheSettingOffNobodyIsAskedAbout() throws Exception {
        open(Via.PGJDBC);
        pool.setFreeStuckCalls(false);
        LongQuery query = new LongQuery(borrow(), lockSql());

        for (int i = 0; i < 20; i++) {
            clock.advance(GAP);
            server.query("SELECT 1");
        }

        query.assertSurvives();
        assertThat(proxy.attempts()).isOne();
    }
}
