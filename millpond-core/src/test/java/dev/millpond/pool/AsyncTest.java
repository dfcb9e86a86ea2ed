package dev.millpond.pool;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.pool.internal.Invariants;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class AsyncTest extends KeyedFixture {
    private static final Executor REFUSING = task -> {
        throw new RejectedExecutionException("full");
    };

    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

    private Lease<Widget> startExhausted() throws InterruptedException {
        start(builder(1, 1));
        return pool.acquire();
    }

    private void awaitAllBack() {
        await(() -> pool.stats().inUse() == 0);
        assertThat(pool.stats().waiting()).isZero();
        assertThat(pool.stats().destroyed()).isZero();
    }

    private static int use(Lease<Widget> lease) {
        try (lease) {
            return lease.get().id;
        }
    }

    static Stream<Named<Consumer<CompletableFuture<?>>>> waysToGiveUp() {
        return Stream.of(
                Named.of("cancel", future -> future.cancel(true)),
                Named.of("fail", future -> future.completeExceptionally(new TimeoutException())),
                Named.of("complete", future -> future.complete(null)),
                Named.of("orTimeout", future -> {
                    var unused = future.orTimeout(1, TimeUnit.NANOSECONDS);
                }));
    }

    @Test
    void anIdleResourceCompletesTheFutureAtOnce() {
        start(builder(1, 1));
        assertThat(pool.acquireAsync().thenApply(AsyncTest::use)).isCompletedWithValue(1);

        pool.addWorkload(Workload.named("web"));
        assertThat(pool.workload("web").acquireAsync(seconds(1), REFUSING)).isCompleted();
    }

    @Test
    void aResourceThatIsDueForACheckIsCheckedAndADeadOneReplaced() throws Exception {
        start(builder(1, 1));
        factory.made.get(0).dead = true;
        clock.jump(seconds(1));

        assertThat(result(pool.acquireAsync()).get().id).isEqualTo(2);
    }

    @Test
    void deadlinesHoldInAnyOrder() throws Exception {
        startExhausted();
        var patient = pool.acquireAsync();
        var middling = pool.acquireAsync(seconds(2));
        var hasty = pool.acquireAsync(seconds(1));

        clock.advance(millis(999));
        assertThat(pool.stats().waiting()).isEqualTo(3);
        clock.advance(millis(1));

        assertThat(failure(hasty)).isInstanceOf(PoolTimeoutException.class).hasMessageContaining("within 1.0 s");
        assertThat(pool.stats().waiting()).isEqualTo(2);
        clock.advance(seconds(1));
        assertThat(failure(middling)).isInstanceOf(PoolTimeoutException.class);
        assertThat(patient).isNotDone();
        assertThat(failure(pool.acquireAsync(Duration.ZERO))).isInstanceOf(PoolTimeoutException.class);
        assertThat(pool.stats().timeouts()).isEqualTo(3);
    }

    @Test
    void closingFailsTheWaitersAndLaterBorrowers() throws Exception {
        startExhausted();
        var waiting = pool.acquireAsync();

        pool.close(Duration.ZERO);

        assertThat(failure(waiting)).isInstanceOf(PoolClosedException.class);
        assertThat(failure(pool.acquireAsync())).isInstanceOf(PoolClosedException.class);
        assertThat(failure(pool.callAsync(CompletableFuture::completedFuture))).isInstanceOf(PoolClosedException.class);
    }

    @ParameterizedTest
    @MethodSource("waysToGiveUp")
    void givingUpFreesThePlaceInTheQueue(Consumer<CompletableFuture<?>> giveUp) throws Exception {
        start(builder(1, 1).maxWaiters(1));
        Lease<Widget> lease = pool.acquire();
        var borrow = pool.acquireAsync();
        var next = borrow.handle((nothing, failure) -> List.of(pool.acquireAsync()));

        giveUp.accept(borrow);

        assertThat(result(next).get(0)).as("the borrow that its callback makes").isNotDone();
        assertThat(pool.stats().waiting()).isEqualTo(1);
        Invariants.check(pool);
        lease.close();
        result(result(next).get(0));
        assertThat(pool.stats().timeouts() + pool.stats().refused()).isZero();
    }

    @ParameterizedTest
    @MethodSource("waysToGiveUp")
    void givingUpOnADependentStageGivesUpTheBorrow(Consumer<CompletableFuture<?>> giveUp) throws Exception {
        Lease<Widget> lease = startExhausted();

        giveUp.accept(pool.acquireAsync().thenApply(AsyncTest::use));

        await(() -> pool.stats().waiting() == 0);
        lease.close();
        awaitAllBack();
    }

    @ParameterizedTest
    @MethodSource("waysToGiveUp")
    void aStageThatIsGivenUpInItsExecutorsQueueLosesNoLease(Consumer<CompletableFuture<?>> giveUp) {
        start(builder(1, 1));

        giveUp.accept(pool.acquireAsync().thenApplyAsync(AsyncTest::use, tasks::add));

        awaitAllBack();
    }

    @Test
    void oneStageOfTwoThatIsCancelledLeavesTheBorrowToTheOther() throws Exception {
        Lease<Widget> lease = startExhausted();
        var borrow = pool.acquireAsync();
        var used = borrow.thenApply(AsyncTest::use);

        borrow.thenRun(() -> {}).cancel(true);
        lease.close();

        assertThat(result(used)).isEqualTo(1);
    }

    @Test
    void aLeaseThatIsInUseIsNotTakenBackWithItsStage() {
        start(builder(1, 1));
        var borrow = pool.acquireAsync();
        var work = borrow.thenCompose(lease -> new CompletableFuture<>().thenApply(lease.get()::equals));

        work.cancel(true);

        assertThat(borrow.join().get()).isNotNull();
        assertThat(pool.stats().inUse()).isEqualTo(1);
    }

    @Test
    void aLeaseThatWasTakenBackSaysSo() {
        start(builder(1, 1));
        var borrow = pool.acquireAsync();

        var unused = borrow.thenAcceptAsync(AsyncTest::use, REFUSING);

        awaitAllBack();
        assertThatThrownBy(borrow.join()::get).hasMessageContaining("the stage that it was for was given up");
    }

    @Test
    void aStageWhoseExecutorRefusesLaterLosesNoLease() throws Exception {
        Lease<Widget> lease = startExhausted();
        var stage = pool.acquireAsync().thenApplyAsync(AsyncTest::use, REFUSING);

        lease.close();

        assertThat(failure(stage)).isInstanceOf(RejectedExecutionException.class);
        awaitAllBack();
    }

    @Test
    void theGivenExecutorCompletesTheFuture() throws Exception {
        Lease<Widget> lease = startExhausted();
        var served = pool.acquireAsync(seconds(5), tasks::add);
        var late = pool.acquireAsync(seconds(5), tasks::add);

        lease.close();
        clock.advance(seconds(5));

        await(() -> tasks.size() == 2);
        assertThat(List.of(served, late)).noneMatch(Future::isDone);
        tasks.forEach(Runnable::run);
        assertThat(served).isCompleted();
        assertThat(late).isCompletedExceptionally();
    }

    @Test
    void ifTheExecutorRefusesTheLeaseGoesBackAndTheFutureFails() throws Exception {
        Lease<Widget> lease = startExhausted();
        var late = pool.acquireAsync(seconds(1), REFUSING);
        var served = pool.acquireAsync(seconds(5), REFUSING);

        clock.advance(seconds(1));
        lease.close();

        assertThat(failure(late)).isInstanceOf(PoolTimeoutException.class);
        assertThat(failure(served)).isInstanceOf(RejectedExecutionException.class);
        awaitAllBack();
    }

    @Test
    void aLeaseThatIsStuckInTheExecutorGoesBackWhenTheFutureIsCancelled() throws Exception {
        Lease<Widget> lease = startExhausted();
        var borrow = pool.acquireAsync(seconds(5), tasks::add);
        lease.close();
        await(() -> tasks.size() == 1);

        borrow.cancel(true);

        awaitAllBack();
        Lease<Widget> next = pool.acquire();
        tasks.remove().run();
        assertThat(next.get()).isNotNull();
    }

    @Test
    void aLongChainOfCallbacksRunsOnHelpersWithAShallowStack() throws Exception {
        Lease<Widget> lease = startExhausted();
        Set<String> threads = ConcurrentHashMap.newKeySet();
        AtomicInteger served = new AtomicInteger();
        List<CompletableFuture<Boolean>> inOrder = new ArrayList<>();
        for (int i = 0; i < 100_000; i++) {
            int place = i;
            inOrder.add(pool.acquireAsync().thenApply(next -> {
                threads.add(Thread.currentThread().getName());
                boolean shallow = place % 1000 != 999 || new Throwable().getStackTrace().length < 30;
                try (next) {
                    return served.getAndIncrement() == place && shallow;
                }
            }));
        }

        lease.close();

        await(() -> served.get() == 100_000 && pool.stats().inUse() == 0);
        assertThat(inOrder).allMatch(CompletableFuture::join);
        assertThat(threads).allMatch(thread -> thread.startsWith("millpond-" + name + "-helper-"));
    }

    @Test
    void callbacksThatBlockTakeABoundedNumberOfThreadsAndDelayNoTimeout() throws Exception {
        Lease<Widget> lease = startExhausted();
        for (int i = 0; i < 10; i++) {
            var unused = pool.acquireAsync().thenApply(AsyncTest::use).thenRun(hang::enter);
        }
        lease.close();
        await(() -> hang.stuck() == 1 && pool.stats().waiting() == 8);
        var late = pool.acquireAsync(seconds(1));

        clock.advance(seconds(1));

        assertThat(failure(late)).isInstanceOf(PoolTimeoutException.class);
        assertThat(hang.stuck()).isBetween(1, 2);
        hang.release();
        awaitAllBack();
    }

    @Test
    void anEventLoopThatHoldsEverythingIsNotAccusedOfADeadlock() throws Exception {
        start(builder(2, 2));
        assertThat(List.of(pool.acquireAsync(), pool.acquireAsync())).allMatch(Future::isDone);

        assertThat(failure(pool.acquireAsync(Duration.ZERO)))
                .hasMessageContaining("an asynchronous borrower for")
                .hasMessageNotContaining("deadlock");
    }

    @Test
    void aLeakReportShowsWhereTheBorrowBegan() throws Exception {
        start(builder(1, 1).leakThreshold(seconds(5)));
        Lease<Widget> lease = pool.acquire();
        var leaked = pool.acquireAsync();
        lease.close();
        result(leaked);

        clock.advance(seconds(6));

        await(() -> !log.records().isEmpty());
        assertThat(log.records().get(0).getThrown()).hasStackTraceContaining("aLeakReportShowsWhereTheBorrowBegan");
    }

    @Test
    void callAsyncGivesTheResourceBackWhenTheWorkEnds() throws Exception {
        start(builder(1, 1));
        CompletableFuture<String> work = new CompletableFuture<>();
        CompletableFuture<String> call = pool.callAsync(widget -> work);
        assertThat(pool.stats().inUse()).isEqualTo(1);

        work.complete("done");

        assertThat(call).isCompletedWithValue("done");
        awaitAllBack();
        assertThat(factory.made.get(0).resets).hasValue(1);
    }

    @Test
    void aCancelledCallKeepsItsResourceUntilItsWorkEnds() throws Exception {
        start(builder(1, 1));
        CompletableFuture<String> work = new CompletableFuture<>();
        var running = pool.callAsync(widget -> work);
        AtomicInteger begun = new AtomicInteger();
        var waiting = pool.callAsync(widget -> completedFuture(begun.incrementAndGet()));

        waiting.cancel(true);
        running.cancel(true);

        assertThat(work).isNotDone();
        assertThat(pool.tryAcquire()).isEmpty();
        work.complete("late");
        awaitAllBack();
        assertThat(begun).hasValue(0);
    }

    @Test
    void workThatFailsHasItsResourceCheckedOrRepaired() throws Exception {
        start(builder(1, 1));
        Exception harmless = new Exception("no such row");
        IOException fatal = new IOException("reset by peer");

        assertThat(failure(pool.callAsync(widget -> {
                    throw harmless;
                })))
                .isSameAs(harmless);
        assertThat(failure(pool.callAsync(widget -> null))).hasMessageContaining("the work's stage");
        assertThat(result(pool.<Integer>callAsync(widget -> completedFuture(widget.checks.get()))))
                .isEqualTo(2);
        assertThat(failure(pool.callAsync(
                        widget -> CompletableFuture.failedFuture(fatal).thenRun(() -> {}))))
                .isSameAs(fatal);

        assertThat(result(pool.<Integer>callAsync(widget -> completedFuture(widget.id))))
                .isEqualTo(2);
    }

    @Test
    void aResetThatHangsHoldsUpNeitherTheWorksThreadNorItsResult() throws Exception {
        start(builder(1, 1));
        factory.resetBlocks = true;
        factory.onReset = widget -> hang.enter();

        Future<Boolean> doneAtOnce = inThread(
                "loop", () -> pool.callAsync(widget -> completedFuture(1)).isDone());

        assertThat(result(doneAtOnce).booleanValue()).isTrue();

        assertThat(pool.tryAcquire()).isEmpty();
        hang.release();
        awaitAllBack();
    }

    @Test
    void callsOneAfterAnotherNeedOneResource() throws Exception {
        start(builder(1, 10));

        for (int i = 0; i < 100; i++) {
            result(pool.callAsync(CompletableFuture::completedFuture));
        }

        assertThat(pool.stats().created()).isEqualTo(1);
    }

    @Test
    void aCopyThatIsCancelledAndAnObserverThatThrowsLeaveTheLeaseAlone() throws Exception {
        Lease<Widget> lease = startExhausted();
        var copied = pool.acquireAsync();
        var observed = pool.acquireAsync();
        var observer = observed.thenRun(() -> Integer.parseInt("no number"));

        copied.copy().cancel(true);
        lease.close();

        assertThat(use(result(copied))).isEqualTo(1);
        assertThat(failure(observer)).isInstanceOf(NumberFormatException.class);
        assertThat(use(result(observed))).isEqualTo(1);
    }

    @Test
    void aLeaseThatGoesAstrayInAChainIsTakenBackButNotOneWhoseResourceIsInUse() throws Exception {
        start(builder(2, 2));
        Widget inUse = pool.acquireAsync().join().get();
        Lease<Widget> lease = pool.acquire();
        completedFuture(1)
                .thenCompose(one -> pool.acquireAsync())
                .thenApply(AsyncTest::use)
                .cancel(true);

        lease.close();

        await(() -> {
            System.gc();
            clock.advance(millis(100));
            return pool.stats().idle() == 1
                    && log.lines().stream().anyMatch(line -> line.contains("nobody used or closed"));
        });
        assertThat(inUse.isDestroyed()).isFalse();
    }

    @Test
    void callbacksThatWaitForEachOtherStillEnd() throws Exception {
        startExhausted();
        List<CompletableFuture<?>> retries = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            retries.add(pool.acquireAsync(millis(50))
                    .exceptionally(failure -> pool.acquireAsync(millis(50)).join()));
        }

        await(() -> {
            clock.advance(millis(50));
            return retries.stream().allMatch(Future::isDone);
        });
    }

    @Test
    void aKeyedPoolLendsAsynchronouslyToo() throws Exception {
        keyed = keyed(1, 1).clock(clock).build();
        Lease<Widget> first = result(keyed.acquireAsync("a"));
        var late = keyed.acquireAsync("a", seconds(1));
        var other = keyed.callAsync("b", widget -> completedFuture(widget.id));

        clock.advance(seconds(1));
        assertThat(failure(late)).isInstanceOf(PoolTimeoutException.class);
        first.close();

        assertThat(result(other)).isEqualTo(2);
        keyed.close();
        assertThat(failure(keyed.acquireAsync("a"))).isInstanceOf(PoolClosedException.class);
    }
}
