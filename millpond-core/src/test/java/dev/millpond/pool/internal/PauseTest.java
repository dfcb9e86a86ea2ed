package dev.millpond.pool.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.config.Settings;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.ResourceFactory;
import dev.millpond.testing.LogCapture;
import dev.millpond.testing.TestClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PauseTest {
    private final AtomicInteger checks = new AtomicInteger();
    private final ResourceFactory<Object> factory = new ResourceFactory<>() {
        @Override
        public Object create() {
            return new Object();
        }

        @Override
        public boolean validate(Object resource) {
            return checks.incrementAndGet() > 0;
        }
    };

    @Test
    void aPauseOfAnHourCostsOneCheckOneMessageAndNoFalseLeak() throws Exception {
        TestClock clock = new TestClock();
        Settings settings = Settings.defaults()
                .with(PoolSettings.MAX_SIZE, 1)
                .with(PoolSettings.MAX_LIFETIME, Duration.ZERO)
                .with(PoolSettings.LEAK_THRESHOLD, Duration.ofSeconds(10))
                .with(PoolSettings.RECLAIM_AFTER, Duration.ofSeconds(20));
        try (LogCapture log = new LogCapture("paused")) {
            Engine<Object> engine =
                    Engine.start(factory, new Blueprint("paused", settings, clock, null, List.of(), null));
            Slot<Object> slot = engine.acquire();
            long stamp = slot.stamp();
            clock.advance(Duration.ofSeconds(1));

            synchronized (engine.lock) {
                clock.jump(Duration.ofHours(1));
                engine.upkeep.tick(clock.nanoTime(), Duration.ofHours(1).toNanos());
            }
            clock.advance(Duration.ofSeconds(1));

            assertThat(slot.isLent(stamp)).isTrue();
            slot.release(stamp);
            for (int i = 0; i < 5; i++) {
                engine.acquire().release(slot.stamp());
                clock.advance(Duration.ofMillis(100));
            }
            engine.close(Duration.ZERO);
            assertThat(checks).hasValue(1);
            assertThat(log.lines()).singleElement().asString().contains("stood still for 3600.0 s");
        }
    }

    @Test
    void aBorrowerNoticesThatTheMonitorHasStoodStill() throws Exception {
        Settings settings = Settings.defaults()
                .with(PoolSettings.VALIDATE_AFTER, Duration.ofMillis(1))
                .with(PoolSettings.MAX_SIZE, 1);
        Engine<Object> engine =
                Engine.start(factory, new Blueprint("frozen", settings, MonotonicClock.SYSTEM, null, List.of(), null));
        Slot<Object> slot = engine.acquire();
        await().until(() -> engine.gateHas(Engine.WARY));
        engine.watch.cancel();
        slot.release(slot.stamp());
        int before = checks.get();

        await().until(() -> {
            engine.acquire().release(slot.stamp());
            return checks.get() > before + 1;
        });

        engine.close(Duration.ZERO);
    }
}
