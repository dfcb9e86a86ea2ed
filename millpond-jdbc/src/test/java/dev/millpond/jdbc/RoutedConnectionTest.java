package dev.millpond.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.pool.Workload;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.ManualClock;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;

/** When a connection binds, where to, and when it moves. */
class RoutedConnectionTest extends ReplicaTestBase {
    private MillpondDataSource withoutTheGuarantee(Db kind) throws SQLException {
        MillpondDataSource pool = withOneReplica(kind);
        pool.setReadYourWrites(false);
        return started(pool);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "CONNECTOR_J"})
    void readsGoToTheLessLoadedReplicaAndAllElseToThePrimary(Db kind) throws SQLException {
        MillpondDataSource pool = serving(kind);
        List<Integer> ports = new ArrayList<>();
        for (Connection held : borrow(pool, 6)) {
            held.setReadOnly(true);
            ports.add(portOf(held));
        }
        for (int i = 0; i < 6; i += 2) {
            assertThat(ports.subList(i, i + 2))
                    .containsExactlyInAnyOrder(
                            servers.first().port(), servers.second().port());
        }
        assertThat(writesTo(pool))
                .as("a query is no reason")
                .isEqualTo(servers.primary().port());
        assertThat(pool.servers()).extracting(ServerStats::reads).containsExactly(0L, 3L, 3L);
        assertThat(pool.servers()).extracting(ServerStats::writes).containsExactly(1L, 0L, 0L);
    }

    @Test
    void settersAndAnEmptyTransactionBorrowNothing() throws SQLException {
        MillpondDataSource pool = withoutTheGuarantee(Db.POSTGRES);
        try (Connection connection = pool.getConnection()) {
            connection.setReadOnly(true);
            connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            connection.setSchema("public");
            connection.setClientInfo("ApplicationName", "idle");
            connection.setAutoCommit(false);
            assertThat(connection.isReadOnly()).isTrue();
            assertThat(connection.getAutoCommit()).isFalse();
            assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_REPEATABLE_READ);
            assertThat((Object) connection.getWarnings()).isNull();
            connection.clearWarnings();
            connection.commit();
            connection.rollback();
            assertThat(connection.isClosed()).isFalse();
        }
        assertThat(pool.servers()).allMatch(server -> server.reads() + server.writes() == 0);
        assertThat(pool.stats().borrows()).isZero();
    }

    @Test
    void everySetterArrivesAtEachServer() throws SQLException {
        MillpondDataSource pool = withoutTheGuarantee(Db.POSTGRES);
        String settings = "SELECT concat_ws(' ', current_setting('port'), current_setting('transaction_isolation'),"
                + " current_schema, current_setting('application_name'), current_setting('transaction_read_only'))";
        try (Connection connection = reader(pool)) {
            connection.setAutoCommit(false);
            connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            connection.setSchema("information_schema");
            connection.setClientInfo("ApplicationName", "till");
            connection.setNetworkTimeout(Runnable::run, 54_321);
            assertThat(Sql.query(connection, settings))
                    .isEqualTo(servers.first().port() + " repeatable read information_schema till on");
            connection.rollback();

            connection.setReadOnly(false);
            assertThat(Sql.query(connection, settings))
                    .isEqualTo(servers.primary().port() + " repeatable read information_schema till off");
            assertThat(connection.getNetworkTimeout()).isEqualTo(54_321);
            assertThat(connection.getAutoCommit()).isFalse();
        }
    }

    @Test
    void aSetterThatFailsGivesTheConnectionBackAndIsForgotten() throws SQLException {
        MillpondDataSource pool = withoutTheGuarantee(Db.MARIADB);
        try (Connection connection = pool.getConnection()) {
            connection.setCatalog("nowhere");
            assertThat(connection.isValid(60)).as("which tells nobody why").isFalse();
            assertThatThrownBy(connection::createStatement).hasMessageContaining("nowhere");
            eventually(() -> pool.stats().inUse() == 0);
            assertThat(portOf(connection)).isEqualTo(servers.primary().port());
        }
    }

    @Test
    void closingFromAnotherThreadEndsTheWaitAndLeaksNothing() throws Exception {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        pool.setMaximumPoolSize(1);
        pool.setConnectionTimeout(600_000);
        try (Connection holder = started(pool).getConnection()) {
            portOf(holder);
            Connection waiter = pool.getConnection();
            Future<Boolean> leftInterrupted = threads.submit(() -> {
                assertThatThrownBy(waiter::createStatement).hasMessage("Connection is closed");
                return Thread.currentThread().isInterrupted();
            });
            eventually(() -> pool.stats().waiting() == 1);
            waiter.close();
            assertThat(leftInterrupted.get(60, TimeUnit.SECONDS)).isFalse();
        }
        assertThat(writesTo(pool)).isEqualTo(servers.primary().port());
        eventually(() -> pool.stats().inUse() + pool.stats().waiting() == 0);
        assertThat(pool.stats().timeouts()).isZero();
    }

    @Test
    void aCloseThatRacesWithTheFirstStatementLeaksNothing() throws Exception {
        MillpondDataSource pool = withoutTheGuarantee(Db.POSTGRES);
        for (int i = 0; i < 2000; i++) {
            Connection connection = pool.getConnection();
            connection.setReadOnly(i % 2 == 0);
            Future<Boolean> leftInterrupted = threads.submit(() -> {
                try {
                    connection.getMetaData();
                } catch (SQLException closed) {
                    assertThat(closed.getMessage()).isEqualTo("Connection is closed");
                }
                return Thread.currentThread().isInterrupted();
            });
            for (int spins = i % 200 * 10; spins > 0; spins--) {
                Thread.onSpinWait();
            }
            connection.close();
            assertThat(leftInterrupted.get(60, TimeUnit.SECONDS)).isFalse();
        }
        eventually(() -> pool.stats().inUse() == 0);
    }

    @Test
    void anInterruptOfTheUsersEndsTheWaitAndStays() throws Exception {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        pool.setMaximumPoolSize(1);
        try (Connection holder = started(pool).getConnection()) {
            portOf(holder);
            AtomicReference<Thread> waiter = new AtomicReference<>();
            Future<Boolean> leftInterrupted = threads.submit(() -> {
                waiter.set(Thread.currentThread());
                assertThatThrownBy(() -> writesTo(pool)).hasMessageContaining("Interrupted");
                return Thread.currentThread().isInterrupted();
            });
            eventually(() -> pool.stats().waiting() == 1);
            waiter.get().interrupt();
            assertThat(leftInterrupted.get(60, TimeUnit.SECONDS)).isTrue();
        }
    }

    @Test
    void theTenantIsTheOneAtGetConnectionOnEveryServer() throws SQLException {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        AtomicReference<String> tenant = new AtomicReference<>("acme");
        pool.setSessionStateProvider(() -> SessionState.none().withSetting("app.tenant", tenant.get()));
        String query = "SELECT current_setting('app.tenant') || ' ' || current_setting('port')";
        try (Connection connection = reader(started(pool))) {
            tenant.set("globex");
            assertThat(Sql.query(connection, query))
                    .isEqualTo("acme " + servers.first().port());
            connection.setReadOnly(false);
            assertThat(Sql.query(connection, query))
                    .isEqualTo("acme " + servers.primary().port());
        }
    }

    @Test
    void aWorkloadHasItsLimitOnEachServer() throws SQLException {
        MillpondDataSource pool = withOneReplica(Db.POSTGRES);
        pool.addWorkload(Workload.named("batch").withMax(1).withTimeout(Duration.ofMillis(700)));
        try (Connection read = reader(started(pool).workload("batch"));
                Connection write = pool.workload("batch").getConnection()) {
            portOf(read);
            assertThatThrownBy(() -> readsFrom(pool.workload("batch")))
                    .as("a full share is no fault of the replica's")
                    .hasMessageContaining(name(servers.first().port()))
                    .hasMessageContaining("workload batch within 700 ms");
            portOf(write);
            eventually(() -> pool.stats().workloads().get(1).inUse() == 2);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "CONNECTOR_J"})
    void oneConnectionReadsAndWritesInTurn(Db kind) throws SQLException {
        MillpondDataSource pool = withoutTheGuarantee(kind);
        try (Connection connection = pool.getConnection()) {
            for (boolean readOnly : new boolean[] {true, false, true, false}) {
                connection.setReadOnly(readOnly);
                connection.setAutoCommit(false);
                assertThat(portOf(connection)).isEqualTo((readOnly ? servers.first() : servers.primary()).port());
                if (!readOnly) {
                    insert(connection);
                }
                connection.commit();
                connection.setAutoCommit(true);
                connection.setReadOnly(false);
                assertThat(portOf(connection)).isEqualTo(servers.primary().port());
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "CONNECTOR_J"})
    void itCannotLeaveAReplicaWithAnythingOpen(Db kind) throws SQLException {
        MillpondDataSource pool = withoutTheGuarantee(kind);
        try (Connection connection = reader(pool)) {
            try (Statement open = connection.createStatement()) {
                assertThatThrownBy(() -> connection.setReadOnly(false)).hasMessageContaining("a statement or a result");
                assertThat(open.isClosed()).isFalse();
            }
            connection.setReadOnly(true);
            connection.setAutoCommit(false);
            sees(connection, 1);
            assertThatThrownBy(() -> connection.setReadOnly(false))
                    .hasMessageContaining(name(servers.first().port()))
                    .hasMessageContaining("a transaction is open");
            assertThat(portOf(connection)).isEqualTo(servers.first().port());
            connection.commit();
            connection.setAutoCommit(true);

            assertThatThrownBy(() -> Sql.query(connection, "SELECT nothing FROM item"));
            connection.setReadOnly(false);
            assertThat(portOf(connection)).isEqualTo(servers.primary().port());
        }
    }

    @Test
    void aSessionThatWasChangedStaysWhereItIs() throws SQLException {
        MillpondDataSource pool = withoutTheGuarantee(Db.POSTGRES);
        try (Connection connection = pool.getConnection()) {
            Sql.execute(connection, "SET app.note = 'kept'");
            connection.setReadOnly(true);
            assertThat(Sql.query(connection, "SHOW app.note")).isEqualTo("kept");
            assertThatThrownBy(() -> insert(connection)).hasMessageContaining("read-only");
            connection.setReadOnly(false);
            insert(connection);
        }
        try (Connection connection = reader(pool)) {
            Sql.execute(connection, "SET app.note = 'kept'");
            assertThatThrownBy(() -> connection.setReadOnly(false)).hasMessageContaining("may have been changed");
            assertThat(Sql.query(connection, "SHOW app.note")).isEqualTo("kept");
            assertThatThrownBy(() -> connection.setAutoCommit(false))
                    .as("for a caller that swallowed the first error")
                    .hasMessageContaining("cannot take writes");
        }
        assertThat(logged("cannot take writes")).hasSize(1);
    }

    @Test
    void questionsBeforeSetReadOnlyDoNotDecideTheServer() throws SQLException {
        MillpondDataSource pool = started(withOneReplica(Db.POSTGRES));
        DatabaseMetaData metadata;
        try (Connection connection = pool.getConnection()) {
            metadata = connection.getMetaData();
            assertThat(metadata.getURL()).contains(":" + servers.primary().port());
            assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
            assertThat(connection.getSchema()).isEqualTo("public");
            assertThat(connection.isValid(60)).isTrue();
            assertThat(connection.isWrapperFor(PGConnection.class)).isTrue();
            assertThat(connection.unwrap(Connection.class)).isSameAs(connection);

            connection.setReadOnly(true);
            assertThat(portOf(connection)).isEqualTo(servers.first().port());
            try (ResultSet tables = metadata.getTables(null, null, "item", null)) {
                assertThat(tables.next()).isTrue();
            }
        }
        assertThat(metadata.getDatabaseProductName()).isEqualTo("PostgreSQL");
    }

    @Test
    void theDriversOwnConnectionIsNotTakenFromItsHolder() throws SQLException {
        MillpondDataSource pool = withoutTheGuarantee(Db.POSTGRES);
        try (Connection connection = pool.getConnection()) {
            int process = connection.unwrap(PGConnection.class).getBackendPID();
            connection.setReadOnly(true);
            assertThat(Sql.query(connection, db.sessionId())).isEqualTo(Integer.toString(process));
        }
    }

    @Test
    void everyWayBackLeadsToTheRoutedConnection() throws SQLException {
        MillpondDataSource pool = withoutTheGuarantee(Db.POSTGRES);
        try (Connection connection = reader(pool);
                PreparedStatement query = connection.prepareStatement("SELECT ARRAY[1]");
                ResultSet rows = query.executeQuery()) {
            assertThat(query.getConnection()).isSameAs(connection);
            assertThat(rows.getStatement().getConnection()).isSameAs(connection);
            assertThat(connection.getMetaData().getConnection()).isSameAs(connection);
        }
    }

    @Test
    void aSerializableReadGoesToThePrimary() throws SQLException {
        MillpondDataSource pool = withoutTheGuarantee(Db.POSTGRES);
        try (Connection connection = reader(pool)) {
            // In Spring's order, where the getter binds it to the replica.
            int before = connection.getTransactionIsolation();
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            connection.setAutoCommit(false);
            assertThat(portOf(connection)).isEqualTo(servers.primary().port());
            connection.commit();
            connection.setTransactionIsolation(before);
            assertThat(portOf(connection)).isEqualTo(servers.first().port());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "CONNECTOR_J"})
    void aReadOnThePrimaryCannotWrite(Db kind) throws Exception {
        MillpondDataSource pool = withOneReplica(kind);
        pool.setMaximumPoolSize(1);
        started(pool).drain(name(servers.first().port()), Duration.ofSeconds(60));
        for (boolean autoCommit : new boolean[] {true, false, true, true}) {
            try (Connection connection = reader(pool)) {
                connection.setAutoCommit(autoCommit);
                assertThat(portOf(connection)).isEqualTo(servers.primary().port());
                assertThatExceptionOfType(SQLException.class)
                        .isThrownBy(() -> insert(connection))
                        .withMessageMatching("(?is).*read.only.*");
            }
            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                insert(connection);
                connection.rollback();
                insert(connection);
                connection.commit();
            }
        }
        // A reset and a change of tenant must not make the pool wrong about what the session refuses.
        for (int i = 0; i < 2; i++) {
            try (Connection connection = reader(pool)) {
                Sql.execute(connection, kind == Db.POSTGRES ? "SET app.note = 'x'" : "SET @note = 1");
                assertThatThrownBy(() -> insert(connection)).hasMessageMatching("(?is).*read.only.*");
            }
            try (Connection connection = pool.getConnection(SessionState.none().withSetting("app.tenant", "t" + i))) {
                connection.setReadOnly(true);
                assertThatThrownBy(() -> insert(connection)).hasMessageMatching("(?is).*read.only.*");
            }
            try (Connection connection = reader(pool)) {
                assertThatThrownBy(() -> insert(connection)).hasMessageMatching("(?is).*read.only.*");
            }
        }
        insert(pool);
    }

    @Test
    void anAdministratorCannotWriteToAReplicaEither() throws SQLException {
        MillpondDataSource pool = withOneReplica(Db.MARIADB);
        pool.setCredentials(
                Credentials.of(servers.primary().username(), servers.primary().password()));
        try (Connection connection = reader(started(pool))) {
            assertThat(portOf(connection)).isEqualTo(servers.first().port());
            assertThatThrownBy(() -> insert(connection)).hasMessageContaining("READ ONLY");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "CONNECTOR_J"})
    void routingAddsNoRoundTrip(Db kind) throws SQLException {
        use(kind);
        servers.first().awaitCaughtUp();
        FaultProxy primary = proxyTo(servers.primary());
        FaultProxy replica = proxyTo(servers.first());
        MillpondDataSource plain = routed(primary.port());
        MillpondDataSource routed = routed(primary.port(), replica.port());
        for (MillpondDataSource pool : List.of(plain, routed)) {
            pool.setMaximumPoolSize(1);
            pool.setClock(new ManualClock()); // So no probe runs but the first.
        }
        started(routed);

        // Reads come first, since the guarantee keeps a writer on the primary until the next probe.
        for (boolean readOnly : new boolean[] {true, false}) {
            for (boolean autoCommit : new boolean[] {true, false}) {
                int alone = settledTrips(plain, readOnly, autoCommit, primary, replica);
                assertThat(settledTrips(routed, readOnly, autoCommit, primary, replica))
                        .isEqualTo(alone)
                        .isPositive();
            }
        }
        assertThat(server(routed, replica.port()).reads()).isEqualTo(22);
        assertThat(settledTrips(routed, true, false, primary, replica))
                .as("a read of one's own writes")
                .isEqualTo(settledTrips(plain, true, false, primary, replica));
        assertThat(server(routed, primary.port()).reads()).isEqualTo(11);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "CONNECTOR_J"})
    void writingAndReadingBackInTurnCostNothingMoreOnceEachHasAConnection(Db kind) throws SQLException {
        use(kind);
        servers.first().awaitCaughtUp();
        FaultProxy primary = proxyTo(servers.primary());
        MillpondDataSource pool = routed(primary.port(), servers.first().port());
        pool.resize(2, 2);
        pool.setClock(new ManualClock());
        started(pool);
        eventually(() -> server(pool, primary.port()).pool().idle() == 2);

        int before = 0;
        for (int i = 0; i <= 10; i++) {
            before = primary.roundTrips();
            assertThat(readsBack(pool, insert(pool))).isTrue();
        }
        assertThat(primary.roundTrips() - before).isEqualTo(2);
    }

    private static int settledTrips(
            MillpondDataSource pool, boolean readOnly, boolean autoCommit, FaultProxy primary, FaultProxy replica)
            throws SQLException {
        int before = 0;
        for (int i = 0; i <= 10; i++) {
            before = primary.roundTrips() + replica.roundTrips();
            try (Connection connection = pool.getConnection()) {
                connection.setReadOnly(readOnly);
                connection.setAutoCommit(autoCommit);
                sees(connection, 1);
                if (!autoCommit) {
                    connection.commit();
                    connection.setAutoCommit(true);
                }
                connection.setReadOnly(false);
            }
        }
        return primary.roundTrips() + replica.roundTrips() - before;
    }
}
