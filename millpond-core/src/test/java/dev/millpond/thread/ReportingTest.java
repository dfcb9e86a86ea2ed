package dev.millpond.thread;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.internal.Monitor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Reports when listeners, log handlers or the monitor's ticks misbehave. */
class ReportingTest extends ThreadPoolFixture {
    private final Logger root = Logger.getLogger("dev.millpond");
    private final boolean usedConsole = root.getUseParentHandlers();

    @BeforeEach
    void keepThousandsOfLinesOffTheConsole() {
        root.setUseParentHandlers(false);
    }

    @AfterEach
    void restoreConsole() {
        root.setUseParentHandlers(usedConsole);
    }

    private static void failTasks(ThreadPool pool, int count) {
        RuntimeException failure = new IllegalStateException();
        for (int i = 0; i < count; i++) {
            pool.execute(() -> {
                throw failure;
            });
        }
    }

    private static PoolListener onFailure(Runnable action) {
        return new PoolListener() {
            @Override
            public void onTaskFailure(String pool, String task, Throwable failure) {
                action.run();
            }
        };
    }

    @Test
    void closeWaitsUntilASlowListenerHasHeardEveryFailure() {
        AtomicInteger count = new AtomicInteger();
        ThreadPool pool = start(builder().listener(onFailure(() -> {
            LockSupport.parkNanos(1_000_000);
            count.incrementAndGet();
        })));
        failTasks(pool, 2500);
        pool.close();

        assertThat(count).hasValue(2500);
    }

    @Test
    void closeGivesUpOnAListenerThatHangsAndCountsWhatItDropped() {
        ThreadPool pool =
                start(ThreadPool.builder().name(name).maxThreads(1).clock(clock).listener(onFailure(hang::enter)));
        failTasks(pool, 1);
        until(() -> hang.stuck() == 1);
        failTasks(pool, 10);
        pool.close();

        // A change of health may be dropped too.
        assertThat(log.lines()).anyMatch(line -> line.matches(".*: 1\\d events and 0 log lines were dropped.*"));
    }

    @Test
    void closeEndsThoughALogHandlerBlocks() throws Exception {
        Handler blocked = new Handler() {
            @Override
            public void publish(LogRecord record) {
                hang.enter();
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        root.addHandler(blocked);
        try {
            ThreadPool pool = start(builder());
            failTasks(pool, 3);
            until(() -> hang.stuck() > 0);

            assertThat(get(inBackground(() -> {
                                pool.close();
                                return pool.isTerminated();
                            })
                            .result()))
                    .isTrue();
            assertThat(heard.closes).hasValue(1);
        } finally {
            root.removeHandler(blocked);
        }
    }

    @Test
    void ticksThatThrowAreLoggedOnceAndDegradeHealthUntilOneWorks() {
        AtomicBoolean broken = new AtomicBoolean();
        MonotonicClock unreliable = () -> {
            if (broken.get()) {
                throw new IllegalStateException("no time");
            }
            return 0;
        };
        ThreadPool pool = start(builder().clock(unreliable));
        until(() -> liveThreads().stream().anyMatch(thread -> thread.getState() == Thread.State.WAITING));
        broken.set(true);
        for (int i = 0; i < 3; i++) {
            Monitor.tickNow(unreliable);
        }
        assertThat(pool.health()).isEqualTo(Health.DEGRADED);
        assertThat(pool.stats().health()).isEqualTo(Health.DEGRADED);

        broken.set(false);
        Monitor.tickNow(unreliable);
        assertThat(pool.health()).isEqualTo(Health.HEALTHY);
        pool.close();
        assertThat(heard.health).startsWith(Health.DEGRADED, Health.HEALTHY);
        assertThat(log.lines()).singleElement().asString().contains("upkeep failed");
    }
}
