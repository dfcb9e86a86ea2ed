package dev.millpond.jdbc;

import static dev.millpond.jdbc.SessionState.none;
import static dev.millpond.jdbc.Sql.execute;
import static dev.millpond.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.monitor.MonotonicClock;
import dev.millpond.pool.Workload;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.ds.PGSimpleDataSource;

/** The borrow that asks for a state: its provider, its wait, its deadline, and connections that fail it. */
class TenantBorrowTest extends TenantTestBase {
    @OnServers
    void aDeadConnectionIsReplacedUnseen(Db db) throws SQLException {
        // With the system's clock the borrower's thread applies the state, and with any other a pool thread does.
        for (MonotonicClock time : List.of(MonotonicClock.SYSTEM, clock)) {
            MillpondDataSource pool = pool(db);
            pool.setCredentials(Credentials.of("landlord", "secret-1"));
            pool.setClock(time);
            kill(db, ask(pool, ACME, db.sessionId()));
            assertThat(ask(pool, BOLT, "SELECT owner FROM things")).isEqualTo("bolt");
            kill(db, ask(pool, BOLT, db.sessionId()));
            assertThat(session(db, pool, none())).isEqualTo(withNoState(db));
        }
    }

    @OnServers
    void aSilentServerCostsNoMoreThanTheTimeout(Db db) throws Exception {
        MillpondDataSource pool = landlord(db);
        pool.setClock(MonotonicClock.SYSTEM);
        run(pool, ACME);
        pool.setValidationTimeout(600_000);
        pool.setConnectionTimeout(300);
        proxy().silence();
        Future<Connection> borrow = threads.submit(() -> pool.getConnection(BOLT));
        assertThatThrownBy(() -> borrow.get(60, TimeUnit.SECONDS))
                .cause()
                .isInstanceOf(SQLTransientConnectionException.class)
                .hasMessageContaining("timed out");
        proxy().restore();
        pool.setConnectionTimeout(60_000);
        assertThat(ask(pool, BOLT, "SELECT owner FROM things")).isEqualTo("bolt");
    }

