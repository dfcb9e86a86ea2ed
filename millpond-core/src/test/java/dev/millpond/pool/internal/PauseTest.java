package dev.millpond.pool.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.config.Settings;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.ResourceFactory;
import dev.millpond.pool.internal.slot.Slot;
import dev.millpond.pool.internal.state.Partition;
import dev.millpond.testing.Hang;
import dev.millpond.testing.LogCapture;
import dev.millpond.testing.TestClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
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

    private Lender<Object> start(String name, Settings settings, MonotonicClock clock) {
        return Lender.start(factory, new PoolSpec(name, settings, clock, null, List.of(), null), false);
    }

    /** Moves the clock as a freeze does: no tick sees the new time without hearing of the pause. */
    private static void freeze(Lender<Object> lender, TestClock clock, Duration time) {
        synchronized (lender.entries().partition.watch) {
            clock.jump(time);
            lender.entries().tick(clock.nanoTime(), time.toNanos());
        }
    }

    @Test
    void aPauseIsNoOverload() throws Exception {
        TestClock clock = new TestClock();
        Settings settings = Settings.defaults()
                .with(PoolSettings.MAX_SIZE, 1)
                .with(PoolSettings.TARGET_WAIT, Duration.ofMillis(20));
        Lender<Object> lender = start("shedding", settings, clock);
        LeasingPool<Object> pool = new LeasingPool<>(lender);
        pool.acquire();
        var waiter = pool.acquireAsync();
        clock.advance(Duration.ofMillis(100));

        freeze(lender, clock, Duration.ofSeconds(2));
        clock.advance(Duration.ofMillis(100));

        assertThat(pool.stats().shed()).isZero();
        assertThat(waiter).isNotDone();
        pool.close(Duration.ZERO);
    }

    @Test
    void aPauseOfAnHourCostsOneCheckOneMessageAndNoFalseLeak() throws Exception {
        TestClock clock = new TestClock();
        Settings settings = Settings.defaults()
                .with(PoolSettings.MAX_SIZE, 1)
                .with(PoolSettings.MAX_LIFETIME, Duration.ZERO)
                .with(PoolSettings.LEAK_THRESHOLD, Duration.ofSeconds(10))
                .with(PoolSettings.RECLAIM_AFTER, Duration.ofSeconds(20));
        try (LogCapture log = new LogCapture("paused")) {
            Lender<Object> lender = start("paused", settings, clock);
            Slot<Object> slot = lender.acquire();
            long stamp = slot.stamp();
            clock.advance(Duration.ofSeconds(1));

            freeze(lender, clock, Duration.ofHours(1));
            clock.advance(Duration.ofSeconds(1));

            assertThat(slot.isLent(stamp)).isTrue();
            slot.release(stamp);
            for (int i = 0; i < 5; i++) {
                lender.acquire().release(slot.stamp());
                clock.advance(Duration.ofMillis(100));
            }
            new PoolOperations<>(lender.engine()).close(Duration.ZERO);
            assertThat(checks).hasValue(1);
            assertThat(log.lines()).singleElement().asString().contains("stood still for 3600.0 s");
        }
    }

    @Test
    void aBorrowerNoticesThatTheMonitorHasStoodStill() throws Exception {
        TestClock clock = new TestClock();
        Lender<Object> lender = start("frozen", Settings.defaults().with(PoolSettings.MAX_SIZE, 1), clock);
        Slot<Object> slot = lender.acquire();
        slot.release(slot.stamp());
        lender.entries().partition.watch.cancel();

        clock.jump(Duration.ofMillis(500));

        assertThat(lender.acquire()).isSameAs(slot);
        assertThat(checks).hasValue(1);
        assertThat(new PoolOperations<>(lender.engine()).stats().borrows()).isEqualTo(2);
        new PoolOperations<>(lender.engine()).close(Duration.ZERO);
    }

    @Test
    void aWaiterGetsNoUncheckedResourceFromAHolderThatWakesBeforeTheMonitor() throws Exception {
        TestClock clock = new TestClock();
        Lender<Object> lender = start("waking", Settings.defaults().with(PoolSettings.MAX_SIZE, 1), clock);
        PoolOperations<Object> pool = new PoolOperations<>(lender.engine());
        Slot<Object> slot = lender.acquire();
        FutureTask<Slot<Object>> waiter = new FutureTask<>(lender::acquire);
        new Thread(waiter).start();
        await().until(() -> pool.stats().waiting() == 1);
        synchronized (lender.entries().partition.watch) {
            clock.jump(Duration.ofSeconds(3));

            slot.release(slot.stamp());

            assertThat(waiter.get()).isSameAs(slot);
            assertThat(checks).hasValue(1);
        }
        pool.close(Duration.ZERO);
    }

    @Test
    void aFreezeDuringAResetDoesNotCountTowardsItsLimit() throws Exception {
        TestClock clock = new TestClock();
        Hang server = new Hang();
        Lender<Object> lender = start("resetting", Settings.defaults().with(PoolSettings.MAX_SIZE, 1), clock);
        Slot<Object> slot = lender.acquire();
        assertThat(slot.beginReturn(slot.stamp())).isTrue();
        Thread closer = new Thread(() -> slot.finishAfter(resource -> server.enter()));
        closer.start();
        await().until(() -> server.stuck() == 1);

        freeze(lender, clock, Duration.ofMinutes(1));
        clock.advance(Duration.ofSeconds(4));
        assertThat(new PoolOperations<>(lender.engine()).stats().inUse()).isEqualTo(1);
        server.release();
        closer.join();

        assertThat(lender.acquire()).isSameAs(slot);
        assertThat(server.interrupts()).isZero();
        new PoolOperations<>(lender.engine()).close(Duration.ZERO);
    }

    @Test
    void aTickThatIsItselfFrozenJudgesNoAge() throws Exception {
        TestClock clock = new TestClock();
        Settings settings = Settings.defaults().with(PoolSettings.RECLAIM_AFTER, Duration.ofSeconds(20));
        Lender<Object> lender = start("refrozen", settings, clock);
        Slot<Object> slot = lender.acquire();
        long stamp = slot.stamp();
        clock.advance(Duration.ofSeconds(1));
        Partition<Object> partition = lender.entries().partition;
        partition.watch.cancel();
        clock.jump(Duration.ofMinutes(1));

        lender.engine().enter((state, now) -> state.touch(partition).tick(0, true, now));

        assertThat(slot.isLent(stamp)).isTrue();
        slot.release(stamp);
        new PoolOperations<>(lender.engine()).close(Duration.ZERO);
    }
}
