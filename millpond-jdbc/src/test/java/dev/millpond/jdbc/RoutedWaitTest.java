package dev.millpond.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.monitor.BorrowTimer;
import dev.millpond.pool.Workload;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.ManualClock;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a routed borrower waits for, and what may happen meanwhile. */
class RoutedWaitTest extends ReplicaTestBase {
    private MillpondDataSource readingFromThePrimary(int size, Workload... workloads) throws Exception {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        pool.setMaximumPoolSize(size);
        pool.setConnectionTimeout(30_000);
        List.of(workloads).forEach(pool::addWorkload);
        started(pool).drain(name(servers.first().port()), Duration.ofSeconds(60));
        return pool;
    }

    /** Each has a thread of its own, so that none counts as nested. */
    private CompletableFuture<Connection> beginRead(DataSource pool) {
        CompletableFuture<Connection> bound = new CompletableFuture<>();
        new Thread(() -> {
                    try {
                        Connection connection = reader(pool);
                        portOf(connection);
                        bound.complete(connection);
                    } catch (SQLException failure) {
                        bound.completeExceptionally(failure);
                    }
                })
                .start();
        return bound;
    }

    private static void duringTheNextBorrow(MillpondDataSource pool, Runnable step) {
        AtomicBoolean isFirst = new AtomicBoolean(true);
        pool.addTimer(new BorrowTimer() {
            @Override
            public void acquired(long waited) {
                if (isFirst.getAndSet(false)) {
                    step.run();
                }
            }

            @Override
            public void returned(long held) {}
        });
    }