    @Test
    void aSilentConnectionIsGivenUpForAnother() throws SQLException {
        MillpondDataSource pool = landlord(Db.POSTGRES);
        pool.setClock(MonotonicClock.SYSTEM);
        run(pool, ACME);
        pool.setValidationTimeout(500);
        proxy().strand();
        assertThat(ask(pool, BOLT, "SELECT owner FROM things")).isEqualTo("bolt");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void aBorrowerThatGivesUpLeavesAChangeThatEndsLateToThePool(Db db) throws Exception {
        MillpondDataSource pool = landlord(db);
        pool.setConnectionTimeout(1_000);
        String id = ask(pool, BOLT, db.sessionId());
        run(pool, ACME);
        for (boolean interrupts : List.of(false, true)) {
            proxy().silence();
            FutureTask<Connection> borrow = new FutureTask<>(() -> pool.getConnection(BOLT));
            Thread borrower = new Thread(borrow);
            borrower.start();
            eventually(() -> pool.stats().inUse() == 1 && borrower.getState() == Thread.State.TIMED_WAITING);
            if (interrupts) {
                borrower.interrupt();
            } else {
                clock.advance(Duration.ofSeconds(1));
            }
            assertThatThrownBy(() -> borrow.get(60, TimeUnit.SECONDS))
                    .hasMessageContaining(interrupts ? "Interrupted" : "while its session state was applied");
            proxy().restore();
            assertThat(ask(pool, ACME, "SELECT owner FROM things")).isEqualTo("acme");
        }
        assertThat(query(pool, db.sessionId())).isEqualTo(id);
    }

    @Test
    void aThreadThatComesInterruptedIsServed() throws SQLException {
        MillpondDataSource pool = landlord(Db.POSTGRES);
        run(pool, ACME);
        Thread.currentThread().interrupt();
        try (Connection connection = pool.getConnection(BOLT)) {
            assertThat(Thread.interrupted()).isTrue();
            assertThat(connection.getSchema()).isEqualTo("bolt");
        } finally {
            Thread.interrupted();
        }
    }

    @Test
    void aPlainBorrowerThatWaitedSinceBeforeTheFirstStateGetsNone() throws Exception {
        MillpondDataSource pool = landlord(Db.POSTGRES);
        pool.setMaximumPoolSize(2);
        pool.addWorkload(Workload.named("tenants").withReserve(1));
        pool.getConnection().close();
        try (Connection held = pool.getConnection()) {
            Future<String> plain = threads.submit(() -> query(pool, "SELECT current_schema()"));
            eventually(() -> pool.stats().waiting() == 1);
            pool.workload("tenants").getConnection(ACME).close();
            pool.removeWorkload("tenants");
            assertThat(plain.get(60, TimeUnit.SECONDS)).isEqualTo(held.getSchema());
        }
    }

    @Test
    void aRareTenantIsPassedOverABoundedNumberOfTimes() throws Exception {
        MillpondDataSource pool = landlord(Db.POSTGRES);
        List<SessionState> served = new CopyOnWriteArrayList<>();
        List<Future<?>> borrows = new ArrayList<>();
        Connection held = pool.getConnection(ACME);
        for (int i = 1; i <= 25; i++) {
            SessionState state = i == 1 ? BOLT : ACME;
            int waiting = i;
            borrows.add(threads.submit(() -> {
                try (Connection connection = pool.getConnection(state)) {
                    assertThat(state.schemas()).containsExactly(connection.getSchema());
                    return served.add(state);
                }
            }));
            eventually(() -> pool.stats().waiting() == waiting);
        }
        held.close();
        for (Future<?> borrow : borrows) {
            borrow.get(60, TimeUnit.SECONDS);
        }
        assertThat(served.indexOf(BOLT)).isBetween(0, 16);
    }

    @Test
    void aConnectionThatAWrapperSwapsInIsNeverUsedWithoutTheState() throws SQLException {
        AtomicReference<AtomicReference<Connection>> newest = new AtomicReference<>();
        PGSimpleDataSource driver = new PGSimpleDataSource();
        driver.setUrl(Db.POSTGRES.url());
        driver.setUser("landlord");
        driver.setPassword("secret-1");
        MillpondDataSource pool = pool(new PGSimpleDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                AtomicReference<Connection> own = new AtomicReference<>(driver.getConnection());
                newest.set(own);
                return (Connection) Proxy.newProxyInstance(
                        getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                            try {
                                return method.invoke(own.get(), arguments);
                            } catch (InvocationTargetException failure) {
                                throw failure.getCause();
                            }
                        });
            }
        });
        pool.setClock(clock);
        try (Connection connection = pool.getConnection(ACME)) {
            newest.get().getAndSet(driver.getConnection()).close();
            assertThatThrownBy(() -> query(connection, "SELECT 1")).hasMessageContaining("lacks this borrow's state");
        }
        run(pool, ACME);
        newest.get().getAndSet(driver.getConnection()).close();
        assertThat(ask(pool, ACME, "SELECT owner FROM things")).isEqualTo("acme");
        assertThat(pool.replacements()).doesNotContainEntry("failover", 0L);
    }

    @Test
    @SuppressWarnings("ThreadLocalUsage")
    void theProviderIsAskedByEachPlainBorrowOnItsThread() throws SQLException {
        MillpondDataSource pool = landlord(Db.POSTGRES);
        ThreadLocal<SessionState> current = new ThreadLocal<>();
        String schema = "SELECT current_schema()";
        assertThat(query(pool, schema)).isEqualTo("public");
        pool.setSessionStateProvider(current::get);
        current.set(ACME);
        assertThat(query(pool, schema)).isEqualTo("acme");
        assertThat(ask(pool, BOLT, schema)).isEqualTo("bolt");
        assertThat(query(pool.workload("default"), schema)).isEqualTo("acme");
        assertThat(ask(pool, none(), schema)).isEqualTo("public");
        current.remove();
        assertThat(query(pool, schema)).isEqualTo("public");

        RuntimeException failure = new IllegalStateException("no tenant");
        pool.setSessionStateProvider(() -> {
            throw failure;
        });
        assertThatThrownBy(pool::getConnection).isSameAs(failure);
        pool.setSessionStateProvider(null);
        assertThat(query(pool, schema)).isEqualTo("public");
    }

    @Test
    void aProviderThatIsSetBeforeTheStartIsAskedEachTime() throws SQLException {
        MillpondDataSource pool = landlord(Db.POSTGRES);
        pool.setSessionStateProvider(() -> ACME);
        for (int i = 0; i < 2; i++) {
            assertThat(query(pool, "SELECT owner FROM things")).isEqualTo("acme");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"H2_FILE", "DERBY", "HSQLDB", "DUCKDB"})
    void otherDatabasesTakeASchema(Embedded database) throws SQLException {
        MillpondDataSource pool = pool(database);
        pool.setAutoCommit(false);
        String own;
        try (Connection connection = pool.getConnection()) {
            own = connection.getSchema();
            for (String name : List.of("A", "B")) {
                execute(
                        connection,
                        "CREATE SCHEMA " + name,
                        "CREATE TABLE " + name + ".things (owner char(1))",
                        "INSERT INTO " + name + ".things VALUES ('" + name + "')");
            }
            connection.commit();
        }
        for (String name : List.of("A", "B", "B", "A")) {
            try (Connection connection = pool.getConnection(none().withSchema(name))) {
                connection.rollback();
                try (var query = connection.prepareStatement("SELECT owner FROM things");
                        var rows = query.executeQuery()) {
                    assertThat(rows.next() ? rows.getString(1) : null).isEqualTo(name);
                }
                connection.setSchema("A");
            }
        }
        SessionState b = none().withSchema("B");
        run(pool, b, database == Embedded.DUCKDB ? "SET schema = 'A'" : "SET SCHEMA A");
        assertThat(ask(pool, b, "SELECT owner FROM things")).isEqualTo("B");
        for (SessionState bad :
                List.of(none().withSchema("NOWHERE"), none().withSchema("A'; --"), b.withCatalog("OTHER"))) {
            assertThatThrownBy(() -> pool.getConnection(bad)).hasMessageContaining("Cannot apply");
            assertThat(ask(pool, b, "SELECT owner FROM things")).isEqualTo("B");
        }
        for (SessionState unsupported :
                List.of(b.withRole("r"), b.withSetting("a.b", "1"), b.withSearchPath("A", "B"))) {
            assertThatThrownBy(() -> pool.getConnection(unsupported))
                    .isInstanceOf(SQLFeatureNotSupportedException.class)
                    .hasMessageContaining("only a catalog and one schema");
        }
        try (Connection connection = pool.getConnection()) {
            assertThat(connection.getSchema()).isEqualTo(own);
        }
    }

    @Test
    void aDriverThatIgnoresTheSetterIsFoundOut() throws SQLException {
        MillpondDataSource pool = pool(Db.SQLITE);
        String table = newTable(pool);
        assertThatThrownBy(() -> pool.getConnection(LOBBY))
                .isInstanceOf(SQLFeatureNotSupportedException.class)
                .hasMessageContaining("does not change the schema");
        assertThat(count(pool, table)).isEqualTo("0");
    }
}
