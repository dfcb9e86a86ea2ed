package dev.millpond.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ManualClockTest {
    private final ManualClock clock = new ManualClock();

    @Test
    void aPoolHasActedOnTheNewTimeWhenAdvanceReturns() throws InterruptedException {
        try (Pool<Object> pool = Pool.builder(Object::new)
                .clock(clock)
                .reclaimAfter(Duration.ofHours(1))
                .build()) {
            pool.acquire().close();
            Lease<Object> leaked = pool.acquire();
            clock.advance(Duration.ofMinutes(59));
            assertThat(pool.stats().inUse()).isOne();
            clock.advance(Duration.ofMinutes(1));
            assertThat(pool.stats().inUse()).isZero();
            leaked.close();
        }
    }

    @Test
    void refusesToGoBack() {
        assertThatIllegalArgumentException().isThrownBy(() -> clock.advance(Duration.ofNanos(-1)));
    }
}
