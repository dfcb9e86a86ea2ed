package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.config.Settings;
import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.WorkloadStats;
import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.pool.internal.Invariants;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Most waiters here are futures, which are in the queue as soon as they are made. */
class WorkloadTest extends KeyedFixture {
    private static final Workload WEB = Workload.named("web");
    private static final Workload BATCH = Workload.named("batch");

    private WorkloadStats stats(String workload) {
        return (keyed != null ? keyed : pool)
                .stats().workloads().stream()
                        .filter(each -> each.name().equals(workload))
                        .findFirst()
                        .orElseThrow();
    }

    private List<CompletableFuture<Lease<Widget>>> flood(String workload, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> pool.workload(workload).acquireAsync())
                .toList();
    }

    private List<Lease<Widget>> hold(String workload, int count) throws InterruptedException {
        List<Lease<Widget>> leases = new ArrayList<>();
        while (leases.size() < count) {
            leases.add(pool.workload(workload).acquire());
        }
        return leases;
    }

    private void startFull(int size, Workload... workloads) {
        start(builder(size, size).validateAfter(seconds(3600)).workloads(workloads));
    }

    @Test
    void aReserveIsOpenAndIdleWhileAFloodHoldsAllThatItCan() throws Exception {
        start(builder(0, 10).workloads(WEB.withReserve(3), BATCH));
        var flood = flood("batch", 50);
        await(() -> stats("batch").inUse() == 7 && pool.stats().size() == 10);

        for (int i = 0; i < 20; i++) {
            result(flood.get(i)).close();
            assertThat(stats("batch").inUse()).isEqualTo(7);
            assertThat(pool.tryAcquire()).isEmpty();
        }

        factory.onCreate = widget -> hang.enter();
        for (int i = 0; i < 3; i++) {
            assertThat(pool.workload("web").tryAcquire()).isPresent();
        }
        assertThat(pool.workload("web").tryAcquire()).isEmpty();
    }

    @Test
    void aReserveStaysReadyThroughAQuietSpell() {
        start(builder(1, 10).idleTimeout(seconds(1)).workloads(WEB.withReserve(3)));
        await(() -> pool.stats().size() == 4);

        pass(seconds(10), millis(250));

        assertThat(pool.stats().created()).isEqualTo(4);
        assertThat(pool.stats().idle()).isEqualTo(4);
    }

    @Test
    void othersWaitForANewResourceAndLeaveTheReadyOnesAlone() throws Exception {
        start(builder(1, 10).workloads(WEB.withReserve(2)));
        await(() -> pool.stats().idle() == 3);
        factory.onCreate = widget -> hang.enter();
        borrow(1);

        var second = pool.acquireAsync();

        assertThat(stats("default").waiting()).isEqualTo(1);
        hang.release();
        result(second);
        assertThat(pool.stats().idle()).isEqualTo(2);
    }

    @Test
    void theFirstBorrowerDoesNotWaitUntilTheReservesAreCreated() throws Exception {
        factory.onCreate = widget -> {
            if (widget.id > 1) {
                hang.enter();
            }
        };
        pool = builder(0, 10).workloads(WEB.withReserve(5)).build();

        assertThat(result(pool.acquireAsync()).get().id).isEqualTo(1);
    }

    @Test
    void theSizingPolicyKeepsTheReserveBesideSteadyHolders() throws Exception {
        start(builder(0, 10).idleTimeout(seconds(1)).workloads(WEB.withReserve(3), BATCH));
        hold("batch", 4);

        pass(seconds(10), millis(250));

        assertThat(pool.stats().size()).isEqualTo(7);
    }

    @Test
    void aFloodOfTheFavouredWorkloadDoesNotStopAnother() throws Exception {
        startFull(6, WEB.withReserve(2), BATCH);
        var web = flood("web", 100);
        flood("batch", 100);

        for (int i = 0; i < 10; i++) {
            result(web.get(i)).close();
        }

        assertThat(stats("batch").inUse()).as("half of what is shared").isEqualTo(2);
        assertThat(stats("web").inUse()).isEqualTo(4);
    }

    @Test
    void workloadsTakeTurnsAtOneResource() throws Exception {
        startFull(1, WEB, BATCH);
        var web = flood("web", 2);
        clock.jump(millis(1));
        var batch = flood("batch", 1);
        clock.jump(millis(1));
        var lateWeb = flood("web", 1);

        result(web.get(0)).close();
        result(web.get(1)).close();

        result(batch.get(0));
        assertThat(lateWeb.get(0)).isNotDone();
    }

    @Test
    void eachQueueIsFirstComeFirstServedForThreadsAndFuturesAlike() throws Exception {
        startFull(4, BATCH.withMax(1));
        LeaseSource<Widget> batch = pool.workload("batch");
        Lease<Widget> lease = batch.acquire();
        List<Future<Lease<Widget>>> waiters = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            waiters.add(i % 2 == 0 ? waiter(batch::acquire) : batch.acquireAsync());
        }

        for (int i = 0; i < 6; i++) {
            lease.close();
            assertThat(batch.tryAcquire()).as("nobody overtakes").isEmpty();
            lease = result(waiters.get(i));
            assertThat(stats("batch").waiting()).isEqualTo(5 - i);
        }
    }

    @Test
    void aWorkloadWithSlowHoldersIsStillServedBesideAFlood() throws Exception {
        startFull(2, BATCH.withTimeout(seconds(600)));
        borrow(1);
        Lease<Widget> lease = hold("batch", 1).get(0);
        var plain = pool.acquireAsync();
        clock.jump(seconds(1));
        var batch = flood("batch", 3);

        lease.close();
        lease = result(batch.get(0));
        clock.advance(seconds(14));
        lease.close();

        result(plain);
    }

    @Test
    void aWaiterThatReservesHoldBackCausesNoChecksAndNoMissForOthers() throws Exception {
        start(builder(3, 3).validateAfter(millis(0)).workloads(WEB.withReserve(2), BATCH));
        hold("batch", 1);
        flood("batch", 5);
        int checks =
                factory.made.stream().mapToInt(widget -> widget.checks.get()).sum();

        pass(seconds(5), millis(100));

        assertThat(factory.made.stream().mapToInt(widget -> widget.checks.get()).sum())
                .isEqualTo(checks);
        for (int i = 0; i < 10; i++) {
            pool.workload("web").tryAcquire().orElseThrow().close();
        }
    }

    @Test
    void aWorkloadThatIsRemovedAndAddedAgainKeepsItsMaximum() throws Exception {
        startFull(3, BATCH);
        List<Lease<Widget>> held = borrow(3);
        flood("batch", 3);

        pool.removeWorkload("batch");
        pool.addWorkload(BATCH.withMax(1));
        held.forEach(Lease::close);

        assertThat(stats("batch").inUse()).isZero();
        assertThat(stats("default").inUse()).isEqualTo(3);
    }

    @Test
    void aKeyWithNothingGetsAPlaceThatIsOnlyKeptInReserve() throws Exception {
        keyed = keyed(10, 4).workloads(WEB.withReserve(2)).build();
        borrow("a", 2);

        assertThat(result(keyed.acquireAsync("b", seconds(20))).get()).isNotNull();
    }

    @Test
    void waitersAtTheirMaximumDoNotGrowThePool() {
        start(builder(0, 10).workloads(BATCH.withMax(2)));
        flood("batch", 30);
        await(() -> stats("batch").inUse() == 2);

        pass(seconds(20), millis(500));

        assertThat(pool.stats().created()).isEqualTo(2);
    }

    @Test
    void aWorkloadHasItsOwnTimeoutAndItsErrorNamesIt() throws Exception {
        startFull(3, WEB.withReserve(1), BATCH.withTimeout(seconds(2)));
        borrow(2);
        Future<Lease<Widget>> batch = waiter(pool.workload("batch")::acquire);
        Future<Lease<Widget>> plain = waiter();

        clock.advance(seconds(2));

        assertThat(failure(batch))
                .isInstanceOf(PoolTimeoutException.class)
                .hasMessageContainingAll(
                        "to workload batch within 2.0 s",
                        "exhausted, but for the reserves of other workloads",
                        "other workloads have 1 in reserve");
        assertThat(plain).isNotDone();
        assertThat(stats("batch").timeouts()).isEqualTo(1);
        assertThat(stats("default").timeouts()).isZero();
    }

    @Test
    void theDefaultWorkloadTakesLimitsLikeAnyOther() throws Exception {
        startFull(3, Workload.named(Workload.DEFAULT).withMax(1).withTimeout(seconds(1)));
        borrow(1);
        Future<Lease<Widget>> second = waiter();

        clock.advance(seconds(1));

        assertThat(failure(second)).hasMessageContainingAll("workload default within 1.0 s", "maximum of 1");
    }

    @Test
    void aHolderAtTheMaximumThatBorrowsAgainIsToldOfTheDeadlock() throws Exception {
        startFull(4, BATCH.withMax(1));
        borrow(1);
        Future<Lease<Widget>> nested = waiter(() -> hold("batch", 2).get(0));

        clock.advance(seconds(30));

        assertThat(failure(nested))
                .hasMessageContainingAll("workload batch", "at its maximum of 1, in a deadlock", "\"waiter\"")
                .hasMessageNotContaining(Thread.currentThread().getName() + '"');
    }

    @Test
    void aFloodDoesNotUseUpTheWaitingRoomOfOthers() throws Exception {
        start(builder(1, 1).maxWaiters(2).workloads(WEB, BATCH));
        var batch = flood("batch", 4);

        var web = flood("web", 2);

        assertThat(failure(batch.get(3))).hasMessageContainingAll("of workload batch", "maxWaiters");
        assertThat(web).noneMatch(Future::isDone);
        assertThat(stats("batch").refused()).isEqualTo(1);
    }

    @Test
    void aWaiterWhoseResourceFailsItsLastLookKeepsItsPlaceAndItsDeadline() throws Exception {
        WidgetFactory looking = new WidgetFactory() {
            @Override
            public boolean isLendable(Widget widget) {
                return !widget.dead;
            }
        };
        start(Pool.builder(looking).name(name).clock(clock).maxSize(1).workloads(BATCH.withTimeout(seconds(10))));
        Lease<Widget> lease = pool.workload("batch").acquire();
        var first = pool.workload("batch").acquireAsync();
        clock.jump(millis(100));
        var second = pool.workload("batch").acquireAsync();
        looking.onCreate = widget -> hang.enter();
        lease.get().dead = true;

        lease.close();
        await(() -> hang.stuck() == 1 && stats("batch").waiting() == 2);
        assertThat(stats("batch").borrows()).isEqualTo(1);
        hang.release();

        result(first);
        assertThat(second).isNotDone();
    }

    @Test
    void aBrokenResourceFreesItsWorkloadsShare() throws Exception {
        startFull(3, BATCH.withMax(1));
        Lease<Widget> lease = pool.workload("batch").acquire();
        var next = pool.workload("batch").acquireAsync();

        lease.repair(new IOException("broken"));

        result(next);
        assertThat(stats("batch").inUse()).isEqualTo(1);
    }

    @Test
    void aReclaimedLeaseFreesItsWorkloadsShare() throws Exception {
        start(builder(3, 3).reclaimAfter(seconds(5)).workloads(BATCH.withMax(1)));
        hold("batch", 1);
        var next = pool.workload("batch").acquireAsync();

        clock.advance(seconds(6));

        result(next);
    }

    @Test
    void reservesShrinkInProportionUnderAPolicysLimit() throws Exception {
        start(builder(0, 10)
                .sizingPolicy(() -> sample -> new SizingDecision(5, 5, "half"))
                .workloads(WEB.withReserve(4)));
        await(() -> pool.stats().limit() == 5);

        flood("default", 10);

        await(() -> stats("default").inUse() == 3 && pool.stats().size() == 5);
        hold("web", 2);
    }

    @Test
    void reservesShrinkInProportionWhenTheServerIsFull() throws Exception {
        factory.refusal = Refusal.BUSY;
        factory.onCreate = widget -> {
            if (factory.open.get() >= 4) {
                throw new IOException("too many clients");
            }
        };
        start(builder(0, 10).workloads(WEB.withReserve(5)));
        await(() -> pool.stats().createFailures() > 0 && pool.stats().creating() == 0);
        int size = pool.stats().size();

        flood("default", 10);

        await(() -> stats("default").inUse() == size / 2);
        assertThat(pool.workload("web").tryAcquire()).isPresent();
    }

    @Test
    void whenReservesFillThePoolOthersAreRefusedAtOnce() throws Exception {
        startFull(2, WEB.withReserve(1), BATCH.withReserve(1));

        assertThatThrownBy(pool::acquire)
                .isInstanceOf(PoolRefusedException.class)
                .hasMessageContainingAll("workload default", "the reserves of other workloads leave it no room");
    }

    @Test
    void whatDoesNotFitIsRefusedAndChangesNothing() {
        startFull(4, WEB.withReserve(3));
        Settings before = pool.settings();

        assertThatThrownBy(() -> pool.addWorkload(BATCH.withReserve(2)))
                .hasMessage("workloads: the reserves (5 in all) must not exceed maxSize (4)");
        assertThatThrownBy(() -> pool.resize(1, 2)).hasMessageContaining("reserves (3 in all)");
        assertThatThrownBy(() -> pool.addWorkload(WEB.withReserve(3).withMax(2)))
                .hasMessage("workloads: the reserve of web (3) must not exceed its max (2)");
        assertThatThrownBy(() -> pool.workload("Web"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("Pool " + name + " has no workload \"Web\"; it has default, web");
        assertThatThrownBy(() -> pool.removeWorkload("batch")).hasMessageContaining("no workload \"batch\"");
        assertThatThrownBy(() -> BATCH.withMax(0)).hasMessage("max must be 1 or more, but is 0");
        for (String bad : List.of(" ", "a\nb", "x".repeat(65))) {
            assertThatThrownBy(() -> Workload.named(bad)).hasMessageContaining("1 to 64 printable characters");
        }
        assertThat(pool.settings()).isEqualTo(before);
    }

    @Test
    void aPoolHasAStatedNumberOfWorkloads() {
        startFull(1);
        IntStream.range(0, 64).forEach(i -> pool.addWorkload(Workload.named("w" + i)));

        assertThatThrownBy(() -> pool.addWorkload(WEB)).hasMessageContaining("at most 64");
    }

    @Test
    void aReserveAddedUnderLoadFillsAsLeasesEnd() throws Exception {
        startFull(3);
        List<Lease<Widget>> held = borrow(3);
        var waiting = pool.acquireAsync();

        pool.addWorkload(WEB.withReserve(1));

        assertThat(stats("default").inUse()).isEqualTo(3);
        held.get(0).close();
        assertThat(pool.stats().idle()).isEqualTo(1);
        held.get(1).close();
        result(waiting);
        assertThat(pool.workload("web").tryAcquire()).isPresent();
    }

    @Test
    void aRaisedMaximumServesItsWaitersAtOnce() throws Exception {
        startFull(3, BATCH.withMax(1));
        var batch = flood("batch", 3);

        pool.addWorkload(BATCH.withMax(2));

        result(batch.get(1));
        assertThat(stats("batch")).isEqualTo(new WorkloadStats("batch", 0, 2, 2, 1, 2, 0, 0, 0, millis(0)));
    }

    @Test
    void theBorrowersOfARemovedWorkloadCarryOnInOrderAsPlainOnes() throws Exception {
        startFull(1, BATCH);
        LeaseSource<Widget> batch = pool.workload("batch");
        Lease<Widget> lease = batch.acquire();
        List<Future<Lease<Widget>>> waiters = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            clock.jump(millis(1));
            waiters.add((i % 3 == 1 ? pool : batch).acquireAsync());
        }

        pool.removeWorkload("batch");

        Invariants.check(pool);
        for (Future<Lease<Widget>> next : waiters) {
            lease.close();
            lease = result(next);
        }
        lease.close();
        assertThat(batch.tryAcquire()).isPresent();
        assertThat(pool.stats().workloads()).isEmpty();
        await(() -> log.lines().stream().anyMatch(line -> line.contains("workload batch was removed")));
    }

    @Test
    void aPoolWhoseWorkloadsHaveGoneTakesTheFastPathAgain() throws Exception {
        try (Pool<Object> objects = Pool.builder(Object::new).workloads(WEB).build()) {
            objects.acquire().close();
            assertThat(Invariants.takesFastPath(objects)).isFalse();

            objects.removeWorkload("web");

            assertThat(Invariants.takesFastPath(objects)).isTrue();
        }
    }

    @Test
    void inAKeyedPoolTheLimitsHoldWithinEachKeyAndTheFiguresAreSums() throws Exception {
        keyed = keyed(3, 10).clock(clock).workloads(BATCH.withMax(2)).build();
        KeyedLeaseSource<String, Widget> batch = keyed.workload("batch");
        for (String key : List.of("a", "a", "b", "b")) {
            batch.acquire(key);
        }

        assertThat(batch.acquireAsync("a")).isNotDone();
        keyed.acquire("a");

        assertThat(stats("batch").inUse()).isEqualTo(4);
        assertThat(stats("batch").waiting()).isEqualTo(1);
        assertThat(stats("default").inUse()).isEqualTo(1);
    }

    @Test
    void aFloodOverSeveralKeysThatFillsTheTotalLeavesEachItsReserve() throws Exception {
        keyed = keyed(10, 8)
                .clock(clock)
                .workloads(WEB.withReserve(2), BATCH.withTimeout(seconds(600)))
                .build();
        // One after another, or the keys would race for uneven shares of the total.
        for (String key : List.of("a", "a", "b", "b")) {
            keyed.workload("batch").acquire(key);
        }
        for (int i = 0; i < 20; i++) {
            var unused = keyed.workload("batch").acquireAsync(i % 2 == 0 ? "a" : "b");
        }
        await(() -> {
            clock.advance(millis(10));
            return keyed.stats().size() == 8;
        });
        for (int i = 0; i < 20; i++) {
            clock.advance(millis(100));
        }

        assertThat(keyed.stats().destroyed())
                .as("places are not traded back and forth")
                .isZero();
        for (String key : List.of("a", "b", "c")) {
            var web = keyed.workload("web").acquireAsync(key);
            await(() -> {
                clock.advance(millis(1));
                return web.isDone();
            });
            result(web);
        }
    }

    @Test
    void aReserveKeepsNoUnusedKeyAlive() throws Exception {
        keyed = keyed(5, 10)
                .clock(clock)
                .idleTimeout(seconds(1))
                .workloads(WEB.withReserve(2))
                .build();
        keyed.workload("web").acquire("a").close();

        await(() -> {
            clock.advance(seconds(1));
            return keyed.keyCount() == 0;
        });

        assertThat(stats("web").borrows()).isEqualTo(1);
    }

    @Test
    void aFreePlaceGoesToAKeysReserveBeforeAnotherKeysGrowth() throws Exception {
        keyed = keyed(10, 3).clock(clock).workloads(WEB.withReserve(1)).build();
        keyed.acquire("a");
        keyed.workload("web").acquire("b");
        keyed.workload("web").acquire("c");
        var more = List.of(keyed.acquireAsync("b"), keyed.acquireAsync("c"));
        var reserve = keyed.workload("web").acquireAsync("a");

        keyed.resize(0, 4);

        result(reserve);
        assertThat(more).noneMatch(Future::isDone);
    }

    @Test
    void aPolicyThatAimsLowTakesNoReserveWhileOthersWait() {
        AtomicInteger decisions = new AtomicInteger();
        start(builder(0, 3)
                .workloads(WEB.withReserve(1), BATCH)
                .sizingPolicy(() -> sample -> SizingDecision.of(1, "decision " + decisions.incrementAndGet())));
        flood("batch", 5);
        await(() -> pool.stats().size() == 3);

        await(() -> {
            clock.advance(millis(1));
            return decisions.get() > 5;
        });

        assertThat(pool.stats().size()).isEqualTo(3);
        assertThat(factory.attempts).hasValue(3);
    }
}
