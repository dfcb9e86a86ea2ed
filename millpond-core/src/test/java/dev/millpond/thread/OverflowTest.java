package dev.millpond.thread;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.millpond.monitor.Health;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("FutureReturnValueIgnored")
class OverflowTest extends ThreadPoolFixture {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 600})
    void aPoolHoldsExactlyItsThreadsAndItsQueue(int capacity) {
        ThreadPool pool = start(builder().maxThreads(8).queueCapacity(capacity).clock(clock));
        for (int i = 0; i < 8 + capacity; i++) {
            pool.execute(hang::enter);
        }
        until(() -> hang.stuck() == 8);

        assertThatThrownBy(() -> pool.submit(() -> 1))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessage(
                        "Thread pool %s is full: 8 of 8 threads busy (maxThreads 8), %d tasks queued (queueCapacity %d), 0 completed",
                        name, capacity, capacity);
        assertThat(pool.stats()).extracting("refused", "health").containsExactly(1L, Health.SATURATED);
    }

    @Test
    void withNoQueueATaskMayFollowAsSoonAsTheLastHasItsResult() throws Exception {
        ThreadPool pool = start(oneThread().queueCapacity(0));
        for (int i = 0; i < 2000; i++) {
            assertThat(get(pool.submit(() -> "ran"))).isEqualTo("ran");
        }
    }

    @Test
    void waitingSubmittersGetInInTheOrderThatTheyCame() throws Exception {
        ThreadPool pool = start(oneThread().queueCapacity(1).overflow(Overflow.WAIT));
        occupy(pool, 1);
        pool.execute(() -> {});
        AtomicInteger turn = new AtomicInteger();
        List<Background<Integer>> waiters = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            waiters.add(
                    inBackground(() -> get(pool.submit(turn::getAndIncrement))).blocked());
        }
        assertThat(pool.stats().queued()).isOne();
        hang.release();

        for (int i = 0; i < 5; i++) {
            assertThat(get(waiters.get(i).result())).isEqualTo(i);
        }
    }

    @ParameterizedTest
    @CsvSource({"timeout, was still full after 30.0 s", "shutdown, is shut down", "interrupt, was interrupted"})
    void aWaitForRoomEndsInARefusalThatSaysWhy(String cause, String message) throws Exception {
        ThreadPool pool =
                start(oneThread().queueCapacity(0).overflow(Overflow.WAIT).clock(clock));
        occupy(pool, 1);
        Background<Throwable> waiter = inBackground(() -> {
                    Throwable refusal = catchThrowable(() -> pool.execute(() -> {}));
                    assertThat(Thread.interrupted()).isEqualTo(cause.equals("interrupt"));
                    return refusal;
                })
                .blocked();

        switch (cause) {
            case "timeout" -> clock.advance(Duration.ofSeconds(30));
            case "shutdown" -> pool.shutdown();
            default -> waiter.thread().interrupt();
        }

        assertThat(get(waiter.result()))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessageContaining(message);
    }

    @Test
    void theCallerRunsWhatOverflowsAndGetsOnlyItsErrors() throws Exception {
        ThreadPool pool = start(oneThread().queueCapacity(0).overflow(Overflow.CALLER_RUNS));
        occupy(pool, 1);

        assertThat(pool.submit(Thread::currentThread)).isCompletedWithValue(Thread.currentThread());
        assertThat(pool.runTask(() -> {
                    throw new IOException();
                }))
                .isCompletedExceptionally();
        assertThatThrownBy(() -> pool.execute(() -> {
                    throw new LinkageError();
                }))
                .isInstanceOf(LinkageError.class);
        assertThat(pool.stats())
                .extracting("ranOnCaller", "completed", "failed", "refused", "crashes")
                .containsExactly(3L, 1L, 2L, 0L, 0L);
        until(() -> heard.failures.size() == 2);
    }

    @Test
    void aRunTimeoutHoldsOnTheCallerAndLeavesItUninterrupted() {
        ThreadPool pool = start(oneThread().queueCapacity(0).overflow(Overflow.CALLER_RUNS));
        occupy(pool, 1);
        Future<?> future = pool.runTask(TaskOptions.defaults().withRunTimeout(Duration.ofMillis(5)), () -> {
            while (!Thread.currentThread().isInterrupted()) {
                Thread.onSpinWait();
            }
        });

        assertThat(Thread.interrupted()).isFalse();
        assertThat(failureOf(future)).isInstanceOf(TaskTimeoutException.class);
    }

    /** Each submitter has one task at a time, and there is a worker for each, so the pool is never full. */
    @ParameterizedTest
    @EnumSource(Overflow.class)
    void racingSubmittersNeverOverflowAPoolThatHasRoom(Overflow overflow) throws Exception {
        int submitters = 4;
        ThreadPool pool =
                start(builder().maxThreads(submitters).queueCapacity(0).overflow(overflow));
        List<Background<Boolean>> racers = new ArrayList<>();
        for (int i = 0; i < submitters; i++) {
            racers.add(inBackground(() -> {
                for (int round = 0; round < 5_000; round++) {
                    // A submitter that had to wait for room would be refused at once.
                    Thread.currentThread().interrupt();
                    Future<?> task = pool.submit(() -> {});
                    Thread.interrupted();
                    get(task);
                }
                return true;
            }));
        }

        for (Background<Boolean> racer : racers) {
            assertThat(get(racer.result())).isTrue();
        }
        assertThat(pool.stats().ranOnCaller()).isZero();
    }
}
