package dev.millpond.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.config.Settings;
import dev.millpond.jdbc.ServerStats.Role;
import dev.millpond.jdbc.ServerStats.State;
import dev.millpond.jdbc.internal.kind.JdbcKind;
import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.testkit.DatabaseEngine;
import dev.millpond.testkit.FaultProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What an operator does with a data source that has replicas. */
@Tag("one-jdk")
class ReplicaOperationsTest extends ReplicaTestBase {
    private static final Duration LONG = Duration.ofSeconds(60);

    private final List<String> events = new CopyOnWriteArrayList<>();
    private final AtomicInteger timed = new AtomicInteger();
    private final AtomicBoolean done = new AtomicBoolean();
    private final List<Future<?>> load = new ArrayList<>();

    private void watch(MillpondDataSource pool) {
        pool.setPoolName("shop");
        pool.addListener(new PoolListener() {
            @Override
            public void onCreate(String name, Duration took) {
                events.add(name + " created");
            }

            @Override
            public void onHealthChange(String name, Health from, Health to) {
                events.add(name + " " + to);
            }

            @Override
            public void onClose(String name) {
                events.add(name + " closed");
            }
        });
        pool.addTimer(new BorrowTimer() {
            @Override
            public void acquired(long waitNanos) {
                timed.incrementAndGet();
            }

            @Override
            public void returned(long heldNanos) {}
        });
    }

    /** More readers and writers than connections, so that some always wait. */
    private void startLoad(MillpondDataSource pool) {
        pool.setMaximumPoolSize(2);
        for (int i = 0; i < 6; i++) {
            boolean reads = i > 0;
            load.add(threads.submit(() -> {
                while (!done.get()) {
                    int unused = reads ? readsFrom(pool) : writesTo(pool);
                }
                return null;
            }));
        }
    }

    private void assertNoRequestFailed() throws Exception {
        done.set(true);
        for (Future<?> worker : load) {
            worker.get(60, TimeUnit.SECONDS);
        }
    }

    private void awaitMoreReads(MillpondDataSource pool, int port) {
        long before = server(pool, port).reads();
        eventually(() -> server(pool, port).reads() > before + 20);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void drainingAReplicaFailsNoRequestAndEndsAllItsSessions(Db kind) throws Exception {
        MillpondDataSource pool = serving(kind);
        DatabaseEngine drained = servers.first();
        Connection holder = reader(pool);
        while (portOf(holder) != drained.port()) {
            holder.close();
            holder = reader(pool);
        }
        holder.setAutoCommit(false);
        sees(holder, 1);
        startLoad(pool);
        awaitMoreReads(pool, drained.port());

        assertThat(pool.drain(name(drained.port()), Duration.ofMillis(50))).isFalse();
        assertThat(portOf(holder)).isEqualTo(drained.port());
        holder.commit();
        assertThat(portOf(holder)).isEqualTo(servers.second().port());
        holder.close();
        assertThat(pool.drain(name(drained.port()), LONG)).isTrue();
        eventually(() -> sessionsOn(drained) == 0);
        assertThat(server(pool, drained.port()).state()).isEqualTo(State.DRAINED);
        pool.suspend();
        pool.resume();
        awaitMoreReads(pool, servers.second().port());
        assertThat(sessionsOn(drained)).isZero();

        pool.resume(name(drained.port()));
        awaitMoreReads(pool, drained.port());
        assertNoRequestFailed();
    }

    @Test
    void writesWaitWhileThePrimaryIsDrainedAndItsLastWriterCanRead() throws Exception {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        String primary = name(servers.primary().port());
        long id = insert(pool);
        assertThat(pool.drain(primary, LONG)).isTrue();
        eventually(() -> sessionsOn(servers.primary()) == 0);
        assertThat(readsBack(pool, id)).isTrue();

        Future<Integer> write = threads.submit(() -> writesTo(pool));
        eventually(() -> pool.stats().waiting() == 1);
        pool.resume(primary);
        assertThat(write.get(60, TimeUnit.SECONDS)).isEqualTo(servers.primary().port());
    }

    @Test
    void anUnknownServerIsRefusedWithTheKnownNames() throws SQLException {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pool.drain("jdbc:postgresql://db9/shop?password=hidden", LONG))
                .withMessageContaining(name(servers.first().port()))
                .withMessageNotContaining("hidden");
    }

