package dev.millpond.jdbc.internal.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MaxMinTest {
    @Test
    void smallWantsAreMetAndTheFirstGetWhatDoesNotDivide() {
        assertThat(MaxMin.divide(26, new int[] {2, 2, 2, 2}, new int[] {20, 3, 20, 20}))
                .containsExactly(8, 3, 8, 7);
    }

    @Test
    void floorsHoldWhenTheyDoNotFit() {
        assertThat(MaxMin.divide(-3, new int[] {2, 5}, new int[] {9, 9})).containsExactly(2, 5);
    }

    @Test
    void nobodyGoesShortWhileAnotherHasTwoMoreAboveItsFloor() {
        Random random = new Random(17);
        for (int round = 0; round < 2_000; round++) {
            int[] floors = random.ints(1 + random.nextInt(8), 0, 6).toArray();
            int[] wants = Arrays.stream(floors)
                    .map(floor -> floor + random.nextInt(15))
                    .toArray();
            int total = random.nextInt(80);

            int[] parts = MaxMin.divide(total, floors, wants);

            assertThat(MaxMin.sum(parts)).isEqualTo(Math.max(MaxMin.sum(floors), Math.min(total, MaxMin.sum(wants))));
            for (int i = 0; i < parts.length; i++) {
                assertThat(parts[i]).isBetween(floors[i], wants[i]);
                for (int other = 0; other < parts.length; other++) {
                    if (parts[i] < wants[i] && parts[other] > floors[other]) {
                        assertThat(parts[other]).isLessThanOrEqualTo(parts[i] + 1);
                    }
                }
            }
        }
    }
}
