package dev.millpond.pool.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.config.Settings;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.internal.slot.Request;
import dev.millpond.pool.internal.slot.Waiter;
import dev.millpond.testing.TestClock;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Waiters that no thread stands behind, so that only the pool can answer them. */
class AdmissionTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(1);
    private static final Settings SETTINGS =
            Settings.defaults().with(PoolSettings.MAX_SIZE, 1).with(PoolSettings.MAX_WAITERS, 2);

    private final TestClock clock = new TestClock();
    private final Lender<Object> lender =
            Lender.start(Object::new, new PoolSpec("admission", SETTINGS, clock, null, List.of(), null), false);

    @BeforeEach
    void exhaustPool() throws InterruptedException {
        lender.acquire();
    }

    @AfterEach
    void closePool() {
        new PoolOperations<>(lender.engine()).close(Duration.ZERO);
    }

    private Waiter<Object> join(boolean keepsPlace) {
        Waiter<Object> waiter = new Waiter<>(
                new Thread(() -> {}),
                Request.PLAIN,
                clock.nanoTime(),
                TIMEOUT.toNanos(),
                Waiter.Patience.FULL,
                keepsPlace);
        lender.entries().join(waiter, null);
        return waiter;
    }

    @Test
    void theFirstToTimeOutTakesTheOthersWithIt() {
        Waiter<Object> first = join(false);
        Waiter<Object> second = join(false);
        clock.jump(TIMEOUT);

        lender.entries().leave(first, true);

        assertThat(second.isAnswered()).isTrue();
    }

    @Test
    void aFullQueueTakesBackAWaiterWhoseResourceProvedUnfit() {
        join(false);
        join(false);

        assertThat(join(false).isAnswered()).isTrue();
        assertThat(join(true).isAnswered()).isFalse();
    }
}
