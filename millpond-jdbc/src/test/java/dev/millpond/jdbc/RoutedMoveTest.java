package dev.millpond.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millpond.testkit.ManualClock;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a routed connection keeps when it changes between reading and writing, or its servers change under it. */
class RoutedMoveTest extends ReplicaTestBase {
    private static final String ADD = "INSERT INTO ticket (note) VALUES (1)";

    private MillpondDataSource withoutTheGuarantee(Db kind) throws SQLException {
        MillpondDataSource pool = withOneReplica(kind);
        pool.setReadYourWrites(false);
        return pool;
    }

    private MillpondDataSource withoutItsReplica(MillpondDataSource pool) throws Exception {
        started(pool).drain(name(servers.first().port()), Duration.ofSeconds(60));
        return pool;
    }

    /** Makes a table with generated keys, and returns the query for the last. */
    private String lastKey(MillpondDataSource pool) throws SQLException {
        pool.setCredentials(
                Credentials.of(servers.primary().username(), servers.primary().password()));
        servers.primary().execute("CREATE TABLE IF NOT EXISTS ticket (id serial PRIMARY KEY, note int)");
        servers.first().awaitCaughtUp();
        return db == Db.POSTGRES ? "SELECT lastval()" : "SELECT LAST_INSERT_ID()";
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "CONNECTOR_J"})
    void aWriterThatReadsBackKeepsItsSession(Db kind) throws SQLException {
        MillpondDataSource pool = withOneReplica(kind);
        String lastKey = lastKey(pool);
        try (Connection connection = started(pool).getConnection()) {
            Sql.execute(connection, ADD);
            String key = Sql.query(connection, lastKey);
            for (boolean readOnly : new boolean[] {true, false}) {
                connection.setReadOnly(readOnly);
                try (Connection stranger = pool.getConnection()) {
                    Sql.execute(stranger, ADD);
                }
                assertThat(Sql.query(connection, lastKey)).isEqualTo(key);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void afterAMoveTheLastKeyIsRefusedUntilThereIsANewOne(Db kind) throws SQLException {
        MillpondDataSource pool = withoutTheGuarantee(kind);
        String lastKey = lastKey(pool);
        try (Connection connection = started(pool).getConnection()) {
            Sql.execute(connection, ADD);
            for (boolean readOnly : new boolean[] {true, false}) {
                connection.setReadOnly(readOnly);
                assertThat(portOf(connection)).isEqualTo((readOnly ? servers.first() : servers.primary()).port());
                assertThatThrownBy(() -> Sql.query(connection, lastKey)).hasMessageContaining("has moved");
            }
            assertThatThrownBy(() -> connection.prepareStatement("INSERT INTO ticket (note) " + lastKey))
                    .hasMessageContaining("has moved");
            Sql.execute(connection, ADD);
            assertThat(Sql.query(connection, lastKey)).isEqualTo(Sql.query(connection, "SELECT max(id) FROM ticket"));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLargeObjectOutlastsItsReadingTransaction(boolean onReplica) throws Exception {
        MillpondDataSource pool = withoutTheGuarantee(Db.POSTGRES);
        String object = servers.primary().query("SELECT lo_from_bytea(0, 'hello')");
        servers.primary().execute("GRANT SELECT ON LARGE OBJECT " + object + " TO " + Replicated.USER);
        servers.first().awaitCaughtUp();
        try (Connection connection = reader(onReplica ? started(pool) : withoutItsReplica(pool))) {
            connection.setAutoCommit(false);
            Blob blob;
            try (Statement query = connection.createStatement();
                    ResultSet row = query.executeQuery("SELECT " + object + "::oid")) {
                row.next();
                blob = row.getBlob(1);
            }
            for (boolean readOnly : new boolean[] {false, true, false}) {
                connection.commit();
                connection.setAutoCommit(true);
                connection.setReadOnly(readOnly);
                connection.setAutoCommit(false);
                assertThat(portOf(connection)).isEqualTo(servers.primary().port());
            }
            try (PreparedStatement copy = connection.prepareStatement("SELECT lo_get(?::oid)")) {
                copy.setBlob(1, blob);
                ResultSet row = copy.executeQuery();
                row.next();
                assertThat(new String(row.getBytes(1), UTF_8)).isEqualTo("hello");
            }
        }
        eventually(() -> pool.stats().inUse() == 0);
    }

    @Test
    void aSetterThatTheDriverRefusesFailsOnce() throws SQLException {
        MillpondDataSource pool = started(withoutTheGuarantee(Db.MARIADB));
        try (Connection connection = pool.getConnection()) {
            assertThatThrownBy(() -> connection.setTypeMap(Map.of("a", String.class)))
                    .isInstanceOf(SQLException.class);
            connection.setReadOnly(true);
            assertThatThrownBy(() -> connection.setTransactionIsolation(99)).isInstanceOf(SQLException.class);
            assertThat(portOf(connection)).isEqualTo(servers.first().port());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theSessionThatWasLastUsedCanBeEvicted(boolean asBroken) throws SQLException {
        MillpondDataSource pool = withoutTheGuarantee(Db.POSTGRES);
        pool.setMaximumPoolSize(1);
        Connection connection = reader(started(pool));
        String session = Sql.query(connection, db.sessionId());
        connection.setReadOnly(false);
        if (asBroken) {
            pool.repair(connection, new SQLException("suspect"));
        } else {
            pool.evictConnection(connection);
        }
        eventually(() -> pool.stats().destroyed() == 1);
        try (Connection next = reader(pool)) {
            assertThat(Sql.query(next, db.sessionId())).isNotEqualTo(session);
        }
    }

    @Test
    void aWriterThatIsReclaimedLetsItsThreadReadFromReplicasAgain() throws SQLException {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        ManualClock clock = new ManualClock();
        pool.setClock(clock);
        pool.setReclaimAfter(60_000);
        insert(started(pool).getConnection());
        eventually(() -> {
            clock.advance(Duration.ofSeconds(10));
            return pool.stats().inUse() == 0;
        });
        await().pollInSameThread().atMost(Duration.ofSeconds(60)).until(() -> {
            clock.advance(Duration.ofMillis(100));
            return readsFrom(pool) == servers.first().port();
        });
    }

    @Test
    void aHolderOnThePrimaryFinishesWhileThePoolCloses() throws Exception {
        MillpondDataSource pool = started(withoutTheGuarantee(Db.POSTGRES));
        Future<?> closing;
        try (Connection connection = pool.getConnection()) {
            long id = insert(connection);
            closing = threads.submit(() -> pool.close(Duration.ofMinutes(10)));
            eventually(() -> server(pool, servers.primary().port()).pool().suspended());
            connection.setReadOnly(true);
            connection.setAutoCommit(false);
            assertThat(sees(connection, id)).isTrue();
            connection.commit();
            connection.setReadOnly(false);
            insert(connection);
            connection.commit();
        }
        closing.get(60, TimeUnit.SECONDS);
    }

    @Test
    void connectionsWorkOnWhenTheReplicasGo() throws SQLException {
        MillpondDataSource pool = started(withoutTheGuarantee(Db.POSTGRES));
        try (Connection unbound = pool.getConnection();
                Connection holder = pool.getConnection();
                Statement open = holder.createStatement()) {
            holder.setReadOnly(true);
            pool.setReplicas(List.of());
            holder.setReadOnly(false);
            insert(open.getConnection());
            assertThat(unbound.createStatement().getConnection()).isSameAs(unbound);
        }
        for (Connection plain : borrow(pool, 4)) {
            assertThat(plain.createStatement().getConnection()).isSameAs(plain);
        }
    }

    @Test
    void aSetterThatBeginsAWritersTransactionFindsTheSessionWritable() throws Exception {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        pool.setMaximumPoolSize(1);
        pool.setSessionReset(SessionReset.NEVER);
        readsFrom(withoutItsReplica(pool));
        try (Connection connection = pool.getConnection()) {
            assertThat(connection.isValid(60)).isTrue();
            connection.setAutoCommit(false);
            connection.setSchema("public");
            assertThat(sees(connection, insert(connection))).isTrue();
        }
    }

    @Test
    void aReadCannotWriteEvenIfTheDriverIgnoresTheFlag() throws Exception {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        pool.setMaximumPoolSize(1);
        pool.addDataSourceProperty("readOnlyMode", "ignore");
        try (Connection connection = reader(withoutItsReplica(pool))) {
            connection.setAutoCommit(false);
            assertThatThrownBy(() -> insert(connection)).hasMessageContaining("read-only");
        }
        insert(pool);
    }

    @Test
    void aPromotionFencesHoldersFromBeforeTheReplicasAndLetsNoReaderWrite() throws Exception {
        db = Db.POSTGRES;
        servers = Replicated.launch(db);
        afterwards(servers);
        MillpondDataSource pool = routed(servers.primary().port());
        pool.setReadYourWrites(false);
        pool.setMaximumPoolSize(2);
        try (Connection early = pool.getConnection()) {
            pool.setReplicas(List.of(url(servers.first().port())));
            try (Connection read = reader(started(pool));
                    Connection idleRead = reader(pool);
                    Statement open = read.createStatement()) {
                assertThat(portOf(idleRead)).isEqualTo(servers.first().port());
                insert(early);

                servers.first().promote();
                assertThatThrownBy(() -> open.execute("INSERT INTO item VALUES (-1)"))
                        .hasMessageContaining("read-only");
                eventually(early::isClosed);

                // It now counts among the primary's reads, which may have one connection of the two.
                open.getConnection().close();
                assertThat(portOf(idleRead)).isEqualTo(servers.first().port());
                Future<Integer> another = threads.submit(() -> readsFrom(pool));
                eventually(() -> pool.stats().waiting() == 1);
                assertThat(writesTo(pool)).isEqualTo(servers.first().port());
                assertThat(another).isNotDone();
            }
        }
    }
}
