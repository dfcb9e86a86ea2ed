package dev.millpond.thread;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.thread.internal.Invariants;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("FutureReturnValueIgnored")
class InOrderTest extends ThreadPoolFixture {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final List<String> order = new CopyOnWriteArrayList<>();

    private Task noting(String name) {
        return () -> order.add(name);
    }

    private void block(OrderedExecutor key) {
        int expected = hang.stuck() + 1;
        key.execute(hang::enter);
        until(() -> hang.stuck() == expected);
    }

    @Test
    void equalKeysWaitForEachOtherAndOtherKeysDoNot() throws Exception {
        ThreadPool pool = start(builder().minThreads(3));
        block(pool.inOrder(List.of(1)));
        pool.inOrder(new ArrayList<>(List.of(1))).runTask(noting("second"));
        Future<?> third = pool.inOrder(List.of(1)).runTask(noting("third"));
        get(pool.inOrder(List.of(2)).runTask(noting("other")));
        assertThat(pool.stats().queued()).isEqualTo(2);

        hang.release();
        get(third);
        assertThat(order).containsExactly("other", "second", "third");
        assertThatThrownBy(() -> pool.inOrder(null)).hasMessage("key");
    }

    @Test
    void theOrderHoldsThroughAFailureACrashACancellationAndAnExpiry() throws Exception {
        ThreadPool pool = start(builder().clock(clock));
        OrderedExecutor key = pool.inOrder("key");
        block(key);
        Future<?> failed = key.runTask(() -> {
            throw new IOException();
        });
        key.runTask(noting("a"));
        key.execute(() -> {
            throw new AssertionError();
        });
        key.runTask(noting("b"));
        key.runTask(noting("cancelled")).cancel(true);
        Future<?> expired = key.runTask(TaskOptions.defaults().withQueueTimeout(SECOND), noting("expired"));
        Future<?> last = key.runTask(noting("c"));
        clock.advance(SECOND);
        assertThat(failureOf(expired)).isInstanceOf(TaskTimeoutException.class);

        hang.release();
        get(last);
        assertThat(order).containsExactly("a", "b", "c");
        assertThat(failureOf(failed)).isInstanceOf(IOException.class);
        assertThat(pool.stats().crashes()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theNextTaskWaitsUntilOneThatWasStoppedHasReallyReturned(boolean byCancelling) throws Exception {
        ThreadPool pool = start(builder().clock(clock).minThreads(3));
        OrderedExecutor key = pool.inOrder("key");
        Future<?> stopped = key.runTask(TaskOptions.defaults().withRunTimeout(SECOND), () -> {
            hang.enter();
            order.add("returned");
        });
        until(() -> hang.stuck() == 1);
        if (byCancelling) {
            stopped.cancel(true);
        } else {
            clock.advance(SECOND);
        }
        until(stopped::isDone);
        Future<Boolean> next =
                key.submit(() -> order.add("next") && Thread.currentThread().isInterrupted());
        get(pool.runTask(noting("other")));

        hang.release();
        assertThat(get(next)).as("interrupted").isFalse();
        assertThat(order).containsExactly("other", "returned", "next");
    }

    @Test
    void aHotKeyGivesOthersATurn() throws Exception {
        ThreadPool pool = start(oneThread());
        occupy(pool, 1);
        AtomicInteger hot = new AtomicInteger();
        for (int i = 0; i < 10_000; i++) {
            pool.inOrder("hot").execute(hot::incrementAndGet);
        }
        Future<Integer> cold = pool.inOrder("cold").submit(hot::get);
        Future<Integer> plain = pool.submit(hot::get);

        hang.release();
        assertThat(get(cold)).isBetween(1, 64);
        assertThat(get(plain)).isBetween(1, 64);
    }

    @Test
    void aKeyWithSlowTasksGivesOthersATurnAfterEach() throws Exception {
        ThreadPool pool = start(oneThread());
        occupy(pool, 1);
        for (int i = 0; i < 3; i++) {
            pool.inOrder("slow").execute(() -> {
                for (long start = System.nanoTime(); System.nanoTime() - start < 200_000; ) {
                    Thread.onSpinWait();
                }
                order.add("slow");
            });
        }
        pool.runTask(noting("plain"));

        hang.release();
        settle(pool);
        assertThat(order).containsExactly("slow", "plain", "slow", "slow");
    }

    @Test
    void waitingTasksFillTheQueuesCapacityAndLeaveTheFreeWorkersToOthers() throws Exception {
        ThreadPool pool = start(builder().maxThreads(2).queueCapacity(3));
        OrderedExecutor hot = pool.inOrder("hot");
        block(hot);
        hot.runTask(noting("1"));
        Future<?> second = hot.runTask(noting("2"));
        hot.runTask(noting("3"));
        assertThatThrownBy(() -> hot.runTask(noting("refused")))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessageContainingAll("behind others of their key", "3 tasks queued");

        block(pool.inOrder("cold"));
        assertThatThrownBy(() -> pool.execute(() -> {})).hasMessageContaining("is full");
        assertThatThrownBy(() -> pool.inOrder("third").execute(() -> {})).hasMessageContaining("is full");
        assertThat(Invariants.keysOf(pool)).isEqualTo(2);

        second.cancel(false);
        Future<?> last = hot.runTask(noting("4"));
        hang.release();
        get(last);
        assertThat(order).containsExactly("1", "3", "4");
    }

    @Test
    void withNoQueueAKeyIsFreeOnceItsResultIsSeen() throws Exception {
        ThreadPool pool = start(oneThread().queueCapacity(0));
        CountDownLatch go = new CountDownLatch(1);
        CompletableFuture<?> first = pool.inOrder("key").runTask(go::await);
        // The callback runs on the worker, before that has let go of the key.
        CompletableFuture<?> second =
                first.thenCompose(done -> pool.inOrder("key").runTask(noting("second")));
        go.countDown();
        get(second);
        assertThat(order).containsExactly("second");
    }

    @ParameterizedTest
    @ValueSource(strings = {"WAIT", "CALLER_RUNS"})
    void aSubmitterThatOverflowsWaitsAndNeverJumpsTheOrder(Overflow overflow) throws Exception {
        ThreadPool pool = start(oneThread().queueCapacity(1).overflow(overflow));
        OrderedExecutor key = pool.inOrder("key");
        block(key);
        key.runTask(noting("queued"));
        var submitter = inBackground(() -> key.runTask(noting("overflowed"))).blocked();

        hang.release();
        get(get(submitter.result()));
        assertThat(order).containsExactly("queued", "overflowed");
        assertThat(pool.stats().ranOnCaller()).isZero();
    }

    @Test
    void idleKeysAreForgotten() throws Exception {
        ThreadPool pool = start(builder());
        for (int key = 0; key < 50_000; key++) {
            pool.inOrder(key).execute(() -> {});
        }
        Object key = new Object();
        Future<?> kept = pool.inOrder(key).runTask(() -> {});
        WeakReference<Object> weakKey = new WeakReference<>(key);
        key = null;

        until(() -> Invariants.keysOf(pool) == 0);
        awaitCollected(weakKey);
        assertThat(kept).isDone();
    }

    @Test
    void keysWhoseTasksWereAllCancelledHoldNothing() throws Exception {
        ThreadPool pool = start(oneThread().queueCapacity(2));
        occupy(pool, 1);
        Future<?> live = pool.runTask(noting("live"));
        for (int key = 0; key < 1000; key++) {
            pool.inOrder(key).runTask(noting("cancelled")).cancel(false);
        }
        assertThat(Invariants.keysOf(pool)).isZero();
        assertThat(Invariants.cellsOf(pool)).isLessThan(100);

        hang.release();
        get(live);
        settle(pool);
        assertThat(order).containsExactly("live");
    }

    @Test
    void closingRunsEveryLineToItsEndEvenAfterACrash() {
        ThreadPool pool = start(oneThread());
        block(pool.inOrder("a"));
        pool.inOrder("a").execute(() -> {
            throw new AssertionError();
        });
        for (int i = 0; i < 200; i++) {
            pool.inOrder(i % 2 == 0 ? "a" : "b").runTask(noting("ran"));
        }
        pool.shutdown();
        assertThatThrownBy(() -> pool.inOrder("a").execute(() -> {})).hasMessageContaining("is shut down");

        hang.release();
        pool.close();
        assertThat(order).hasSize(200);
    }

    @Test
    void shutdownNowHandsBackEachKeysTasksInOrder() {
        ThreadPool pool = start(oneThread());
        block(pool.inOrder("running"));
        List<Future<?>> futures = new ArrayList<>();
        for (String key : List.of("running", "queued")) {
            futures.add(pool.inOrder(key).runTask(noting(key + 1)));
            pool.inOrder(key).execute(() -> order.add(key + 2));
            futures.add(pool.inOrder(key).runTask(noting(key + 3)));
        }

        pool.shutdownNow().forEach(Runnable::run);
        assertThat(futures).allMatch(Future::isCancelled);
        assertThat(order).hasSize(6).containsSequence("running1", "running2", "running3");
        assertThat(order).containsSequence("queued1", "queued2", "queued3");
    }

    @Test
    void randomTasksOfManyKeysNeverOverlapOrOvertake() throws Exception {
        OrderStress.run(
                start(builder().minThreads(4).maxThreads(4).queueCapacity(50).overflow(Overflow.WAIT)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"WAIT", "CALLER_RUNS"})
    void aSubmitterThatWaitsBehindItsKeyHoldsUpNobodyElse(Overflow overflow) throws Exception {
        ThreadPool pool =
                start(builder().clock(clock).minThreads(3).queueCapacity(1).overflow(overflow));
        OrderedExecutor hot = pool.inOrder("hot");
        block(hot);
        hot.runTask(noting("hot"));
        inBackground(() -> hot.runTask(noting("hot"))).blocked();

        get(get(inBackground(() -> pool.inOrder("cold").runTask(noting("cold"))).result()));
        get(get(inBackground(() -> pool.runTask(noting("plain"))).result()));
        assertThat(order).containsExactly("cold", "plain");
    }

    @Test
    void aSubmitterGetsInWhenItsKeyIsFreeThoughAnEarlierOneStillWaitsBehindAnother() throws Exception {
        ThreadPool pool = start(
                builder().minThreads(2).queueCapacity(0).overflow(Overflow.WAIT).overflowTimeout(Duration.ofHours(1)));
        block(pool.inOrder("hot"));
        CountDownLatch go = new CountDownLatch(1);
        pool.inOrder("warm").runTask(go::await);
        inBackground(() -> pool.inOrder("hot").runTask(noting("hot"))).blocked();
        var later =
                inBackground(() -> pool.inOrder("warm").runTask(noting("warm"))).blocked();

        go.countDown();
        get(get(later.result()));
        assertThat(order).containsExactly("warm");
    }

    @Test
    void cancelledTasksDoNotPileUpBehindABlockedOne() {
        ThreadPool pool = start(builder());
        OrderedExecutor key = pool.inOrder("key");
        block(key);
        key.runTask(noting("live"));
        Future<?> cancelled = key.runTask(noting("cancelled"));
        cancelled.cancel(false);
        WeakReference<Object> weak = new WeakReference<>(cancelled);
        cancelled = null;
        for (int i = 0; i < 10; i++) {
            key.runTask(noting("cancelled")).cancel(false);
        }
        awaitCollected(weak);
        assertThat(pool.stats().queued()).isOne();
    }
}
