package dev.millpond.benchmarks.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.benchmarks.fleet.SimulatedFleet.Cost;
import dev.millpond.benchmarks.fleet.SimulatedFleet.Member;
import java.util.IntSummaryStatistics;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Holds the promises of a fleet's budget that are about time, on a simulated clock. */
class SimulatedFleetTest {
    private static final int BUSY = 20;
    private static final int SEEDS = 30;

    private static SimulatedFleet settled(int members, int budget, int strangers, long seed) {
        SimulatedFleet fleet = new SimulatedFleet(budget, seed);
        fleet.strangers = strangers;
        for (int i = 0; i < members; i++) {
            fleet.join(BUSY);
        }
        fleet.run(20);
        return fleet;
    }

    private static void assertEvenInFiveSecondsAndThenStill(SimulatedFleet fleet, int budget, long seed) {
        fleet.run(5);
        IntSummaryStatistics sizes = fleet.sizes().summaryStatistics();
        assertThat(sizes.getMax() - sizes.getMin()).as("seed %d", seed).isLessThanOrEqualTo(1);
        assertThat(fleet.sessions()).as("seed %d", seed).isBetween(budget - 3, budget);
        fleet.run(5);
        long logins = fleet.logins;
        assertThat(fleet.run(5)).isEqualTo(budget);
        assertThat(fleet.logins).as("seed %d", seed).isEqualTo(logins);
    }

    @Test
    void busyMembersAreEvenFiveSecondsAfterAJoinOrALeave() {
        for (long seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(~seed * 7_919);
            int members = random.nextInt(2, 50);
            int strangers = random.nextInt(2) * members;
            int budget = strangers + random.nextInt(5 * members, 12 * members);
            SimulatedFleet fleet = settled(members, budget, strangers, seed);

            fleet.join(BUSY);
            assertEvenInFiveSecondsAndThenStill(fleet, budget, seed);
            fleet.members.remove(random.nextInt(members));
            assertEvenInFiveSecondsAndThenStill(fleet, budget, seed);
        }
    }

    @Test
    void aShareThatWasLentComesBackInTwoSecondsWithinTheBudget() {
        for (long seed = 0; seed < SEEDS; seed++) {
            SimulatedFleet fleet = settled(3, 30, 0, seed);
            Member idle = fleet.join(SimulatedFleet.FLOOR);
            fleet.run(5);
            assertThat(fleet.sizes()).containsExactly(8, 8, 8, 2);

            idle.wants = BUSY;
            assertThat(fleet.run(2)).as("seed %d", seed).isEqualTo(30);
            assertThat(fleet.sizes()).containsExactlyInAnyOrder(7, 7, 6, 6);
        }
    }

    @Test
    void nobodyGrowsIntoWhatAFrozenMemberHolds() {
        for (long seed = 0; seed < SEEDS; seed++) {
            SimulatedFleet fleet = settled(1, 30, 0, seed);
            fleet.members.get(0).frozen = true;
            fleet.join(BUSY);
            fleet.join(BUSY);
            fleet.run(10);
            assertThat(fleet.sizes()).as("seed %d", seed).containsExactlyInAnyOrder(20, 4, 3);
        }
    }

    @Test
    void aRestartedServerIsNeverOverItsBudget() {
        for (long seed = 0; seed < SEEDS; seed++) {
            SimulatedFleet fleet = settled(4, 30, 0, seed);
            fleet.restartServer();
            assertThat(fleet.run(2.5)).as("seed %d", seed).isLessThanOrEqualTo(30);
            assertEvenInFiveSecondsAndThenStill(fleet, 30, seed);
        }
    }

    @Test
    void theLoadOnTheServerGrowsNoFasterThanTheFleet() {
        Cost fifty = SimulatedFleet.costOf(50);
        Cost tenfold = SimulatedFleet.costOf(500);

        assertThat(tenfold.readings()).isBetween(1L, fifty.readings());
        assertThat(tenfold.sessionsRead()).isLessThanOrEqualTo(10 * fifty.sessionsRead());
        assertThat(tenfold.joinSeconds()).isLessThan(40);
    }
}
