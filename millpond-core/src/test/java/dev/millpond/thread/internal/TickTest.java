package dev.millpond.thread.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.config.Settings;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.testing.Hang;
import dev.millpond.testing.TestClock;
import dev.millpond.thread.ThreadPoolSettings;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ticks a pool by hand. */
class TickTest {
    private static final long HOUR = Duration.ofHours(1).toNanos();

    private final TestClock clock = new TestClock();
    private final Hang hang = new Hang();
    private final WorkerPool pool = Unwatched.pool(Settings.defaults().with(ThreadPoolSettings.MAX_THREADS, 1), clock);

    private long tickAfter(long nanos, long ofWhichPaused) {
        clock.jump(Duration.ofNanos(nanos));
        return pool.tick.run(clock.nanoTime(), ofWhichPaused);
    }

    @AfterEach
    void close() {
        hang.release();
        pool.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPauseOfTheWholeProcessMakesNoTaskStuck(boolean seenBefore) {
        pool.execute(hang::enter);
        await().until(() -> hang.stuck() == 1);
        if (seenBefore) {
            tickAfter(1, 0);
        }

        tickAfter(HOUR, HOUR);
        tickAfter(Watched.USUAL_TICK, 0);
        assertThat(pool.stats().stuck()).isZero();

        tickAfter(HOUR, 0);
        assertThat(pool.stats().stuck()).isOne();
    }

    @Test
    void aPoolAboveItsMinimumIsTickedSeveralTimesInAShortKeepAlive() {
        pool.reconfigure(Unwatched.upTo(1).with(ThreadPoolSettings.KEEP_ALIVE, Duration.ofMillis(20)));
        pool.execute(hang::enter);
        await().until(() -> hang.stuck() == 1);

        assertThat(tickAfter(1, 0)).isEqualTo(Duration.ofMillis(5).toNanos());
    }

    @Test
    void ticksAreUrgentOnlyWhileTasksWaitAndRareWhenIdle() {
        pool.execute(hang::enter);
        await().until(() -> hang.stuck() == 1);
        tickAfter(1, 0);
        assertThat(tickAfter(1, 0)).isEqualTo(Watched.USUAL_TICK);

        pool.execute(() -> {});
        assertThat(tickAfter(1, 0)).isEqualTo(Watched.URGENT_TICK);

        hang.release();
        await().until(() -> tickAfter(1, 0) == Watched.QUIET_TICK);
    }
}
