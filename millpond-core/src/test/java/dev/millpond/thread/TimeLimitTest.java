package dev.millpond.thread;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.millpond.config.Settings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("FutureReturnValueIgnored")
class TimeLimitTest extends ThreadPoolFixture {
    private static final Duration SECOND = Duration.ofSeconds(1);

    @Test
    void aTaskExpiresAnywhereInTheQueueWhileEveryWorkerIsBlocked() throws Exception {
        ThreadPool pool = start(oneThread().clock(clock));
        occupy(pool, 1);
        Future<String> patient = pool.submit(() -> "ran");
        Sleeper never = new Sleeper();
        Future<?> hurried = pool.runTask(TaskOptions.named("report").withQueueTimeout(SECOND), never);

        clock.advance(Duration.ofMillis(999));
        assertThat(hurried.isDone()).isFalse();
        clock.advance(Duration.ofMillis(1));

        assertThat(failureOf(hurried))
                .isInstanceOfSatisfying(
                        TaskTimeoutException.class, e -> assertThat(e.started()).isFalse())
                .hasMessageContainingAll("report", "queueTimeout of 1.0 s", "1 of 1 threads busy");
        hang.release();
        assertThat(get(patient)).isEqualTo("ran");
        pool.close();
        assertThat(never.started.getCount()).isOne();
        assertThat(pool.stats()).extracting("timedOut", "cancelled", "failed").containsExactly(1L, 0L, 0L);
        assertThat(heard.failedTasks).containsExactly("report");
    }

    @Test
    void anOverrunIsInterruptedAndTheNextTaskIsNot() throws Exception {
        ThreadPool pool = start(oneThread().clock(clock));
        CountDownLatch started = new CountDownLatch(1);
        Future<?> slow = pool.runTask(TaskOptions.defaults().withRunTimeout(SECOND), () -> {
            started.countDown();
            while (!Thread.currentThread().isInterrupted()) {
                Thread.onSpinWait();
            }
        });
        Future<Boolean> next = pool.submit(Thread::interrupted);
        await(started);
        clock.advance(SECOND);

        assertThat(failureOf(slow))
                .isInstanceOfSatisfying(
                        TaskTimeoutException.class, e -> assertThat(e.started()).isTrue())
                .hasMessageContaining("runTimeout of 1.0 s");
        assertThat(get(next)).isFalse();
        assertThat(pool.stats())
                .extracting("timedOut", "cancelled", "completed")
                .containsExactly(1L, 0L, 1L);
    }

    @Test
    void aTaskCancelledWithoutAnInterruptStillHasItsRunTimeout() throws Exception {
        ThreadPool pool = start(oneThread().clock(clock));
        Sleeper runaway = new Sleeper();
        Future<?> future = pool.runTask(TaskOptions.defaults().withRunTimeout(SECOND), runaway);
        Future<Boolean> next = pool.submit(Thread::interrupted);
        await(runaway.started);
        future.cancel(false);
        clock.advance(SECOND);

        assertThat(get(next)).isFalse();
        assertThat(pool.stats()).extracting("timedOut", "cancelled").containsExactly(0L, 1L);
    }

    @Test
    void aTaskOfACompletionServiceNeverExpires() throws Exception {
        ThreadPool pool = start(oneThread().queueTimeout(SECOND).clock(clock));
        occupy(pool, 1);
        Future<String> hidden = new ExecutorCompletionService<String>(pool).submit(() -> "ran");
        clock.advance(SECOND);
        hang.release();
        pool.close();

        assertThat(hidden).isDone();
        assertThat(hidden.get()).isEqualTo("ran");
    }

    @Test
    void theLimitsOfAFinishedTaskTouchNothing() throws Exception {
        ThreadPool pool = start(oneThread().clock(clock));
        get(pool.runTask(TaskOptions.defaults().withQueueTimeout(SECOND).withRunTimeout(SECOND), () -> {}));
        occupy(pool, 1);
        clock.advance(Duration.ofSeconds(5));
        hang.release();
        pool.close();

        assertThat(hang.interrupts()).isZero();
        assertThat(pool.stats().timedOut()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"builder", "settings", "reconfigure"})
    void thePoolsLimitsHoldForEveryFormOfTaskHoweverTheyWereSet(String way) throws Exception {
        Settings limits = Settings.defaults()
                .with(ThreadPoolSettings.MAX_THREADS, 1)
                .with(ThreadPoolSettings.QUEUE_TIMEOUT, SECOND)
                .with(ThreadPoolSettings.RUN_TIMEOUT, Duration.ofSeconds(5));
        ThreadPoolBuilder builder = oneThread().clock(clock);
        ThreadPool pool = start(
                switch (way) {
                    case "builder" -> builder.queueTimeout(SECOND).runTimeout(Duration.ofSeconds(5));
                    case "settings" -> builder.settings(limits);
                    default -> builder;
                });
        if (way.equals("reconfigure")) {
            pool.reconfigure(limits);
        }
        occupy(pool, 1);
        FutureTask<String> foreign = new FutureTask<>(() -> "late");
        pool.execute(foreign);
        List<Future<?>> own =
                List.of(pool.submit(() -> 1), pool.submit(() -> {}), pool.submit(() -> {}, 1), pool.runTask(() -> {}));
        Future<String> exempt = pool.callTask(TaskOptions.defaults().withQueueTimeout(Duration.ZERO), () -> "ran");
        Future<String> stage = CompletableFuture.supplyAsync(() -> "ran", pool);

        clock.advance(SECOND);
        own.forEach(future -> assertThat(failureOf(future)).isInstanceOf(TaskTimeoutException.class));
        until(foreign::isCancelled);
        clock.advance(Duration.ofSeconds(4));
        until(() -> hang.interrupts() == 1);
        hang.release();
        assertThat(get(exempt)).isEqualTo("ran");
        assertThat(get(stage)).isEqualTo("ran");
    }

    @Test
    void aCallbackThatHangsDelaysNoOtherDeadline() {
        ThreadPool pool = start(oneThread());
        occupy(pool, 1);
        TaskOptions soon = TaskOptions.defaults().withQueueTimeout(Duration.ofMillis(50));
        Thread test = Thread.currentThread();
        pool.runTask(soon, () -> {}).whenComplete((result, failure) -> {
            if (Thread.currentThread() != test) {
                hang.enter();
            }
        });

        assertThat(failureOf(pool.runTask(soon, () -> {}))).isInstanceOf(TaskTimeoutException.class);
    }

    @Test
    void aLimitOutOfRangeIsRefusedByName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TaskOptions.defaults().withRunTimeout(Duration.ofSeconds(-1)))
                .withMessageContaining("runTimeout");
    }
}
