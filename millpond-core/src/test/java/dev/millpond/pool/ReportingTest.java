package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.testing.LogCapture;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Listeners and log handlers that are slow or stuck, and a monitor that fails. */
class ReportingTest extends PoolFixture {
    private void breakResources(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            pool.acquire().repair(new IOException());
        }
    }

    @Test
    void closeWaitsForAListenerThatIsBehind() throws Exception {
        AtomicInteger heard = new AtomicInteger();
        start(builder(1, 1).listener(new PoolListener() {
            @Override
            public void onDestroy(String pool, String reason) {
                hang.enter();
                heard.incrementAndGet();
            }
        }));
        breakResources(300);
        Future<Integer> closing = inThread("closer", () -> {
            pool.close();
            return heard.get();
        });
        await(() -> pool.health() == Health.DOWN && factory.open.get() == 0);

        hang.release();

        assertThat(result(closing)).isEqualTo(factory.made.size());
        assertThat(log.lines()).isEmpty();
    }

    @Test
    void closeGivesUpOnAStuckListenerAndCountsWhatItMissed() throws Exception {
        start(builder(1, 1).listener(new PoolListener() {
            @Override
            public void onDestroy(String pool, String reason) {
                hang.enter();
            }
        }));
        breakResources(1);
        await(() -> hang.stuck() == 1 && pool.stats().created() == 2);

        pool.close();

        assertThat(log.lines()).anyMatch(line -> line.matches(".*: [23] events and 0 log lines were dropped.*"));
    }

    @Test
    void closeReturnsThoughALogHandlerBlocks() throws Exception {
        LogCapture blocking = new LogCapture(name, record -> hang.enter());
        factory.onCreate = WidgetFactory.throwing(new IOException("refused"));
        pool = builder(1, 1).build();
        await(() -> hang.stuck() == 1);

        try (blocking) {
            assertThat(result(inThread("closer", () -> {
                        pool.close();
                        return hang.stuck();
                    })))
                    .isEqualTo(1);
        }
    }

    @Test
    void aTickThatThrowsIsLoggedOnceAndShowsInHealthUntilTicksWork() {
        AtomicBoolean broken = new AtomicBoolean();
        AtomicInteger failures = new AtomicInteger();
        start(builder(1, 1).clock(() -> {
            if (broken.get() && Thread.currentThread().getName().equals("millpond-monitor")) {
                throw new IllegalStateException("tick " + failures.incrementAndGet());
            }
            return clock.nanoTime();
        }));

        broken.set(true);
        await(() -> failures.get() >= 3 && !log.lines().isEmpty());
        assertThat(pool.health()).isEqualTo(Health.DEGRADED);
        broken.set(false);

        await(() -> pool.health() == Health.HEALTHY);
        assertThat(log.records())
                .singleElement()
                .satisfies(line -> assertThat(line.getThrown()).hasMessage("tick 1"));
    }
}
