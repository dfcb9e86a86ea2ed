package dev.millpond.pool.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GiveBackTest {
    private static final long MILLIS = 1_000_000;

    private final GiveBack giveBack = new GiveBack(0);

    @Test
    void evenALargePoolGivesNothingUntilTheServerHasBeenFullForASecondAndAHalf() {
        giveBack.tick(false, 1000, 60_000 * MILLIS);

        giveBack.tick(true, 1000, 61_499 * MILLIS);
        assertThat(giveBack.isDue()).isFalse();
        giveBack.tick(true, 1000, 61_500 * MILLIS);
        assertThat(giveBack.isDue()).isTrue();
    }
}