    @Test
    void theListChangesUnderLoadFromNoneToSomeAndBack() throws Exception {
        use(Db.POSTGRES);
        DatabaseEngine first = servers.first();
        DatabaseEngine second = servers.second();
        MillpondDataSource pool = routed(servers.primary().port());
        watch(pool);
        Connection fromBefore = pool.getConnection();
        assertThat(pool.servers()).isEmpty();
        startLoad(pool);

        pool.setReplicas(List.of(url(first.port())));
        awaitMoreReads(pool, first.port());
        Connection unbound = pool.getConnection();
        Connection onRemoved = reader(pool);
        onRemoved.setAutoCommit(false);
        sees(onRemoved, 1);

        pool.reconfigure(pool.getSettings().with(JdbcSettings.REPLICAS, List.of(url(second.port()))));
        awaitMoreReads(pool, second.port());
        eventually(() -> sessionsOn(first) == 1);
        assertThat(portOf(onRemoved)).isEqualTo(first.port());
        onRemoved.close();
        eventually(() -> sessionsOn(first) == 0);
        insert(fromBefore);
        assertThat(pool.repair(fromBefore, new SQLException("broken"))).isTrue();

        pool.setReplicas(List.of());
        assertThat(readsFrom(pool)).isEqualTo(servers.primary().port());
        assertThat(pool.servers()).isEmpty();
        insert(unbound);
        unbound.close();
        eventually(() -> sessionsOn(second) == 0 && sessionsOn(servers.primary()) <= 2);

        pool.setReplicas(List.of(url(first.port())));
        awaitMoreReads(pool, first.port());
        assertNoRequestFailed();
        eventually(() -> pool.stats().borrows() >= timed.get() && pool.stats().inUse() == 0);
        assertThat(pool.stats().borrows()).isEqualTo(timed.get());
        assertThat(events).doesNotContain("shop closed", "shop DOWN");

        pool.close();
        assertThat(events).endsWith("shop closed").containsOnlyOnce("shop closed");
        eventually(() -> sessionsOn(first) + sessionsOn(servers.primary()) == 0);
    }

    @Test
    void itStandsForAllItsPools() throws Exception {
        use(Db.POSTGRES);
        FaultProxy proxy = proxyTo(servers.first());
        MillpondDataSource pool = routed(servers.primary().port(), proxy.port());
        watch(pool);
        pool.resize(1, 1);
        started(pool);
        assertThat(pool.servers()).extracting(ServerStats::role).containsExactly(Role.PRIMARY, Role.REPLICA);
        eventually(() -> events.stream().filter("shop created"::equals).count() == 2);
        try (Connection read = reader(pool);
                Connection write = pool.getConnection()) {
            Sql.execute(read, "SET app.note = 'x'");
            Sql.execute(write, "SET app.note = 'x'");
            eventually(() -> pool.stats().inUse() == 2);
            assertThat(pool.stats().maxSize()).isEqualTo(2);
            assertThat(pool.health()).isEqualTo(Health.SATURATED);
        }
        assertThat(timed).hasValue(2);
        assertThat(pool.resets()).containsEntry("statement", 2L);

        proxy.refuse();
        proxy.cut();
        eventually(() -> events.contains("shop DEGRADED"));
    }

    @Test
    void repairAndEvictionReachTheRightPool() throws SQLException {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        Connection read = reader(pool);
        portOf(read);
        assertThat(withOneReplica(Db.POSTGRES).repair(read, new SQLException("broken")))
                .isFalse();
        assertThat(pool.repair(read, new SQLException("broken"))).isTrue();
        assertThat(read.isClosed()).isTrue();
        eventually(() -> server(pool, servers.first().port()).pool().broken() == 1);

        Connection write = pool.getConnection();
        portOf(write);
        pool.evictConnection(write);
        eventually(() -> server(pool, servers.primary().port()).pool().destroyed() == 1);

        Connection closedBefore = pool.getConnection();
        portOf(closedBefore);
        closedBefore.close();
        pool.evictConnection(closedBefore);
        eventually(() -> server(pool, servers.primary().port()).pool().destroyed() == 2);
        assertThat(pool.repair(pool.getConnection(), new SQLException("never bound")))
                .isTrue();
    }

