package dev.millpond.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.config.Settings;
import dev.millpond.jdbc.ServerStats.State;
import dev.millpond.monitor.Health;
import dev.millpond.pool.PoolSettings;
import dev.millpond.testkit.DatabaseEngine;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.ManualClock;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Replicas that lag, go silent, or are not what they should be. */
@Tag("one-jdk")
class ReplicaFaultTest extends ReplicaTestBase {
    private final ManualClock clock = new ManualClock();

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void aReplicaOfAnIdlePrimaryStaysInAndSoItDoesBesideAnOpenTransaction(Db kind) throws Exception {
        MillpondDataSource pool = withOneReplica(kind);
        pool.setClock(clock);
        pool.setMaxReplicaLag(2000);
        if (kind == Db.POSTGRES) {
            startLogPage();
        }
        servers.first().awaitCaughtUp();
        started(pool);
        try (Connection open = servers.primary().connect()) {
            open.setAutoCommit(false);
            insert(open);
            for (int minute = 0; minute < 3; minute++) {
                pool.consistencyToken();
                clock.advance(Duration.ofMinutes(1));
                pool.drain(name(servers.first().port()), Duration.ofSeconds(60));
                pool.resume(name(servers.first().port())); // So its state comes from a new answer.
                eventually(() -> server(pool, servers.first().port()).lag().isPresent());
                assertThat(server(pool, servers.first().port()).state()).isEqualTo(State.SERVING);
            }
        }
    }

    /** Afterwards a small insert fills no page of the log, and so is not flushed. */
    private void startLogPage() throws SQLException {
        insert(servers.primary());
        servers.primary().execute("SELECT pg_switch_wal()");
    }

    @Test
    void aCommitJustBeforeAFlushOfWholePagesCountsAsLag() throws SQLException {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        pool.setClock(clock);
        pool.setMaxReplicaLag(200);
        pause(servers.first());
        started(pool);
        try (Connection open = servers.primary().connect()) {
            insert(open);
            open.setAutoCommit(false);
            Sql.execute(open, "SELECT pg_logical_emit_message(true, 'filler', repeat('x', 20000))");
            String unflushed = "SELECT pg_current_wal_insert_lsn() - pg_current_wal_flush_lsn() < 8192";
            eventually(() -> servers.primary().query(unflushed).equals("t"));

            // One sample of the primary, and one later answer of the replica.
            eventually(() -> !pool.consistencyToken().toString().equals("1.primary"));
            clock.advance(Duration.ofMillis(500));
            awaitState(pool, servers.first().port(), State.LAGGING);
        }
    }

    @Test
    void logWithoutACommitIsNoLag() throws Exception {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        pool.setClock(clock);
        pool.setMaxReplicaLag(200);
        DatabaseEngine standby = servers.first();
        standby.awaitCaughtUp();
        started(pool);
        standby.pauseReplay();
        afterwards(() -> {
            standby.resumeReplay();
            standby.awaitCaughtUp();
        });
        try (Connection open = servers.primary().connect()) {
            open.setAutoCommit(false);
            insert(open);
            Sql.execute(open, "SELECT pg_switch_wal()"); // It flushes the log.
            assertThat(stateAfterASecond(pool, standby)).isEqualTo(State.SERVING);
            open.commit();
            assertThat(stateAfterASecond(pool, standby)).isEqualTo(State.LAGGING);
        }
    }

    /** Samples the primary, and returns the state that follows from a later answer of the replica. */
    private State stateAfterASecond(MillpondDataSource pool, DatabaseEngine replica) throws Exception {
        eventually(() -> !pool.consistencyToken().toString().equals("1.primary"));
        clock.advance(Duration.ofSeconds(1));
        assertThat(pool.drain(name(replica.port()), Duration.ofSeconds(60))).isTrue();
        pool.resume(name(replica.port()));
        eventually(() -> server(pool, replica.port()).lag().isPresent());
        return server(pool, replica.port()).state();
    }

    @Test
    void oneLateProbeLeavesTheHealthAsItIs() throws SQLException {
        use(Db.POSTGRES);
        FaultProxy proxy = proxyTo(servers.first());
        MillpondDataSource pool = routed(servers.primary().port(), proxy.port());
        pool.setClock(clock);
        pool.setValidationTimeout(600_000);
        servers.first().awaitCaughtUp();
        started(pool);

        proxy.silence();
        eventually(() -> {
            clock.advance(Duration.ofMillis(100));
            return server(pool, proxy.port()).state() == State.DOWN;
        });
        assertThat(pool.health()).isEqualTo(Health.HEALTHY);
        clock.advance(Duration.ofSeconds(2));
        assertThat(pool.health()).isEqualTo(Health.DEGRADED);
    }

