package dev.millpond.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.pool.Workload;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How a budget is divided. The integration tests' FleetTest has the members that are killed and frozen. */
@Tag("one-jdk")
class FleetSharingTest extends FleetTestBase {
    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "CONNECTOR_J"})
    void membersSeeEachOtherAndTheSmallestBudgetWinsUntilItsMemberLeaves(Db tested) throws SQLException {
        db = tested;
        MillpondDataSource first = member(31);
        first.setAutoCommit(false);
        joined(first);
        MillpondDataSource second = joined(member(14));

        for (MillpondDataSource pool : List.of(first, second)) {
            var expected = new FleetStats("", FleetStats.State.SHARING, Optional.empty(), 14, 2, 6, 4);
            eventually(() -> fleet(pool).equals(expected));
        }

        closeAndExpectNoThread(second);
        assertThat(second.fleetStats()).isEmpty();
        eventually(() -> fleet(first).budget() == 31 && server().sessions(user) == 2);
        assertThat(fleet(first).share()).isEqualTo(20);
        assertThat(logged("fleet")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void sessionsWithForeignOrMalformedEntriesAreOnlyStrangers(Db tested) throws SQLException {
        db = tested;
        try (Connection newer = stranger();
                Connection empty = stranger();
                Connection garbled = stranger()) {
            if (db == Db.POSTGRES) {
                Sql.execute(newer, "SET application_name = 'millpond-fleet/2 budget=3 floor=2 wants=2 has=0'");
                Sql.execute(empty, "SET application_name = 'millpond-fleet/1 budget=0 floor=0 wants=0 has=0'");
                Sql.execute(garbled, "SET application_name = 'millpond-fleet/1 budget=99999999999 floor=-1'");
            } else {
                Sql.execute(newer, "DO GET_LOCK(CONCAT('millpond-fleet/2 0 ', CONNECTION_ID()), 0)");
                Sql.execute(empty, "DO GET_LOCK(CONCAT('millpond-fleet/1 0 ', CONNECTION_ID()), 0)");
                Sql.execute(garbled, "DO GET_LOCK('millpond-fleet/1 1 " + Sql.query(newer, db.sessionId()) + "', 0)");
            }
            MillpondDataSource pool = joined(member(12));
            assertThat(fleet(pool))
                    .isEqualTo(new FleetStats("", FleetStats.State.SHARING, Optional.empty(), 12, 1, 8, 5));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void aNewcomerGetsInWhenTheBudgetIsSpentEvenIfThatLeavesNoMargin(Db tested) throws SQLException {
        db = tested;
        limitUserTo(11);
        MillpondDataSource old = member(50);
        load(old, 12);
        awaitSize(old, 9);

        MillpondDataSource newcomer = member(50);
        newcomer.setMinimumIdle(20);
        load(newcomer, 12);
        awaitSize(old, 4);
        awaitSize(newcomer, 4);

        assertThat(logged(old.name() + ": fleetBudget is 50, but the server admits 11"))
                .hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void aPoolThatHasFilledTheServerMakesRoomToJoin(Db tested) throws SQLException {
        db = tested;
        limitUserTo(6);
        MillpondDataSource pool = member(0);
        pool.setMaximumPoolSize(6);
        pool.setValidationTimeout(1_000);
        load(pool, 8);
        awaitSize(pool, 6);

        pool.setFleetBudget(5);

        eventually(() -> fleet(pool).state() == FleetStats.State.SHARING);
        awaitSize(pool, 4);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void aBudgetThatTheServersLimitHasLoweredRisesWithThatLimit(Db tested) throws SQLException {
        db = tested;
        limitUserTo(6);
        MillpondDataSource pool = joined(member(10));
        assertThat(fleet(pool).budget()).isEqualTo(5);

        limitUserTo(12);
        stranger().close(); // MariaDB applies a new limit at the user's next login.

        eventually(() -> fleet(pool).budget() == 10);
    }

    @Test
    void anExhaustedPoolStillCoordinatesAndItsHoldersAreNotDisturbed() throws SQLException {
        MillpondDataSource pool = joined(member(12));
        List<Connection> held = borrow(pool, 6);
        MillpondDataSource other = member(12);
        load(other, 12);

        eventually(() -> fleet(pool).share() == 5 && other.stats().size() == 4);
        assertThat(other.stats().limit()).as("all that is free").isEqualTo(4);
        pool.setConnectionTimeout(250);
        assertThatThrownBy(pool::getConnection)
                .hasMessageContaining("Its share of the fleet's budget of 12 is 5, among 2 members.");
        for (Connection connection : held) {
            assertThat(Sql.query(connection, "SELECT 1")).isEqualTo("1");
            connection.close();
        }
        eventually(() -> other.stats().size() >= 5);
    }

    @Test
    void anIdleShareIsLentExceptForItsReservesAndComesBack() throws SQLException {
        MillpondDataSource idle = member(14);
        idle.addWorkload(Workload.named("web").withReserve(3));
        joined(idle);
        MillpondDataSource busy = member(14);
        load(busy, 12);
        awaitSize(busy, 8);
        eventually(() -> idle.stats().limit() == 4);

        load(idle.workload("web"), 12);
        awaitSize(busy, 6);
        awaitSize(idle, 6);
    }

    @Test
    void floorsThatDoNotFitAreKeptAndReportedOnce() throws SQLException {
        MillpondDataSource nesting = member(5);
        nesting.setMinSize(3);
        joined(nesting);
        MillpondDataSource other = joined(member(5));

        List<Connection> held = borrow(nesting, 3);
        held.addAll(borrow(other, 2));
        eventually(() -> fleet(nesting).sessions() == 7);
        for (Connection connection : held) {
            connection.close();
        }
        other.close(Duration.ZERO);
        eventually(() -> fleet(nesting).members() == 1);
        joined(member(5));
        eventually(() -> fleet(nesting).members() == 2);
        assertThat(logged(nesting.name() + ": the fleet needs"))
                .singleElement()
                .asString()
                .contains("budget of 5");
    }

    @Test
    void aUserWhoseDefaultRoleIsAnotherSeesItsOwnSessions() throws SQLException {
        String role = Db.newName();
        server().execute(
                        "CREATE ROLE " + role + " ROLE " + quotedUser(),
                        "ALTER ROLE " + quotedUser() + " SET role = " + role);
        assertThat(fleet(joined(member(9))).sessions()).isEqualTo(2);
    }
}
