package dev.millpond.thread;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.Health;
import dev.millpond.testing.Hang;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored")
class StuckTaskTest extends ThreadPoolFixture {
    @Test
    void aLongTaskIsReportedOnceWithItsNameAndStack() throws Exception {
        ThreadPool pool = start(builder().clock(clock));
        pool.runTask(TaskOptions.named("nightly export"), hang::enter);
        until(() -> hang.stuck() == 1);
        clock.advance(Duration.ofSeconds(59));
        assertThat(pool.health()).isEqualTo(Health.HEALTHY);

        for (int i = 0; i < 3; i++) {
            clock.advance(Duration.ofSeconds(61));
        }
        until(() -> !heard.stuck.isEmpty());
        assertThat(pool.stats()).extracting("stuck", "health").containsExactly(1, Health.DEGRADED);
        assertThat(get(pool.submit(() -> "beside it"))).isEqualTo("beside it");
        hang.release();
        pool.close();

        assertThat(heard.stuck).singleElement().satisfies(stuck -> {
            assertThat(stuck.report())
                    .contains("nightly export", name + "-1", "120.0 s")
                    .doesNotContain("deadlock");
            assertThat(stuck.stack()).anyMatch(frame -> frame.getClassName().equals(Hang.class.getName()));
        });
        assertThat(log.lines()).hasSize(1);
        assertThat(pool.stats().stuck()).isZero();
    }

    @Test
    void theReportSaysWhenAllWorkersAtTheMaximumWait() throws Exception {
        ThreadPool pool = start(builder().minThreads(2).maxThreads(2).clock(clock));
        CountDownLatch both = new CountDownLatch(2);
        for (int i = 0; i < 2; i++) {
            pool.runTask(() -> {
                both.countDown();
                await(both);
                pool.runTask(() -> {}).get();
            });
        }
        until(() -> both.getCount() == 0 && pool.stats().queued() == 2);
        clock.advance(Duration.ofSeconds(60));

        until(() -> heard.stuck.size() == 2);
        assertThat(heard.stuck.get(0).report())
                .contains("2 tasks queued", "All threads at the maximum", "nothing has completed for 60.0 s");
    }

    @Test
    void aBusyWorkerIsNotStuckAndZeroTurnsReportsOff() throws Exception {
        ThreadPool pool = start(oneThread().clock(clock));
        for (int i = 0; i < 3; i++) {
            Hang task = new Hang();
            pool.execute(task::enter);
            until(() -> task.stuck() == 1);
            clock.advance(Duration.ofSeconds(40));
            assertThat(pool.stats().stuck()).isZero();
            task.release();
        }

        pool.reconfigure(pool.settings().with(ThreadPoolSettings.STUCK_THRESHOLD, Duration.ZERO));
        occupy(pool, 1);
        clock.advance(Duration.ofDays(1));
        assertThat(pool.stats().stuck()).isZero();
    }
}
