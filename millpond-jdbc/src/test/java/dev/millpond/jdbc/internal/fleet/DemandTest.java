package dev.millpond.jdbc.internal.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.WorkloadStats;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DemandTest {
    private final Demand demand = new Demand();
    private long now;

    // The pool.
    private int min = 1;
    private int max = 20;
    private int allowed = 20;
    private int limit = 20;
    private int size = 2;
    private long refused;
    private Duration waited = Duration.ZERO;
    private List<WorkloadStats> workloads = List.of();

    private PoolStats stats(int inUse, int waiting) {
        return new PoolStats(
                "db",
                Health.HEALTHY,
                min,
                max,
                limit,
                size,
                inUse,
                0,
                waiting,
                0,
                0,
                false,
                0,
                0,
                refused,
                0,
                0,
                0,
                0,
                waited,
                Optional.empty(),
                Optional.empty(),
                0,
                workloads);
    }

    private int wantsHalfASecondLater(int inUse, int waiting) {
        return demand.wants(stats(inUse, waiting), allowed, now += 500_000_000);
    }

    private int wantsAfter(int seconds, int inUse) {
        int wants = 0;
        for (int i = 0; i < 2 * seconds; i++) {
            wants = wantsHalfASecondLater(inUse, 0);
        }
        return wants;
    }

    @Test
    void theFloorIsTwoOrTheMinimumWithinTheMaximum() {
        assertThat(Demand.floor(stats(0, 0))).isEqualTo(2);
        min = 5;
        assertThat(Demand.floor(stats(0, 0))).isEqualTo(5);
        min = max = 1;
        assertThat(Demand.floor(stats(0, 0))).isEqualTo(1);
        min = max = 5_000;
        assertThat(Demand.floor(stats(0, 0))).isEqualTo(Entry.MOST_SHARE);
    }

    @Test
    void holdersAndWaitersCountAtOnceUpToTheMaximum() {
        assertThat(wantsHalfASecondLater(0, 0)).isEqualTo(2);
        assertThat(wantsHalfASecondLater(2, 5)).isEqualTo(8);
        assertThat(wantsHalfASecondLater(2, 500)).isEqualTo(20);
    }

    @Test
    void aDipIsRiddenOutAndAFallIsFollowedInSeconds() {
        assertThat(wantsAfter(1, 12)).isEqualTo(13);
        assertThat(wantsAfter(29, 9)).isEqualTo(13);
        assertThat(wantsAfter(2, 9)).isEqualTo(10);
        assertThat(wantsAfter(3, 0)).isEqualTo(10);
        assertThat(wantsAfter(1, 0)).isEqualTo(2);
    }

    @Test
    void aNoisyLoadSeldomChangesTheShare() {
        Random random = new Random(17);
        int changes = 0;
        for (int sample = 0, last = 0; sample < 1_200; sample++) {
            int wants = wantsHalfASecondLater((int) Math.round(8 + 2 * random.nextGaussian()), 0);
            changes += wants == last ? 0 : 1;
            last = wants;
        }
        assertThat(changes).as("in ten minutes").isLessThan(40);
    }

    @Test
    void waitsAndRefusalsBetweenSamplesCountIfTheShareCausedThem() {
        assertThat(wantsHalfASecondLater(0, 0)).isEqualTo(2);
        waited = waited.plusMillis(100);
        assertThat(wantsHalfASecondLater(0, 0)).isEqualTo(2);

        allowed = limit = size;
        waited = waited.plusMillis(100);
        assertThat(wantsHalfASecondLater(0, 0)).isEqualTo(4);
        allowed = limit = size = 4;
        refused++;
        assertThat(wantsHalfASecondLater(0, 0)).isEqualTo(6);
    }

    @Test
    void waitersThatTheSizingPolicyHoldsBackDoNotCount() {
        limit = 4;
        assertThat(wantsHalfASecondLater(4, 50)).isEqualTo(5);
    }

    @Test
    void aWorkloadCountsFromItsReserveToItsMaximum() {
        workloads = List.of(
                new WorkloadStats("web", 3, 20, 0, 0, 0, 0, 0, 0, Duration.ZERO),
                new WorkloadStats("batch", 0, 4, 4, 50, 0, 0, 0, 0, Duration.ZERO));
        assertThat(wantsHalfASecondLater(4, 50)).isEqualTo(8);
    }
}
