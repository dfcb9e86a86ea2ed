package dev.millpond.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.jdbc.ServerStats.Role;
import dev.millpond.jdbc.ServerStats.State;
import dev.millpond.monitor.Health;
import dev.millpond.testkit.DatabaseEngine;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.ManualClock;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real promotions. Each test has servers of its own, and so takes several steps. */
@SuppressWarnings("try") // A scope is not used inside its block.
@Tag("one-jdk")
class PromotionTest extends ReplicaTestBase {
    private DatabaseEngine a;
    private DatabaseEngine b;
    private DatabaseEngine c;

    private void launch(Db kind) throws SQLException {
        db = kind;
        servers = Replicated.launch(kind);
        afterwards(servers);
        a = servers.primary();
        b = servers.first();
        c = servers.second();
    }

    private void awaitPrimary(MillpondDataSource pool, int port) {
        eventually(() ->
                server(pool, port).role() == Role.PRIMARY && server(pool, port).state() == State.SERVING);
    }

    @Test
    void aRestartIsNotCalledAChangeOfPrimary() throws Exception {
        launch(Db.POSTGRES);
        Connection writer = started(routed(a.port(), b.port())).getConnection();
        writer.setAutoCommit(false);
        insert(writer);

        a.restart();
        eventually(() -> !logged("lent connections were closed").isEmpty());
        assertThat(logged("lent connections were closed")).allMatch(line -> line.contains("has restarted"));
        assertThatThrownBy(writer::commit).hasMessageContaining(name(a.port()) + " has restarted");
    }

    @Test
    void writesStayOnTheLaterTimelineWhileTheOldPrimaryLives() throws Exception {
        launch(Db.POSTGRES);
        FaultProxy toB = proxyTo(b);
        MillpondDataSource pool = started(routed(a.port(), toB.port(), c.port()));

        // A commit that the promotion loses, and its token.
        b.cutLink();
        insert(pool);
        ConsistencyToken lost = pool.consistencyToken();
        Connection inTransaction = pool.getConnection();
        inTransaction.setAutoCommit(false);
        insert(inTransaction);
        PreparedStatement prepared = pool.getConnection().prepareStatement("INSERT INTO item VALUES (-8)");
        Connection betweenTransactions = pool.getConnection();
        betweenTransactions.setAutoCommit(false);
        insert(betweenTransactions);
        betweenTransactions.commit();

        b.promote();
        awaitPrimary(pool, toB.port());
        assertThatThrownBy(inTransaction::commit).hasMessageContaining(name(a.port()) + " is no longer the primary");
        assertThat(inTransaction.isClosed()).isTrue();
        assertThatThrownBy(prepared::execute).isInstanceOf(SQLException.class);
        assertThat(portOf(betweenTransactions)).isEqualTo(b.port());
        betweenTransactions.close();
        assertThat(server(pool, toB.port()).pool().destroyed())
                .as("the same pool becomes the writer's")
                .isZero();
        assertThat(server(pool, a.port()).state()).isEqualTo(State.REFUSED);

        // The other standby still follows the old primary, which keeps ahead of the new one or in step with it.

        for (int i = 0; i < 30; i++) {
            long id = threads.submit(() -> insert(pool)).get();
            insert(a);
            pool.consistencyToken();
            assertThat(threads.submit(() -> readsBack(pool, id)).get()).isTrue();
        }
        assertThat(server(pool, c.port()).state()).isNotEqualTo(State.SERVING);

        // A process that starts now sees the same.
        MillpondDataSource newcomer = routed(a.port(), b.port(), c.port());
        assertThat(writesTo(newcomer)).isEqualTo(b.port());

        // The successor is lost from sight.
        toB.refuse();
        toB.cut();
        awaitState(pool, toB.port(), State.DOWN);
        pool.setConnectionTimeout(250);
        assertThatThrownBy(() -> writesTo(pool)).isInstanceOf(SQLException.class);
        pool.setConnectionTimeout(60_000);
        toB.restore();

        // The old primary is rebuilt as a standby, whose numbers are past the lost token's.
        a.follow(b);
        b.execute("INSERT INTO item SELECT -generate_series(100, 5000)");
        ConsistencyToken fresh = awaitToken(pool);
        eventually(() -> {
            try (ConsistencyToken.Scope scope = pool.readAfter(fresh)) {
                return readsFrom(pool) == a.port();
            }
        });
        assertThat(threads.submit(() -> {
                            try (ConsistencyToken.Scope scope = pool.readAfter(lost)) {
                                return readsFrom(pool);
                            }
                        })
                        .get())
                .isEqualTo(b.port());
    }

