package dev.millpond.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.jdbc.FleetStats.State;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.PgBouncer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A member through changes of its settings, an operator's calls, and servers on which it cannot coordinate. */
@Tag("one-jdk")
class FleetOperationsTest extends FleetTestBase {
    @Test
    void aBudgetIsSetChangedAndRemovedWhileThePoolServes() throws SQLException {
        MillpondDataSource pool = member(0);
        pool.setMaximumPoolSize(8);
        load(pool, 10);
        awaitSize(pool, 8);
        assertThat(pool.fleetStats()).isEmpty();

        pool.setFleetBudget(7);
        awaitSize(pool, 6);
        pool.reconfigure(pool.getSettings().with(JdbcSettings.FLEET_BUDGET, 5));
        awaitSize(pool, 4);
        assertThat(pool.stats().created()).as("none was renewed").isEqualTo(8);

        pool.setFleetBudget(0);
        awaitSize(pool, 8);
        assertThat(pool.fleetStats()).isEmpty();
        eventually(() -> server().sessions(user) == 8);
    }

    @Test
    void aDrainedPoolHasNoConnectionToItsFleetUntilItResumes() throws Exception {
        MillpondDataSource pool = joined(member(10));

        assertThat(pool.drain(Duration.ofMinutes(1))).isTrue();
        eventually(() -> server().sessions(user) == 0 && fleet(pool).state() == State.JOINING);

        pool.resume();
        eventually(() -> fleet(pool).state() == State.SHARING);
        assertThat(logged("fleet")).isEmpty();
    }

    @Test
    void aMemberFollowsItsPoolToANewLogin() throws SQLException {
        MillpondDataSource pool = joined(member(10));
        String next = Db.newName();
        server().createLogin(next, "rotated");

        pool.reconfigure(pool.getSettings().with(JdbcSettings.USERNAME, next).with(JdbcSettings.PASSWORD, "rotated"));

        eventually(() -> server().sessions(user) == 0 && server().sessions(next) == 2);
    }

    @Test
    void aMemberThatCannotReadKeepsItsShareAndOneThatNeverCouldServesWithoutABudget() throws SQLException {
        String database = Db.newName();
        server().execute("CREATE DATABASE " + database, "REVOKE pg_read_all_data FROM " + quotedUser());
        String url = db.url().replaceFirst("postgres$", database);
        MillpondDataSource pool = member(8);
        pool.setJdbcUrl(url);
        joined(pool);
        eventually(() -> pool.stats().limit() >= 4);

        try (Connection admin = DriverManager.getConnection(url, server().username(), server().password())) {
            Sql.execute(admin, "REVOKE SELECT ON pg_stat_activity FROM PUBLIC");
            MillpondDataSource late = member(8);
            late.setJdbcUrl(url);
            late.start();
            expectRefusal(late, "permission denied for view pg_stat_activity");
            late.close();

            eventually(() -> fleet(pool).state() == State.OUT_OF_CONTACT);
            assertThat(fleet(pool).problem().orElseThrow()).contains("permission denied");
            int kept = pool.stats().limit();
            assertThat(kept).isBetween(4, 7);
            borrow(pool, kept).forEach(pool::evictConnection);
            assertThat(borrow(pool, kept)).hasSize(kept);

            Sql.execute(admin, "GRANT SELECT ON pg_stat_activity TO PUBLIC");
        }
        eventually(() -> fleet(pool).state() == State.SHARING);
        assertThat(logged("cannot coordinate")).hasSize(1);
    }

    @Test
    void aSilentConnectionIsGivenUpAndNeverHoldsUpAClose() throws SQLException {
        try (FaultProxy proxy = FaultProxy.to(server().port())) {
            MillpondDataSource pool = member(10);
            pool.setJdbcUrl(server().jdbcUrl(proxy.port()));
            joined(pool);
            pool.setValidationTimeout(1_000);

            proxy.strand();
            pool.setFleetBudget(9);
            eventually(() -> fleet(pool).budget() == 9);

            pool.setValidationTimeout(600_000);
            pool.setFleetBudget(8);
            eventually(() -> fleet(pool).budget() == 8);
            proxy.silence();
            eventually(() -> Thread.getAllStackTraces().entrySet().stream()
                    .anyMatch(each -> each.getKey().getName().equals("millpond-" + pool.name() + "-fleet")
                            && Arrays.toString(each.getValue()).contains("Board.exchange")));
            closeAndExpectNoThread(pool);
        }
    }

    @Test
    void behindPgBouncerItIsRefusedEvenInSessionMode() throws SQLException {
        try (PgBouncer bouncer = PgBouncer.launch(Db.postgres(), "pool_mode = session")) {
            MillpondDataSource pool = member(3);
            pool.setJdbcUrl(bouncer.jdbcUrl());
            pool.setCredentials(Credentials.of(bouncer.username(), bouncer.password()));
            pool.setResetInPlace(true);
            pool.start();
            expectRefusal(pool, "a pooler such as PgBouncer is in between");
        }
    }

    @Test
    void aMemberThatMovesBehindPgBouncerIsRefusedToo() throws SQLException {
        try (PgBouncer bouncer = PgBouncer.launch(Db.postgres(), "pool_mode = session")) {
            MillpondDataSource pool = joined(member(4));

            pool.reconfigure(pool.getSettings()
                    .with(JdbcSettings.URL, bouncer.jdbcUrl())
                    .with(JdbcSettings.USERNAME, bouncer.username())
                    .with(JdbcSettings.PASSWORD, bouncer.password()));

            expectRefusal(pool, "a pooler such as PgBouncer is in between");
        }
    }

    @Test
    void anotherDatabaseIsRefusedAsSoonAsThatIsKnown() throws SQLException {
        MillpondDataSource named = pool(Db.H2);
        named.getConnection().close();
        assertThatThrownBy(() -> named.setFleetBudget(3))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("cannot use fleetBudget: it works only on PostgreSQL, MariaDB and MySQL");
        assertThat(named.getFleetBudget()).isZero();

        JdbcDataSource source = new JdbcDataSource();
        source.setURL(Db.H2.url());
        MillpondDataSource unnamed = pool(source);
        unnamed.setMaximumPoolSize(20);
        unnamed.setFleetBudget(3);
        unnamed.start();
        expectRefusal(unnamed, "it works only on PostgreSQL");
    }

    private void expectRefusal(MillpondDataSource pool, String why) throws SQLException {
        eventually(() -> fleet(pool).state() == State.REFUSED && pool.stats().limit() == 20);
        assertThat(fleet(pool).problem().orElseThrow()).contains(why);
        assertThat(logged(pool.name() + ": fleetBudget is refused"))
                .singleElement()
                .asString()
                .contains(why);
        for (Connection connection : borrow(pool, 4)) {
            connection.close();
        }
    }
}