    @Test
    void aPrimaryThatRefusesItsProbeKeepsItsWritesAndTakesTheReads() throws SQLException {
        use(Db.POSTGRES);
        MillpondDataSource pool =
                routed(servers.primary().port(), servers.first().port());
        pool.setMaxReplicaLag(200);
        started(pool);
        insert(pool);
        String role = "ALTER ROLE " + Replicated.USER + " CONNECTION LIMIT ";
        afterwards(() -> {
            servers.primary().execute(role + "-1");
            servers.first().awaitCaughtUp();
            servers.second().awaitCaughtUp();
        });
        servers.primary().execute(role + "1");
        eventually(() -> {
            servers.primary()
                    .execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'WITH role%'");
            return server(pool, servers.primary().port()).reason().orElse("").contains("too many connections");
        });

        eventually(() -> {
            insert(pool);
            return server(pool, servers.first().port()).reason().orElse("").contains("cannot be measured");
        });
        assertThat(readsFrom(pool)).isEqualTo(servers.primary().port());
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void aReplicaWhoseUrlNamesAnotherDatabaseIsRefused(Db kind) throws SQLException {
        MillpondDataSource pool = withOneReplica(kind);
        String other = kind == Db.POSTGRES ? "template1" : "information_schema";
        pool.setReplicas(List.of(url(servers.first().port()).replaceFirst("(:\\d+/)\\w+", "$1" + other)));
        pool.start();
        awaitState(pool, servers.first().port(), State.REFUSED);
        assertThat(server(pool, servers.first().port()).reason().orElseThrow()).contains("'" + other + "'");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void aReplicaWhoseLinkIsCutLeavesAndReturnsByItself(Db kind) throws SQLException {
        MillpondDataSource pool = serving(kind);
        pool.setMaxReplicaLag(200);
        DatabaseEngine cut = servers.first();
        cut.cutLink();
        afterwards(cut::restoreLink);
        insert(servers.primary());

        awaitState(pool, cut.port(), State.LAGGING);
        assertThat(server(pool, cut.port()).lag().orElseThrow()).isGreaterThan(Duration.ofMillis(200));
        assertThat(pool.health()).isEqualTo(Health.DEGRADED);
        for (int i = 0; i < 10; i++) {
            assertThat(readsFrom(pool)).isNotEqualTo(cut.port());
        }
        eventually(() -> !logged(name(cut.port()) + " is out: it is more than 200 ms behind")
                .isEmpty());

        cut.restoreLink();
        awaitReadsFrom(pool, cut.port());
        eventually(() -> pool.health() == Health.HEALTHY);
    }

    @Test
    void aBorrowMovesOnFromASilentReplicaWhileTheOthersAreStillAsked() throws Exception {
        use(Db.POSTGRES);
        FaultProxy silent = proxyTo(servers.first());
        FaultProxy primary = proxyTo(servers.primary());
        MillpondDataSource pool = routed(primary.port(), silent.port());
        pool.setClock(clock);
        pool.setValidateAfter(100);
        pool.setValidationTimeout(600_000);
        servers.first().awaitCaughtUp();
        started(pool);

        silent.silence();
        clock.advance(Duration.ofMillis(200));
        Future<Integer> read = threads.submit(() -> readsFrom(pool));
        eventually(() -> server(pool, silent.port()).pool().waiting() == 1);
        clock.advance(Duration.ofMillis(500));
        assertThat(read.get(60, TimeUnit.SECONDS)).isEqualTo(servers.primary().port());

        clock.advance(Duration.ofSeconds(1));
        assertThat(server(pool, silent.port()).reason()).hasValue("it has been silent for over 1.0 s");
        eventually(() -> !pool.consistencyToken().toString().equals("1.primary"));
        assertThat(pool.stats().timeouts()).isZero();

        silent.restore();
        eventually(() -> {
            clock.advance(Duration.ofMillis(100));
            return server(pool, silent.port()).state() == State.SERVING;
        });
        assertThat(readsFrom(pool)).isEqualTo(servers.first().port());
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "CONNECTOR_J"})
    void aProbeWhoseConnectionIsStrandedGivesItUp(Db kind) throws SQLException {
        use(kind);
        FaultProxy proxy = proxyTo(servers.first());
        MillpondDataSource pool = routed(servers.primary().port(), proxy.port());
        pool.setValidationTimeout(1000);
        pool.setMaximumPoolSize(1);
        started(pool);
        int attempts = proxy.attempts();
        proxy.strand();
        insert(pool);
        eventually(() -> proxy.attempts() > attempts);
        awaitState(pool, proxy.port(), State.SERVING);
    }

    @Test
    void aReplicaThatAnswersButCannotConnectLeavesItsReadsToOthers() throws SQLException {
        use(Db.POSTGRES);
        FaultProxy proxy = proxyTo(servers.first());
        MillpondDataSource pool = routed(servers.primary().port(), proxy.port());
        pool.setMinimumIdle(1);
        pool.setMaximumPoolSize(20);
        pool.setConnectionTimeout(600_000);
        started(pool);
        proxy.delayHandshakes(Duration.ofMinutes(10));

        int port;
        do {
            port = portOf(reader(pool));
        } while (port == servers.first().port());
        assertThat(port).isEqualTo(servers.primary().port());
    }

    @Test
    void aFullReplicaIsNoFault() throws Exception {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        pool.setClock(clock);
        pool.setMaximumPoolSize(1);
        servers.first().awaitCaughtUp();
        Future<Integer> waiter;
        try (Connection holder = reader(started(pool))) {
            portOf(holder);
            waiter = threads.submit(() -> readsFrom(pool));
            eventually(() -> server(pool, servers.first().port()).pool().waiting() == 1);
            clock.advance(Duration.ofMillis(900));
            assertThat(server(pool, servers.first().port()).state()).isEqualTo(State.SERVING);
            assertThat(pool.health()).isEqualTo(Health.HEALTHY);
        }
        assertThat(waiter.get(60, TimeUnit.SECONDS)).isEqualTo(servers.first().port());
    }

    @Test
    void readsHaveHalfOfThePrimaryAndGoBackAsSoonAsAReplicaDoes() throws Exception {
        use(Db.POSTGRES);
        FaultProxy proxy = proxyTo(servers.first());
        MillpondDataSource pool = started(routed(servers.primary().port(), proxy.port()));
        pool.setReadYourWrites(false);
        proxy.refuse();
        proxy.cut();
        awaitState(pool, proxy.port(), State.DOWN);
        for (Connection held : borrow(pool, 2)) {
            held.setReadOnly(true);
            assertThat(portOf(held)).isEqualTo(servers.primary().port());
        }

        pool.setConnectionTimeout(250);
        assertThatThrownBy(threads.submit(() -> readsFrom(pool))::get)
                .hasCauseInstanceOf(SQLTransientConnectionException.class)
                .hasMessageContaining("reads hold the 2 connections that they may have of the primary")
                .hasMessageContaining(name(proxy.port()) + ": it cannot be asked");
        assertThat(pool.stats().timeouts()).isOne();

        pool.setConnectionTimeout(600_000);
        Future<Integer> waiter = threads.submit(() -> readsFrom(pool));
        eventually(() -> pool.stats().waiting() == 1);
        for (Connection writer : borrow(pool, 2)) {
            insert(writer);
        }
        proxy.restore();
        assertThat(waiter.get(60, TimeUnit.SECONDS)).isEqualTo(servers.first().port());
    }

    @Test
    void aReadThatThePoolReclaimsGivesBackItsShareOfThePrimary() throws Exception {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        pool.setMaximumPoolSize(2);
        pool.setReclaimAfter(1000);
        pool.setConnectionTimeout(0);
        pool.setClock(clock);
        servers.first().awaitCaughtUp();
        started(pool).drain(name(servers.first().port()), Duration.ofSeconds(60));
        Connection leaked = reader(pool);
        leaked.getMetaData();
        Future<Integer> next = threads.submit(() -> readsFrom(pool));
        eventually(() -> pool.stats().waiting() == 1);
        eventually(() -> {
            clock.advance(Duration.ofMillis(100));
            return pool.stats().waiting() == 0;
        });
        assertThat(next.get(60, TimeUnit.SECONDS)).isEqualTo(servers.primary().port());
        assertThat(leaked.isClosed()).isTrue();
    }

    @Test
    void aConflictWithReplayReachesTheReaderAndLeavesTheReplicaIn() throws SQLException {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        DatabaseEngine standby = servers.first();
        standby.execute("ALTER SYSTEM SET max_standby_streaming_delay = 0", "SELECT pg_reload_conf()");
        afterwards(() -> standby.execute("ALTER SYSTEM RESET max_standby_streaming_delay", "SELECT pg_reload_conf()"));
        try (Connection connection = reader(pool)) {
            connection.setAutoCommit(false);
            sees(connection, 1);
            servers.primary().execute("BEGIN", "LOCK TABLE item", "INSERT INTO item VALUES (-11)", "COMMIT");
            standby.awaitCaughtUp();
            assertThatExceptionOfType(SQLException.class)
                    .isThrownBy(() -> sees(connection, 1))
                    .matches(error -> error.getSQLState().equals("40001"));
        }
        assertThat(readsFrom(pool)).isEqualTo(standby.port());
        eventually(() -> server(pool, standby.port()).pool().broken() == 1);
        assertThat(server(pool, standby.port()).state()).isEqualTo(State.SERVING);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    @Timeout(60)
    void aConnectionThatReachesAnotherServerThanTheProbeIsNotUsed(Db kind) throws Exception {
        use(kind);
        FaultProxy name = proxyTo(servers.first());
        MillpondDataSource pool = routed(servers.primary().port(), name.port());
        pool.setMinimumIdle(1);
        pool.setMaximumPoolSize(20);
        pause(servers.second());
        started(pool);
        long id = insert(pool);
        awaitReadsFrom(pool, servers.first().port());

        name.switchTo(servers.second().port());
        while (logged("this name has led to more than one server").isEmpty()) {
            Connection held = reader(pool);
            assertThat(sees(held, id)).isTrue();
            // Holding those of the first server makes the pool open new ones.
            if (portOf(held) != servers.first().port()) {
                held.close();
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void aServerOfAnotherClusterIsRefusedByName(Db kind) throws SQLException {
        use(kind);
        DatabaseEngine stranger = (DatabaseEngine) kind.server();
        MillpondDataSource pool = routed(servers.primary().port(), stranger.port());
        pool.setCredentials(Credentials.of(stranger.username(), stranger.password()));
        assertThat(List.of(readsFrom(pool), writesTo(pool)))
                .containsOnly(servers.primary().port());
        awaitState(pool, stranger.port(), State.REFUSED);
        eventually(() -> logged(name(stranger.port()) + " is out: it is of another cluster")
                        .size()
                == 1);
    }

    @Test
    void aRefusedProbeTriesAgainOnceThePoolHasLoggedIn() throws SQLException {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        pool.setClock(clock);
        pool.setMaximumPoolSize(2);
        pool.setMinimumIdle(1);
        servers.first().awaitCaughtUp();
        started(pool);
        DatabaseEngine primary = servers.primary();
        String alter = "ALTER ROLE " + Replicated.USER + " PASSWORD ";
        try {
            primary.execute(alter + "'another'");
            eventually(() -> {
                primary.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'WITH role%'");
                pool.consistencyToken(); // It has the primary asked.
                return server(pool, primary.port()).reason().orElse("").contains("password authentication failed");
            });
        } finally {
            primary.execute(alter + "'" + Replicated.PASSWORD + "'");
            servers.first().awaitCaughtUp();
            servers.second().awaitCaughtUp();
        }

        for (Connection writer : borrow(pool, 2)) {
            insert(writer);
        }
        eventually(() -> !pool.consistencyToken().toString().equals("1.primary"));
    }

    @Test
    void aReadThatWaitsForNewerAnswersHasTheServersAskedEarly() throws Exception {
        MillpondDataSource pool = withOneReplica(Db.MARIADB);
        pool.setClock(clock);
        servers.first().awaitCaughtUp();
        started(pool).setConnectionTimeout(600_000);
        clock.advance(Duration.ofSeconds(2));
        // Afterwards no probe is running or due.
        assertThat(pool.drain(name(servers.first().port()), Duration.ofSeconds(60)))
                .isTrue();
        assertThat(pool.drain(name(servers.primary().port()), Duration.ofSeconds(60)))
                .isTrue();
        pool.servers().forEach(server -> pool.resume(server.name()));
        eventually(() -> pool.servers().stream().allMatch(server -> server.state() == State.SERVING));
        clock.advance(Duration.ofMillis(20));

        insert(pool);
        servers.first().awaitCaughtUp();
        awaitReadsFrom(pool, servers.first().port());
    }

    @Test
    void aWrongPasswordFailsAtOnceIsNotRetriedAndIsNotShown() throws SQLException {
        use(Db.POSTGRES);
        FaultProxy proxy = proxyTo(servers.first());
        MillpondDataSource pool = routed(servers.primary().port());
        pool.setReplicas(List.of(url(proxy.port()) + "?sslpassword=in-the-url"));
        pool.setPassword("a-wrong-secret");
        pool.setConnectionTimeout(600_000);
        pool.setSettings(Settings.defaults().with(PoolSettings.MIN_SIZE, 0));
        pool.setClock(clock);
        assertThatThrownBy(() -> writesTo(pool)).hasMessageContaining("password authentication failed");
        int attempts = proxy.attempts();
        for (int i = 0; i < 20; i++) {
            clock.advance(Duration.ofMillis(500));
            assertThatThrownBy(() -> writesTo(pool)).isInstanceOf(SQLException.class);
        }
        assertThat(proxy.attempts()).isEqualTo(attempts);
        assertThat(log + " " + pool.servers() + pool.getSettings()).doesNotContain("a-wrong-secret", "in-the-url");

        pool.setPassword(Replicated.PASSWORD);
        assertThat(writesTo(pool)).isEqualTo(servers.primary().port());
    }
}
