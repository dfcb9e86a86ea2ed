package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.monitor.Health;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class WaitingTest extends PoolFixture {
    @Test
    void waitersAreServedInOrderAndANewcomerCannotOvertakeThem() throws Exception {
        start(builder(1, 1));
        Lease<Widget> lease = pool.acquire();
        List<Future<Lease<Widget>>> waiters = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            waiters.add(waiter());
        }
        clock.advance(millis(1));

        for (Future<Lease<Widget>> next : waiters) {
            assertThat(next).isNotDone();
            lease.close();
            assertThat(pool.tryAcquire()).isEmpty();
            lease = result(next);
        }
        assertThat(pool.stats().totalWait()).isEqualTo(millis(8));
    }

    @Test
    void aWaiterThatHasJustArrivedIsWokenToo() throws Exception {
        start(builder(2, 2));
        List<Lease<Widget>> leases = borrow(2);
        Future<Lease<Widget>> first = waiter();
        Future<Lease<Widget>> second = waiter();

        leases.forEach(Lease::close);

        assertThat(result(first).get()).isNotSameAs(result(second).get());
    }

    @Test
    void theDeadlineHoldsWhileACheckHangs() {
        start(builder(1, 1).acquireTimeout(seconds(1)));
        factory.onValidate = widget -> hang.enter();
        clock.advance(seconds(1));
        Future<Lease<Widget>> borrow = waiter();
        await(() -> hang.stuck() == 1);
        factory.onCreate = widget -> hang.enter();

        clock.advance(millis(999));
        assertThat(borrow).isNotDone();
        clock.advance(millis(1));

        assertThat(failure(borrow)).isInstanceOf(PoolTimeoutException.class).hasMessageContaining("unreachable");
        assertThat(pool.stats().timeouts()).isEqualTo(1);
    }

    @Test
    void anInterruptEndsTheWaitAndCostsNoResource() throws Exception {
        start(builder(1, 1));
        Lease<Widget> lease = pool.acquire();
        CompletableFuture<Thread> thread = new CompletableFuture<>();
        Future<Lease<Widget>> borrow = waiter(() -> {
            thread.complete(Thread.currentThread());
            return pool.acquire();
        });

        result(thread).interrupt();

        assertThat(failure(borrow)).isInstanceOf(InterruptedException.class);
        lease.close();
        assertThat(pool.tryAcquire()).isPresent();
    }

    @Test
    void aThreadThatIsAlreadyInterruptedIsRefused() {
        start(builder(1, 1));
        Thread.currentThread().interrupt();

        assertThatThrownBy(pool::acquire).isInstanceOf(InterruptedException.class);
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void waitersPastTheCapAreRefusedAtOnce() throws Exception {
        start(builder(1, 1).maxWaiters(10));
        pool.acquire();
        for (int i = 0; i < 10; i++) {
            assertThat(waiter()).isNotDone();
        }

        assertThatThrownBy(pool::acquire)
                .isInstanceOf(PoolRefusedException.class)
                .hasMessageContaining("maxWaiters");
        assertThat(pool.stats().refused()).isEqualTo(1);
        assertThat(pool.stats().waiting()).isEqualTo(10);
    }

    @Test
    void aFullyLentPoolIsSaturatedNotDown() throws Exception {
        start(builder(1, 2));
        pool.acquire();
        assertThat(pool.health()).isEqualTo(Health.HEALTHY);

        pool.acquire();
        assertThat(waiter()).isNotDone();

        assertThat(pool.health()).isEqualTo(Health.SATURATED);
    }

    @Test
    void aTimeoutNamesTheLongestHoldersWithNoSetUp() throws Exception {
        start(builder(2, 2).validateAfter(seconds(60)));
        result(inThread("report-job", pool::acquire));
        clock.advance(seconds(12));
        result(inThread("web-7", pool::acquire));
        Future<Lease<Widget>> borrow = waiter();

        clock.advance(seconds(30));

        assertThat(failure(borrow))
                .hasMessageContaining(name)
                .hasMessageContaining("it is exhausted (size 2 of 2, 2 in use")
                .hasMessageFindingMatch("\"report-job\".* for 42.0 s, thread \"web-7\".* for 30.0 s")
                .hasNoCause();
    }

    @Test
    void aTimeoutSaysWhenEveryHolderWaitsForASecondResource() throws Exception {
        start(builder(2, 2));
        CyclicBarrier bothHold = new CyclicBarrier(2);
        List<Future<Lease<Widget>>> nested = new ArrayList<>();
        for (long limit : new long[] {1, 60}) {
            nested.add(inThread(
                    "nested-" + limit,
                    () -> pool.call(outer -> {
                        bothHold.await();
                        return pool.acquire(seconds(limit));
                    })));
        }
        await(() -> pool.stats().waiting() == 2);

        clock.advance(seconds(1));

        assertThat(failure(nested.get(0))).hasMessageContainingAll("deadlock", "nested-1", "nested-60");
        assertThat(result(nested.get(1))).isNotNull();
    }

    @Test
    void oneNestedBorrowIsNotCalledADeadlock() throws Exception {
        start(builder(2, 2));
        pool.acquire();
        Future<Lease<Widget>> nested = waiter(() -> pool.call(outer -> pool.acquire(seconds(1))));

        clock.advance(seconds(1));

        assertThat(failure(nested)).hasMessageContaining("exhausted").hasMessageNotContaining("deadlock");
    }

    @Test
    void waitersForASlowCreationParkWhileCreationsOverlapUpToALimit() throws Exception {
        start(builder(40, 400));
        borrow(40);
        factory.onCreate = widget -> hang.enter();
        List<Future<Lease<Widget>>> borrows = new ArrayList<>();
        for (int i = 0; i < 50; i++) {
            borrows.add(inThread("waiter", pool::acquire));
        }
        await(() -> pool.stats().waiting() == 50);
        pool.resize(100, 400);

        await(() -> hang.stuck() == 16);
        clock.advance(millis(100));
        assertThat(pool.stats().creating()).isEqualTo(16);
        hang.release();
        for (Future<Lease<Widget>> borrow : borrows) {
            assertThat(result(borrow)).isNotNull();
        }
    }

    @Test
    void aWaiterOnTheSystemClockParksInsteadOfPolling() throws Exception {
        pool = Pool.builder(factory).maxSize(1).build();
        pool.acquire();
        CompletableFuture<Thread> thread = new CompletableFuture<>();
        Future<Lease<Widget>> borrow = waiter(() -> {
            thread.complete(Thread.currentThread());
            return pool.acquire();
        });
        long id = result(thread).getId();

        assertThatThrownBy(() -> pool.acquire(millis(200))).isInstanceOf(PoolTimeoutException.class);

        assertThat(ManagementFactory.getThreadMXBean().getThreadInfo(id).getWaitedCount())
                .isLessThan(5);
        assertThat(borrow).isNotDone();
    }

    @Test
    void borrowersWhoOnlyAwaitACheckDoNotCountAgainstTheCap() throws Exception {
        start(builder(5, 5).maxWaiters(1));
        factory.onValidate = widget -> hang.enter();
        clock.advance(seconds(1));
        List<Future<Lease<Widget>>> borrows = List.of(waiter(), waiter(), waiter(), waiter(), waiter());

        hang.release();

        for (Future<Lease<Widget>> borrow : borrows) {
            assertThat(result(borrow)).isNotNull();
        }
    }

    @Test
    void waitersThatTimeOutTogetherAreEachCountedOnceAndTheOneBehindThemKeepsWaiting() throws Exception {
        start(builder(1, 1).acquireTimeout(seconds(1)));
        Lease<Widget> held = pool.acquire();
        List<Future<Lease<Widget>>> crowd = List.of(waiter(), waiter(), waiter());
        Future<Lease<Widget>> patient = waiter(() -> pool.acquire(seconds(2)));

        clock.advance(seconds(1));

        assertThat(crowd).allSatisfy(late -> assertThat(failure(late)).isInstanceOf(PoolTimeoutException.class));
        assertThat(pool.stats().timeouts()).isEqualTo(3);
        held.close();
        assertThat(result(patient).get().id).isEqualTo(1);
    }
}