    private static ConsistencyToken awaitToken(MillpondDataSource pool) {
        eventually(() -> !pool.consistencyToken().toString().equals("1.primary"));
        return pool.consistencyToken();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void aCrashAndAPromotionCostAtMostTheRequestsInFlight(Db kind) throws Exception {
        launch(kind);
        MillpondDataSource pool = routed(a.port(), b.port(), c.port());
        pool.setConnectionTimeout(600_000);
        started(pool);
        long before = insert(pool);
        b.awaitCaughtUp();
        c.awaitCaughtUp();
        c.pauseReplay();

        AtomicBoolean done = new AtomicBoolean();
        AtomicInteger served = new AtomicInteger();
        List<Future<Integer>> writers = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            writers.add(threads.submit(() -> {
                int failures = 0;
                while (!done.get()) {
                    try {
                        served.addAndGet(writesTo(pool) == b.port() ? 1 : 0);
                    } catch (SQLException inFlight) {
                        failures++;
                    }
                }
                return failures;
            }));
        }
        eventually(() -> server(pool, a.port()).writes() > 50);
        a.kill();
        eventually(() -> pool.health() == Health.DOWN && pool.stats().waiting() == 3);

        MillpondDataSource newcomer = routed(a.port(), b.port());
        assertThat(readsFrom(newcomer)).as("reads need no primary").isEqualTo(b.port());
        Future<Integer> newcomersWrite = threads.submit(() -> writesTo(newcomer));

        b.promote();
        eventually(() -> served.get() > 50);
        done.set(true);
        for (Future<Integer> writer : writers) {
            assertThat(writer.get(60, TimeUnit.SECONDS)).isLessThanOrEqualTo(1);
        }
        assertThat(newcomersWrite.get(60, TimeUnit.SECONDS)).isEqualTo(b.port());
        assertThat(readsBack(pool, before)).isTrue();

        // The other standby returns when it follows the new primary, with no wait for a checkpoint.
        long after = insert(pool);
        assertThat(readsBack(pool, after)).isTrue();
        c.follow(b);
        awaitReadsFrom(pool, c.port());
        assertThat(readsBack(pool, after)).isTrue();

        // The old primary comes back writable.
        a.start();
        awaitState(pool, a.port(), State.REFUSED);
        assertThat(writesTo(pool)).isEqualTo(b.port());
        b.kill();
        awaitState(pool, b.port(), State.DOWN);
        pool.setConnectionTimeout(250);
        assertThatThrownBy(() -> writesTo(pool)).isInstanceOf(SQLException.class);
    }

    @Test
    void twoWritableMariaDbServersGetNoWritesUntilOneStepsDown() throws Exception {
        launch(Db.CONNECTOR_J);
        MillpondDataSource pool = started(routed(a.port(), b.port(), c.port()));
        pool.setReadYourWrites(false);
        Connection holder = pool.getConnection();
        insert(holder);
        b.awaitCaughtUp();

        b.promote();
        eventually(() -> pool.health() == Health.DOWN);
        assertThatThrownBy(() -> insert(holder)).hasMessageContaining("is no longer the primary");
        pool.setConnectionTimeout(250);
        assertThatExceptionOfType(SQLTransientConnectionException.class)
                .isThrownBy(() -> insert(pool))
                .withMessageContaining(name(a.port()) + " and " + name(b.port()) + " all take writes");
        pool.setConnectionTimeout(600_000);
        assertThat(readsFrom(pool)).isEqualTo(c.port());
        pool.setFailFast(true);
        assertThatThrownBy(() -> insert(pool)).hasMessageContaining("failing fast");
        pool.setFailFast(false);

        Future<Integer> waiter = threads.submit(() -> writesTo(pool));
        eventually(() -> pool.stats().waiting() == 1);
        a.setReadOnly(true);
        assertThat(waiter.get(60, TimeUnit.SECONDS)).isEqualTo(b.port());
        awaitReadsFrom(pool, a.port());

        // A planned switch back. The first refused write makes the next one wait, although no probe is due.
        ManualClock clock = new ManualClock();
        MillpondDataSource unprobed = routed(a.port(), b.port());
        unprobed.setClock(clock);
        unprobed.setConnectionTimeout(600_000);
        insert(unprobed);
        b.setReadOnly(true);
        assertThatThrownBy(() -> insert(unprobed)).hasMessageContaining("read-only");
        Future<Long> next = threads.submit(() -> insert(unprobed));
        eventually(() -> unprobed.health() == Health.DOWN && unprobed.stats().waiting() == 1);
        a.setReadOnly(false);
        clock.advance(Duration.ofMillis(500));
        assertThat(a.query("SELECT count(*) FROM item WHERE id = " + next.get(60, TimeUnit.SECONDS)))
                .isEqualTo("1");

        // Stopping one of two settles it too.
        awaitPrimary(pool, a.port());
        c.promote();
        eventually(() -> server(pool, c.port()).role() == Role.PRIMARY);
        c.kill();
        assertThat(writesTo(pool)).isEqualTo(a.port());
    }
}
