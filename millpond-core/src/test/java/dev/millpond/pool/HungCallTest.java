package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.Health;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class HungCallTest extends PoolFixture {
    private Future<Lease<Widget>> borrowBehindAHungCreation(int max) {
        factory.onCreate = widget -> {
            if (widget.id == 1) {
                hang.enter();
            }
        };
        pool = builder(0, max).acquireTimeout(seconds(2)).build();
        Future<Lease<Widget>> borrow = waiter();
        await(() -> hang.stuck() == 1);
        return borrow;
    }

    @Test
    void anOverdueCreationGetsASecondAttemptBesideIt() throws Exception {
        Future<Lease<Widget>> borrow = borrowBehindAHungCreation(1);

        clock.advance(millis(999));
        assertThat(factory.attempts).hasValue(1);
        clock.advance(millis(1));

        assertThat(result(borrow).get().id).isEqualTo(2);
        assertThat(pool.stats().overdue()).isEqualTo(1);
    }

    @Test
    void aLateResultIsClosedIfThePoolIsFull() throws Exception {
        Future<Lease<Widget>> borrow = borrowBehindAHungCreation(1);
        clock.advance(seconds(1));
        result(borrow);

        hang.release();

        await(() -> pool.stats().destroyed() == 1);
        assertThat(factory.made)
                .filteredOn(Widget::isDestroyed)
                .extracting(widget -> widget.id)
                .containsExactly(1);
        assertThat(pool.stats().overdue()).isZero();
    }

    @Test
    void aLateResultIsAdoptedAndCheckedIfThereIsRoom() throws Exception {
        Future<Lease<Widget>> borrow = borrowBehindAHungCreation(2);
        clock.advance(seconds(1));
        result(borrow);

        hang.release();

        await(() -> pool.stats().idle() == 1);
        Widget late = pool.acquire().get();
        assertThat(late.id).isEqualTo(1);
        assertThat(late.checks).hasValue(1);
    }

    @Test
    void aCreationThatIsSlowAsUsualIsNotOverdue() throws Exception {
        factory.onCreate = widget -> clock.jump(millis(900));
        start(builder(1, 2));
        pool.acquire();
        factory.onCreate = widget -> hang.enter();
        assertThat(waiter()).isNotDone();

        clock.advance(millis(2600));
        assertThat(pool.stats().overdue()).isZero();
        clock.advance(millis(100));
        assertThat(pool.stats().overdue()).isEqualTo(1);
    }

    @Test
    void atTheCapOfOverdueCallsThePoolAbortsTheOldestAndProbesSlowly() throws Exception {
        factory.onCreate = widget -> hang.enter();
        pool = builder(1, 4).build();
        for (int i = 0; i < 120; i++) {
            clock.advance(seconds(1));
        }
        Future<Lease<Widget>> borrow = waiter(() -> pool.acquire(millis(1)));
        clock.advance(millis(1));

        assertThat(pool.stats().overdue()).isBetween(16, 30);
        assertThat(failure(borrow)).hasMessageContainingAll("creation hangs", "probes slowly");
        await(() -> hang.interrupts() > 0
                && hang.stuck() == pool.stats().overdue() + pool.stats().creating());

        factory.onCreate = WidgetFactory.NOTHING;
        clock.advance(seconds(1));
        clock.advance(seconds(20));
        assertThat(pool.acquire()).isNotNull();
    }

    @Test
    void whenEveryCheckHangsOneIsGivenUpEarlyAndTheRestAtTheirLimit() throws Exception {
        start(builder(4, 4));
        factory.onValidate = widget -> hang.enter();
        clock.advance(seconds(1));
        Future<Lease<Widget>> borrow = waiter();

        clock.advance(seconds(1));
        await(() -> hang.stuck() == 4);
        clock.advance(millis(10));

        assertThat(result(borrow).get().id).isEqualTo(5);
        assertThat(factory.made).filteredOn(widget -> widget.aborted).hasSize(1);

        clock.advance(seconds(5));
        await(() -> pool.stats().destroyed() == 4 && pool.stats().size() == 4);
        assertThat(factory.mostOpen).hasValue(4);
    }

    @Test
    void aHungDestructionIsAbortedAndItsPlaceUsedAgain() throws Exception {
        start(builder(1, 1));
        factory.onDestroy = widget -> hang.enter();
        pool.acquire().repair(new IOException());
        await(() -> hang.stuck() == 1);
        Future<Lease<Widget>> borrow = waiter();

        clock.advance(seconds(1));
        clock.advance(millis(10));
        await(() -> factory.made.get(0).aborted);
        assertThat(borrow).isNotDone();
        clock.advance(seconds(4));

        assertThat(result(borrow).get().id).isEqualTo(2);
        assertThat(pool.stats().overdue()).isPositive();
    }

    @Test
    void aPoolWhoseCallsAllHangDelaysNoOtherPool() throws Exception {
        start(builder(2, 4));
        Lease<Widget> lease = pool.acquire();
        WidgetFactory.Hook stuck = widget -> hang.enter();
        factory.onCreate = stuck;
        factory.onValidate = stuck;
        factory.onDestroy = stuck;
        factory.onAbort = stuck;
        lease.repair(new IOException());
        assertThat(waiter()).isNotDone();
        await(() -> hang.stuck() >= 2);

        try (Pool<Object> other =
                Pool.builder(Object::new).minSize(0).idleTimeout(millis(1)).build()) {
            other.acquire().close();
            await(() -> other.stats().destroyed() > 0);
            assertThat(hang.stuck()).isGreaterThanOrEqualTo(2);
        }
    }

    @Test
    void aCreationFarSlowerThanTheTimeoutGetsToFinish() {
        Map<Long, CountDownLatch> running = new ConcurrentHashMap<>();
        factory.onCreate = widget -> {
            long start = clock.nanoTime();
            CountDownLatch done = running.computeIfAbsent(start, time -> new CountDownLatch(1));
            try {
                done.await();
            } finally {
                running.remove(start);
            }
        };
        pool = builder(1, 1).build();

        await(() -> {
            running.forEach((start, done) -> {
                if (clock.nanoTime() - start >= seconds(100).toNanos()) {
                    done.countDown();
                }
            });
            clock.advance(seconds(1));
            return pool.stats().created() > 0;
        });

        assertThat(factory.attempts).hasValueLessThan(100);
    }

    @Test
    void aWholePoolOfHungChecksDoesNotHoldUpCreation() throws Exception {
        start(builder(32, 32));
        factory.onValidate = widget -> hang.enter();
        clock.advance(seconds(1));
        List<Future<Lease<Widget>>> borrows = new ArrayList<>();
        while (borrows.size() < 32) {
            borrows.add(waiter());
        }
        await(() -> hang.stuck() == 32);

        clock.advance(seconds(5));

        for (Future<Lease<Widget>> borrow : borrows) {
            assertThat(result(borrow).get().id).isGreaterThan(32);
        }
    }

    @Test
    void checksThatAreMerelySlowAreHurriedOnlyOnce() throws Exception {
        start(builder(1, 1));
        factory.onValidate = widget -> hang.enter();
        clock.advance(seconds(1));
        Future<Lease<Widget>> first = waiter();
        clock.advance(seconds(1));
        result(first).close();
        clock.advance(seconds(1));

        Future<Lease<Widget>> second = waiter();
        clock.advance(seconds(2));
        clock.advance(seconds(1));
        hang.release();

        assertThat(result(second).get().id).isEqualTo(2);
    }

    @Test
    void aResourceWhoseRepairHangsIsReplacedAndDestroyedOnlyWhenTheRepairReturns() throws Exception {
        factory.mends = true;
        factory.onRepair = widget -> hang.enter();
        start(builder(1, 1));
        Widget widget = factory.made.get(0);
        pool.acquire().repair(new IOException());
        await(() -> hang.stuck() == 1);

        clock.advance(seconds(5));
        assertThat(pool.acquire().get()).isNotSameAs(widget);
        await(() -> widget.aborted);
        assertThat(widget.isDestroyed()).isFalse();
        hang.release();

        await(widget::isDestroyed);
        assertThat(widget.resets).hasValue(0);
    }

    @Test
    void aBorrowerHalfWayToItsTimeoutStillCostsOnlyOneSlowCheck() throws Exception {
        start(builder(4, 4).acquireTimeout(seconds(4)));
        factory.onValidate = widget -> hang.enter();
        clock.advance(seconds(1));
        Future<Lease<Widget>> borrow = waiter();
        clock.advance(seconds(1));

        clock.jump(seconds(1));
        clock.advance(seconds(0));

        result(borrow);
        assertThat(pool.stats().broken()).isEqualTo(1);
    }

    @Test
    void aCreationThatThePoolInterruptedIsNotBlamedOnTheServer() {
        factory.onCreate = widget -> new CountDownLatch(1).await();
        pool = builder(1, 1).build();

        await(() -> {
            clock.advance(seconds(1));
            return pool.stats().createFailures() > 0;
        });

        assertThat(pool.stats().lastFailure()).isEmpty();
    }

    @Test
    void aCreationThatBecomesOverdueWhileThePoolClosesIsNoOutage() throws Exception {
        start(builder(1, 2));
        Lease<Widget> lease = pool.acquire();
        factory.onCreate = widget -> hang.enter();
        assertThat(pool.tryAcquire()).isEmpty();
        Future<Boolean> closing = inThread("closer", () -> {
            pool.close();
            return true;
        });
        await(() -> pool.health() == Health.DOWN);

        clock.advance(seconds(1));
        hang.release();
        lease.close();

        result(closing);
        assertThat(log.lines()).isEmpty();
    }

    @Test
    void aHungDestructionIsAbortedAtItsLimitThoughNobodyWaits() {
        start(builder(1, 1));
        factory.onDestroy = widget -> hang.enter();
        pool.renew();

        clock.advance(seconds(5));

        await(() -> factory.made.get(0).aborted);
    }

    @Test
    void anEmptyPoolThatHungDestructionsKeepFromCreatingIsDegraded() throws Exception {
        start(builder(0, 1));
        factory.onDestroy = widget -> hang.enter();
        int cap = 18; // Twice the maximum, and sixteen more.

        for (int i = 1; i <= cap; i++) {
            int hung = i;
            pool.acquire().repair(new IllegalStateException());
            await(() -> hang.stuck() == hung);
            clock.advance(seconds(5));
            await(() -> pool.stats().overdue() == hung && pool.stats().creating() == 0);
        }

        assertThat(pool.stats().size()).isZero();
        assertThat(pool.health()).isEqualTo(Health.DEGRADED);
    }

    @Test
    void aPoolWhoseOnlyResourceIsInAHungCheckIsDegraded() {
        start(builder(1, 1).keepaliveTime(seconds(10)));
        factory.onValidate = widget -> hang.enter();
        clock.advance(seconds(10));
        assertThat(pool.health()).isEqualTo(Health.HEALTHY);

        clock.advance(seconds(1));

        assertThat(pool.health()).isEqualTo(Health.DEGRADED);
    }
}