    @Test
    void aDrainOfAllLeavesNoSessionAndBorrowersWaitForTheResume() throws Exception {
        MillpondDataSource pool = started(withOneReplica(Db.MARIADB));
        assertThat(pool.drain(LONG)).isTrue();
        eventually(() -> sessionsOn(servers.primary()) + sessionsOn(servers.first()) == 0);
        assertThat(pool.isRunning()).isFalse();
        Future<Integer> write = threads.submit(() -> writesTo(pool));
        eventually(() -> pool.stats().waiting() == 1);

        pool.resume();
        assertThat(write.get(60, TimeUnit.SECONDS)).isEqualTo(servers.primary().port());
        awaitReadsFrom(pool, servers.first().port());
    }

    @Test
    void closingFailsWaitersAtOnceLetsHoldersFinishAndLeavesNoThread() throws Exception {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        pool.setPoolName("closing");
        pool.setMaximumPoolSize(1);
        Connection read = reader(started(pool));
        Connection write = pool.getConnection();
        Connection unbound = pool.getConnection();
        portOf(read);
        portOf(write);
        Future<Integer> waiter = threads.submit(() -> readsFrom(pool));
        eventually(() -> pool.stats().waiting() == 1);

        Future<?> closing = threads.submit(() -> pool.close(LONG));
        assertThatThrownBy(() -> waiter.get(60, TimeUnit.SECONDS)).hasMessageContaining("has been closed");
        assertThatThrownBy(unbound::createStatement).hasMessageContaining("has been closed");
        assertThatThrownBy(pool::getConnection).hasMessageContaining("has been closed");
        insert(write);
        write.close();
        read.close();
        closing.get(60, TimeUnit.SECONDS);
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("millpond-closing"));
        eventually(() -> sessionsOn(servers.primary()) + sessionsOn(servers.first()) == 0);
    }

    @Test
    void aCheckShowsTheTopologyAndFailsForAServerThatIsOut() throws Exception {
        Settings settings = withOneReplica(Db.POSTGRES).getSettings();
        ClassLoader loader = getClass().getClassLoader();
        JdbcKind kind = new JdbcKind();
        kind.check(settings, loader);
        kind.probe(settings, loader);
        assertThat(kind.topology(settings))
                .extracting(server -> server.name() + " " + server.role() + " " + server.state())
                .containsExactly(
                        name(servers.primary().port()) + " PRIMARY SERVING",
                        name(servers.first().port()) + " REPLICA SERVING");

        FaultProxy proxy = proxyTo(servers.first());
        proxy.refuse();
        assertThatThrownBy(() -> kind.probe(settings.with(JdbcSettings.REPLICAS, List.of(url(proxy.port()))), loader))
                .hasMessageContaining(name(proxy.port()) + ": it cannot be asked");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "jdbc:h2:mem:one | jdbc:h2:mem:two | url: replicas need PostgreSQL or MariaDB",
                "jdbc:postgresql://a/shop | jdbc:postgresql://b,c/shop?password=hidden | entry 1 does not",
                "jdbc:postgresql://a:1,b:2/shop | jdbc:postgresql://c/shop | url: with replicas each URL must name one",
                "jdbc:mariadb://a/shop | jdbc:mariadb:loadbalance://b/shop | must name one server",
                "jdbc:mysql://a/shop | jdbc:mysql+srv://b/shop | must name one server",
                "jdbc:mysql://a/shop | jdbc:mysql://me:hidden@A:3306/shop | a:3306 is listed twice",
                "jdbc:mysql://a/shop | jdbc:mysql://me:12/hidden@b/shop | must name one server",
                "jdbc:postgresql://a/shop | jdbc:mariadb://b/shop | b:3306 is another kind of database"
            })
    void aListThatCannotBeRoutedIsRefusedBeforeAnyConnection(String url, String replica, String message) {
        Settings settings =
                Settings.defaults().with(JdbcSettings.URL, url).with(JdbcSettings.REPLICAS, List.of(replica));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new JdbcKind().check(settings, getClass().getClassLoader()))
                .withMessageContaining(message)
                .withMessageNotContaining("hidden");
    }

    @Test
    void aRefusedChangeLeavesAllAsItWas() throws SQLException {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        List<String> before = pool.getReplicas();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pool.setReplicas(List.of(url(servers.second().port()), "jdbc:h2:mem:")));
        assertThat(pool.getReplicas()).isEqualTo(before);
        assertThat(pool.servers()).hasSize(2);

        MillpondDataSource plain = pool(Db.H2);
        plain.start();
        assertThatIllegalArgumentException().isThrownBy(() -> plain.setReplicas(before));
        assertThat(Sql.query(plain, "SELECT 1")).isEqualTo("1");
    }
}
