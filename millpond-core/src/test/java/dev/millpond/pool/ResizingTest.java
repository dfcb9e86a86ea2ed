package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.SizeChange;
import dev.millpond.monitor.Sizing;
import dev.millpond.monitor.SizingDecision;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class ResizingTest extends PoolFixture {
    @Test
    void theSurplusGoesOnlyAfterIdleTimeoutEvenUnderATrickle() throws Exception {
        start(builder(1, 8).idleTimeout(seconds(10)));
        borrow(8).forEach(Lease::close);

        for (int second = 1; second <= 20; second++) {
            pool.acquire().close();
            clock.advance(seconds(1));
            if (second < 10) {
                assertThat(pool.stats().size()).isEqualTo(8);
            }
        }

        assertThat(pool.stats().size()).isBetween(1, 2);
        assertThat(pool.stats().created()).isEqualTo(8);
    }

    @Test
    void aPeakBetweenTwoTicksIsRemembered() throws Exception {
        start(builder(0, 6).idleTimeout(seconds(10)).validateAfter(seconds(999)));

        for (int burst = 0; burst < 6; burst++) {
            borrow(6).forEach(Lease::close);
            pass(seconds(5), seconds(1));
        }

        assertThat(pool.stats().destroyed()).isZero();
        pass(seconds(15), seconds(1));
        assertThat(pool.stats().size()).isZero();
    }

    @Test
    void raisingTheMaximumServesWaitersAndLoweringItDisturbsNoHolder() throws Exception {
        start(builder(2, 2));
        List<Lease<Widget>> leases = borrow(2);
        Future<Lease<Widget>> third = waiter();

        pool.resize(0, 3);
        leases.add(result(third));
        pool.resize(0, 1);

        assertThat(leases).noneMatch(lease -> lease.get().isDestroyed());
        leases.forEach(Lease::close);
        await(() -> factory.open.get() == 1);
        pool.acquire();
        assertThat(pool.tryAcquire()).isEmpty();
    }

    @Test
    void aBadResizeChangesNothing() {
        start(builder(1, 2));

        assertThatThrownBy(() -> pool.resize(5, 4)).hasMessage("minSize (5) must not exceed maxSize (4)");
        assertThatThrownBy(() -> pool.resize(0, 0)).hasMessage("maxSize must be 1 or more, but is 0");

        assertThat(pool.stats())
                .extracting(PoolStats::minSize, PoolStats::maxSize)
                .containsExactly(1, 2);
    }

    @Test
    void minIdleKeepsSparesAboveWhatIsInUse() throws Exception {
        start(builder(0, 10).minIdle(2));
        await(() -> pool.stats().idle() == 2);

        borrow(3);
        pass(seconds(1), millis(100));

        assertThat(pool.stats()).extracting(PoolStats::inUse, PoolStats::idle).containsExactly(3, 2);
    }

    @Test
    void aPolicysLimitHoldsBorrowersBackUntilItIsRaised() throws Exception {
        AtomicInteger limit = new AtomicInteger(2);
        start(builder(4, 4).sizingPolicy(() -> sample -> new SizingDecision(4, limit.get(), "testing")));
        awaitLimit(2);
        borrow(2);
        Future<Lease<Widget>> third = waiter();
        clock.advance(millis(50));
        assertThat(third).isNotDone();

        limit.set(3);
        awaitLimit(3);

        assertThat(result(third)).isNotNull();
        assertThat(pool.tryAcquire()).isEmpty();
    }

    @Test
    void noLimitStarvesANestedBorrow() throws Exception {
        start(builder(1, 4).sizingPolicy(() -> sample -> new SizingDecision(1, 1, "testing")));
        awaitLimit(1);
        Future<Lease<Widget>> nested = waiter(() -> pool.call(outer -> pool.acquire()));

        clock.advance(millis(10));
        clock.advance(seconds(1));

        assertThat(result(nested)).isNotNull();
    }

    private void awaitLimit(int limit) {
        await(() -> {
            clock.advance(millis(0));
            boolean decided = pool.stats().limit() == limit;
            clock.advance(millis(0)); // The tick after the decision enforces it.
            return decided;
        });
    }

    @Test
    void resourcesBeyondTheLimitAreRetiredEvenWhileBorrowersWait() throws Exception {
        AtomicInteger target = new AtomicInteger(4);
        start(builder(0, 4)
                .sizingPolicy(() -> sample -> new SizingDecision(target.get(), target.get() == 4 ? 4 : 2, "testing")));
        borrow(4).forEach(Lease::close);
        target.set(3);
        awaitLimit(2);
        borrow(2);
        assertThat(waiter()).isNotDone();

        target.set(2);

        await(() -> {
            clock.advance(millis(0));
            return pool.stats().size() == 2;
        });
    }

    @Test
    void theLeasesOfAResourceThatATickDestroysAreCountedOnce() throws Exception {
        AtomicReference<LoadSample> last = new AtomicReference<>();
        start(builder(1, 1).reclaimAfter(seconds(1)).sizingPolicy(() -> sample -> {
            last.set(sample);
            return SizingDecision.of(1, "testing");
        }));
        for (int i = 0; i < 100; i++) {
            pool.acquire().close();
        }
        pool.acquire();

        clock.advance(seconds(1));
        await(() -> {
            clock.advance(millis(0));
            return last.get() != null && last.get().nanoTime() == clock.nanoTime();
        });

        assertThat(last.get().completions()).isBetween(100L, 101L);
    }

    @Test
    void theColdestResourceGoesFirst() throws Exception {
        start(builder(2, 2).validateAfter(seconds(999)));
        List<Lease<Widget>> leases = borrow(2);
        Widget cold = leases.get(0).get();
        leases.get(0).close();
        clock.advance(seconds(1));
        leases.get(1).close();

        pool.resize(1, 1);

        await(() -> factory.open.get() == 1);
        assertThat(cold.isDestroyed()).isTrue();
    }

    @Test
    void aRotatingPoolShrinksThoughEveryResourceIsUsedInTurn() throws Exception {
        start(builder(1, 4)
                .lendingOrder(LendingOrder.ROTATE)
                .idleTimeout(seconds(10))
                .validateAfter(seconds(999)));
        borrow(4).forEach(Lease::close);

        for (int second = 0; second < 20; second++) {
            for (int i = 0; i < 8; i++) {
                pool.acquire().close();
            }
            clock.advance(seconds(1));
        }

        assertThat(pool.stats().size()).isBetween(1, 2);
    }

    @Test
    void thePolicyHearsOfABorrowerThatCameAndWentBetweenTwoSamples() throws Exception {
        AtomicBoolean waited = new AtomicBoolean();
        start(builder(1, 1).sizingPolicy(() -> sample -> {
            waited.compareAndSet(false, sample.waited());
            return SizingDecision.of(1, "testing");
        }));
        pool.acquire();

        await(() -> {
            assertThat(pool.tryAcquire()).isEmpty();
            clock.advance(millis(1));
            return waited.get();
        });
    }

    @Test
    void aSurgeThatTakesSeveralTicksIsReportedOnce() {
        factory.onCreate = widget -> hang.enter();
        pool = builder(0, 40).sizing(Sizing.FIXED).build();
        clock.advance(millis(100));
        SizeChange first = pool.stats().lastSizeChange().orElseThrow();

        clock.advance(millis(100));

        assertThat(pool.stats().lastSizeChange()).containsSame(first);
    }
}
