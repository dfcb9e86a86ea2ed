package dev.millpond.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@SuppressWarnings("try") // A scope is not used inside its block.
@Tag("one-jdk")
class ReadYourWritesTest extends ReplicaTestBase {
    /** Runs it on a thread that has done nothing before. */
    private static <T> T elsewhere(Callable<T> work) throws Exception {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task.get(60, TimeUnit.SECONDS);
    }

    /** Waits until the probes have sampled the primary after this call, and have seen the replica since. */
    private void awaitProbes(MillpondDataSource pool) {
        pool.consistencyToken();
        Duration before = server(pool, servers.first().port()).lag().orElseThrow();
        eventually(
                () -> server(pool, servers.first().port()).lag().orElseThrow().compareTo(before) > 0);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "CONNECTOR_J"})
    void writersThatReadBackMissOnlyWithTheGuaranteeOff(Db kind) throws Exception {
        MillpondDataSource pool = serving(kind);
        pool.setMaximumPoolSize(8);
        AtomicBoolean done = new AtomicBoolean();
        Future<?> stutter = threads.submit(() -> {
            while (!done.get()) {
                servers.first().pauseReplay();
                servers.first().resumeReplay();
            }
            return null;
        });
        try {
            assertThat(missesOfFourWriters(pool)).isZero();
            pool.setReadYourWrites(false);
            eventually(() -> missesOfFourWriters(pool) > 0);
        } finally {
            done.set(true);
            stutter.get();
        }
    }

    /** Each reads its last row until a replica has served it, which is the read most likely to come too early. */
    private int missesOfFourWriters(MillpondDataSource pool) throws Exception {
        List<Future<Integer>> writers = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            writers.add(threads.submit(() -> {
                int misses = 0;
                for (int row = 1; row <= 60; row++) {
                    long id = insert(pool);
                    boolean again = true;
                    while (again) {
                        try (Connection connection = reader(pool)) {
                            connection.setAutoCommit(false);
                            misses += sees(connection, id) ? 0 : 1;
                            again = row % 20 == 0
                                    && portOf(connection) == servers.primary().port();
                        }
                    }
                }
                return misses;
            }));
        }
        int misses = 0;
        for (Future<Integer> writer : writers) {
            misses += writer.get(60, TimeUnit.SECONDS);
        }
        return misses;
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void onlyTheWriterStaysOnThePrimaryAndOnlyUntilTheReplicaHasItsWrite(Db kind) throws Exception {
        MillpondDataSource pool = started(withOneReplica(kind));
        pause(servers.first());
        long id = insert(pool);
        assertThat(readsBack(pool, id)).isTrue();
        awaitProbes(pool);
        assertThat(readsBack(pool, id)).isTrue();
        assertThat(elsewhere(() -> readsFrom(pool))).isEqualTo(servers.first().port());

        servers.first().resumeReplay();
        awaitReadsFrom(pool, servers.first().port());
        assertThat(readsBack(pool, id)).isTrue();
    }

    @Test
    void anOpenConnectionMayWriteAtAnyTime() throws Exception {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        try (Connection writer = pool.getConnection();
                PreparedStatement insert = writer.prepareStatement("INSERT INTO item VALUES (-1)")) {
            writer.setAutoCommit(false);
            writer.commit();
            writer.setAutoCommit(true);
            pause(servers.first());
            ConsistencyToken sampled = pool.consistencyToken();
            eventually(() -> readsFrom(pool, sampled) == servers.first().port());
            insert.execute();
            assertThat(readsBack(pool, -1)).isTrue();
        }
    }

    @Test
    void aConnectionThatHasCommittedNoLongerCountsAsWriting() throws SQLException {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        try (Connection writer = pool.getConnection()) {
            writer.setAutoCommit(false);
            insert(writer);
            writer.commit();
            awaitReadsFrom(pool, servers.first().port());
        }
        assertThat(readsFrom(pool)).isEqualTo(servers.first().port());
    }

    @Test
    void aReaderThatIsAlreadyOnAReplicaMovesForItsThreadsWrite() throws SQLException {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        pause(servers.first());
        try (Connection reader = reader(pool)) {
            assertThat(portOf(reader)).isEqualTo(servers.first().port());
            assertThat(sees(reader, insert(pool))).isTrue();
        }
    }

    @Test
    void aCommitByAnotherThreadCountsForBoth() throws Exception {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        pause(servers.first());
        try (Connection writer = pool.getConnection()) {
            writer.setAutoCommit(false);
            long id = insert(writer);
            assertThat(elsewhere(() -> {
                        writer.commit();
                        return readsBack(pool, id);
                    }))
                    .isTrue();
            assertThat(readsBack(pool, id)).isTrue();
            assertThat(elsewhere(() -> readsBack(pool, id))).isFalse();
        }
    }

    private int readsFrom(MillpondDataSource pool, ConsistencyToken token) throws SQLException {
        try (ConsistencyToken.Scope scope = pool.readAfter(token)) {
            return readsFrom(pool);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void aTokenCarriesAWriteToAnotherDataSource(Db kind) throws SQLException {
        MillpondDataSource writer = started(withOneReplica(kind));
        MillpondDataSource other = started(withOneReplica(kind));
        pause(servers.first());
        long id = insert(writer);
        ConsistencyToken token =
                ConsistencyToken.parse(writer.consistencyToken().toString());

        Connection borrowedInside;
        try (ConsistencyToken.Scope scope = other.readAfter(token)) {
            assertThat(readsBack(other, id)).isTrue();
            borrowedInside = reader(other);
        }
        assertThat(sees(borrowedInside, id)).isTrue();
        assertThat(readsBack(other, id)).isFalse();

        servers.first().resumeReplay();
        eventually(() -> readsFrom(other, token) == servers.first().port());
    }

    @Test
    void scopesNestAndBelongToTheirThread() throws Exception {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        pause(servers.first());
        ConsistencyToken met = pool.consistencyToken();
        eventually(() -> readsFrom(pool, met) == servers.first().port());
        insert(servers.primary());
        try (ConsistencyToken.Scope outer = pool.readAfter(pool.consistencyToken())) {
            assertThat(readsFrom(pool, met)).isEqualTo(servers.primary().port());
            assertThat(readsFrom(pool)).isEqualTo(servers.primary().port());
            elsewhere(() -> assertThatIllegalStateException().isThrownBy(outer::close));
        }
        assertThat(readsFrom(pool)).isEqualTo(servers.first().port());
    }

    @Test
    void takingATokenNeedsNoConnectionOfThePools() throws SQLException {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        pool.setMaximumPoolSize(1);
        try (Connection last = started(pool).getConnection()) {
            insert(last);
            eventually(() ->
                    readsFrom(pool, pool.consistencyToken()) == servers.first().port());
        }
    }

    @Test
    void aTokenOfAnotherClusterReadsFromThePrimary() throws SQLException {
        ConsistencyToken foreign = started(withOneReplica(Db.MARIADB)).consistencyToken();
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        String own = pool.consistencyToken().toString();
        ConsistencyToken sameNumbers = ConsistencyToken.parse("1.00000000" + own.substring(own.lastIndexOf('.')));
        eventually(() ->
                readsFrom(pool, ConsistencyToken.parse(own)) == servers.first().port());

        assertThat(readsFrom(pool, foreign)).isEqualTo(servers.primary().port());
        assertThat(readsFrom(pool, sameNumbers)).isEqualTo(servers.primary().port());
    }

    @Test
    void aTokenAtTheEdgeOfASegmentIsReached() throws SQLException {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        insert(servers.primary());
        servers.primary().execute("SELECT pg_switch_wal()");
        ConsistencyToken token = pool.consistencyToken();
        assertThat(token.toString()).as("no header is counted").doesNotEndWith("000028");
        eventually(() -> readsFrom(pool, token) == servers.first().port());
    }

    /** The servers' WAL writer sleeps for 10 s, so the commit stays unflushed. */
    @Test
    void anAsynchronousCommitIsCoveredToo() throws Exception {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        servers.first().awaitCaughtUp();
        ConsistencyToken before = pool.consistencyToken();
        eventually(() -> readsFrom(pool, before) == servers.first().port());
        long id;
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            Sql.execute(connection, "SET LOCAL synchronous_commit = off");
            id = insert(connection);
            connection.commit();
        }
        ConsistencyToken token = pool.consistencyToken();
        assertThat(readsBack(pool, id)).isTrue();
        assertThat(elsewhere(() -> {
                    try (ConsistencyToken.Scope scope = pool.readAfter(token)) {
                        return readsBack(pool, id);
                    }
                }))
                .isTrue();
    }
}
