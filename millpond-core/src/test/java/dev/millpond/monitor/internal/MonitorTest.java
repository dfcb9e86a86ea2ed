package dev.millpond.monitor.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.monitor.MonotonicClock;
import dev.millpond.pool.Pool;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class MonitorTest {
    private static Set<Thread> monitors() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("millpond-monitor"))
                .collect(Collectors.toSet());
    }

    private static Monitor.Watch watch(Watched pool) {
        return new Monitor.Watch(PoolClock.of(MonotonicClock.SYSTEM), pool, false);
    }

    @Test
    void oneDaemonServesAllPoolsAndEndsWithTheLast() throws Exception {
        Set<Thread> others = monitors();
        // A copy of the library of its own, which no other test's pool can keep running.
        URL classes = Pool.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader copy = new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader())) {
            Object builder = copy.loadClass(Pool.class.getName())
                    .getMethod("ofItems", Supplier.class)
                    .invoke(null, (Supplier<Object>) Object::new);
            builder.getClass().getMethod("minSize", int.class).invoke(builder, 0);
            List<AutoCloseable> pools = new ArrayList<>();
            while (pools.size() < 100) {
                pools.add((AutoCloseable) builder.getClass().getMethod("build").invoke(builder));
            }
            Set<Thread> started = monitors();
            started.removeAll(others);
            assertThat(started).singleElement().matches(Thread::isDaemon);

            for (AutoCloseable pool : pools) {
                assertThat(started).allMatch(Thread::isAlive);
                pool.close();
            }

            assertThat(started).noneMatch(Thread::isAlive);
        }
    }

    @Test
    void aTickThatThrowsIsTriedAgain() {
        AtomicInteger ticks = new AtomicInteger();
        Monitor.Watch watch = watch((now, paused) -> {
            ticks.incrementAndGet();
            throw new OutOfMemoryError("pretend");
        });
        watch.start();
        try {
            await().until(() -> ticks.get() >= 2);
        } finally {
            watch.cancel();
        }
    }

    @Test
    void wakingBringsADistantTickForward() {
        AtomicInteger ticks = new AtomicInteger();
        Monitor.Watch watch = watch((now, paused) -> {
            ticks.incrementAndGet();
            return 3600 * Watched.QUIET_TICK;
        });
        watch.start();
        try {
            await().until(() -> ticks.get() == 1);
            watch.wake();
            await().until(() -> ticks.get() == 2);
        } finally {
            watch.cancel();
        }
    }
}
