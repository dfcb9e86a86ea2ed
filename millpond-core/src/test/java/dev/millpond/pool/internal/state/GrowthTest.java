package dev.millpond.pool.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.config.Settings;
import dev.millpond.pool.PoolSettings;
import org.junit.jupiter.api.Test;

class GrowthTest {
    private static final long SECOND = 1_000_000_000;

    private final Growth growth = new Growth();

    private static Limits limits(int min, int max, int minIdle) {
        return Limits.of(Settings.defaults()
                .with(PoolSettings.MIN_SIZE, min)
                .with(PoolSettings.MAX_SIZE, max)
                .with(PoolSettings.MIN_IDLE, minIdle));
    }

    @Test
    void itWantsTheMostThatTheMinimumThePolicyReplacementsOrAWaiterAskFor() {
        Limits limits = limits(2, 10, 0);

        assertThat(growth.wanted(0, 0, false, 10, limits)).isEqualTo(2);
        assertThat(growth.wanted(4, 0, true, 10, limits)).isEqualTo(5);
        assertThat(growth.wanted(4, 3, true, 10, limits)).isEqualTo(7);
        growth.aimAt(9);
        assertThat(growth.wanted(4, 3, true, 10, limits)).isEqualTo(9);
    }

    @Test
    void thePolicysLimitCapsGrowthButNotTheMinimum() {
        growth.aimAt(100);

        assertThat(growth.wanted(0, 0, true, 6, limits(2, 10, 0))).isEqualTo(6);
        assertThat(growth.wanted(0, 0, true, 1, limits(2, 10, 0))).isEqualTo(2);
    }

    @Test
    void sparesStandAboveThePeakUntilThatIsForgotten() {
        Limits limits = limits(0, 10, 2);

        growth.tick(5, 0, limits);
        growth.tick(1, 89 * SECOND, limits);
        assertThat(growth.floor(limits)).isEqualTo(7);
        growth.tick(1, 90 * SECOND, limits);
        assertThat(growth.floor(limits)).isEqualTo(3);
    }

    @Test
    void aMissAsksForOneMoreForASecond() {
        Limits limits = limits(0, 10, 0);
        growth.noteMiss(0);

        growth.tick(0, SECOND - 1, limits);
        assertThat(growth.wanted(3, 0, false, 10, limits)).isEqualTo(4);
        growth.tick(0, SECOND, limits);
        assertThat(growth.wanted(3, 0, false, 10, limits)).isEqualTo(3);
    }
}