    @Test
    void aReloadDuringTheBorrowLosesNoSetter() throws SQLException {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        duringTheNextBorrow(pool, () -> pool.reconfigure(pool.getSettings().with(JdbcSettings.AUTO_COMMIT, false)));
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            long id = insert(connection);
            connection.rollback();
            assertThat(sees(connection, id)).isFalse();
        }
    }

    @Test
    void aTimerIsNeverInterrupted() throws SQLException {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        Connection connection = pool.getConnection();
        AtomicReference<Boolean> wasInterrupted = new AtomicReference<>();
        duringTheNextBorrow(pool, () -> {
            CompletableFuture.runAsync(() -> pool.evictConnection(connection), threads)
                    .join();
            wasInterrupted.set(Thread.currentThread().isInterrupted());
        });
        assertThatThrownBy(connection::createStatement).hasMessage("Connection is closed");
        assertThat(wasInterrupted).hasValue(false);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInterruptThatFollowsACloseStays(boolean readOnly) throws Exception {
        MillpondDataSource pool = readingFromThePrimary(1);
        try (Connection holder = reader(pool)) {
            portOf(holder);
            for (int i = 0; i < 20; i++) {
                Connection waiter = pool.getConnection();
                waiter.setReadOnly(readOnly);
                AtomicReference<Thread> thread = new AtomicReference<>();
                CompletableFuture<Boolean> sent = new CompletableFuture<>();
                Future<Boolean> leftInterrupted = threads.submit(() -> {
                    thread.set(Thread.currentThread());
                    assertThatThrownBy(waiter::createStatement).isInstanceOf(SQLException.class);
                    return sent.join() && Thread.interrupted();
                });
                eventually(() -> pool.stats().waiting() == 1);
                waiter.close();
                thread.get().interrupt();
                sent.complete(true);
                assertThat(leftInterrupted.get(60, TimeUnit.SECONDS)).isTrue();
            }
        }
        assertThat(pool.stats().timeouts()).isZero();
    }

    @Test
    void readsThatWaitForTheirWorkloadsMaximumHoldUpNoOthers() throws Exception {
        MillpondDataSource pool =
                readingFromThePrimary(4, Workload.named("reports").withMax(1));
        Connection first = beginRead(pool.workload("reports")).get();
        List<CompletableFuture<Connection>> queue = new ArrayList<>();
        for (int i = 1; i <= 3; i++) {
            queue.add(beginRead(pool.workload("reports")));
            eventually(() -> pool.stats().waiting() == queue.size());
        }
        assertThat(readsFrom(pool)).isEqualTo(servers.primary().port());
        assertThat(queue).noneMatch(Future::isDone);

        first.close();
        for (Future<Connection> inOrder : queue) {
            inOrder.get().close();
        }
    }

    @Test
    void aReserveHoldsForReadsAndTheRestIsHalved() throws Exception {
        MillpondDataSource pool = readingFromThePrimary(4, Workload.named("web").withReserve(2));
        Connection other = beginRead(pool).get();
        Future<Connection> oneTooMany = beginRead(pool);
        eventually(() -> oneTooMany.isDone() || pool.stats().waiting() == 1);
        assertThat(oneTooMany).isNotDone();
        try (Connection one = beginRead(pool.workload("web")).get();
                Connection two = beginRead(pool.workload("web")).get()) {
            assertThat(List.of(portOf(one), portOf(two), writesTo(pool)))
                    .containsOnly(servers.primary().port());
        }
        other.close();
        oneTooMany.get().close();
    }

    @Test
    void readsHaveHalfOfWhatAFullServerLeavesThePool() throws Exception {
        MillpondDataSource pool = readingFromThePrimary(2);
        try (Connection one = pool.getConnection()) {
            assertThat(portOf(one)).isEqualTo(writesTo(pool)); // So the pool has two.
        }
        String limit = "ALTER ROLE " + Replicated.USER + " CONNECTION LIMIT ";
        afterwards(() -> {
            servers.primary().execute(limit + "-1");
            servers.first().awaitCaughtUp();
            servers.second().awaitCaughtUp();
        });
        servers.primary().execute(limit + "1");
        try (Connection first = reader(pool)) {
            portOf(first);
            pool.setMaximumPoolSize(8);
            pool.setMinimumIdle(8);
            pool.setConnectionTimeout(250);
            eventually(() -> pool.stats().lastFailure().isPresent());
            eventually(() -> threads.submit(() -> {
                        try {
                            readsFrom(pool);
                            return false;
                        } catch (SQLException timeout) {
                            return timeout.getMessage().contains("reads hold the 1 connections");
                        }
                    })
                    .get());
        }
    }

    @Test
    void aReadThatEndsGivesThePrimarysConnectionBack() throws Exception {
        MillpondDataSource pool = readingFromThePrimary(1);
        try (Connection view = reader(pool)) {
            portOf(view);
            view.setReadOnly(false);
            assertThat(writesTo(pool)).isEqualTo(servers.primary().port());
        }
    }

    @Test
    void aThreadMayNestReadsOnThePrimary() throws Exception {
        MillpondDataSource pool = readingFromThePrimary(3);
        try (Connection outer = reader(pool)) {
            assertThat(portOf(outer)).isEqualTo(readsFrom(pool));
        }
    }

    @Test
    void theFirstBorrowWaitsForAsLongAsInitializationMay() throws Exception {
        use(Db.POSTGRES);
        FaultProxy primary = proxyTo(servers.primary());
        FaultProxy replica = proxyTo(servers.first());
        List.of(primary, replica).forEach(FaultProxy::close);
        ManualClock clock = new ManualClock();
        MillpondDataSource pool = routed(primary.port(), replica.port());
        pool.setClock(clock);
        pool.setConnectionTimeout(1000);
        pool.setInitializationFailTimeout(5000);
        Future<Integer> write = threads.submit(() -> writesTo(pool));
        eventually(() -> pool.stats().waiting() == 1
                && pool.servers().stream().allMatch(server -> server.state() == ServerStats.State.DOWN));
        long start = clock.nanoTime();
        eventually(() -> {
            clock.advance(Duration.ofMillis(100));
            return write.isDone();
        });
        assertThat(Duration.ofNanos(clock.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofSeconds(5));
        assertThatThrownBy(write::get).hasMessageContaining("refused");
    }
}
