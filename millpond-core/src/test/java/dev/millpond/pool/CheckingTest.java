package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.pool.internal.Invariants;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a resource is checked, and what the factory sees just before it is lent. */
class CheckingTest extends PoolFixture {
    private Widget use() throws InterruptedException {
        return pool.call(widget -> widget);
    }

    @Test
    void aResourceWhoseCallThrewIsCheckedBeforeItsNextLending() throws Exception {
        start(builder(1, 1));
        Widget dying = use();

        assertThatThrownBy(() -> pool.call(widget -> {
                    widget.dead = true;
                    throw new IllegalStateException("not known to be fatal");
                }))
                .isInstanceOf(IllegalStateException.class);

        assertThat(use()).isNotSameAs(dying);
    }

    @Test
    void aSoundResourceWhoseCallThrewIsKeptAndCostsItsSiblingsNoCheck() throws Exception {
        start(builder(2, 2));

        assertThatThrownBy(() -> pool.call(widget -> Integer.parseInt("business error")))
                .isInstanceOf(NumberFormatException.class);

        assertThat(borrow(2)).extracting(lease -> lease.get().checks.get()).containsExactlyInAnyOrder(1, 0);
    }

    @Test
    void constantUseDoesNotExemptAResourceFromKeepalive() throws Exception {
        start(builder(1, 1).keepaliveTime(seconds(10)));
        Widget dying = use();
        dying.dead = true;

        for (int step = 0; step < 100; step++) {
            use();
            clock.advance(millis(100));
        }

        assertThat(use()).isNotSameAs(dying);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 500, 5000})
    void aResourceIsCheckedOnceItHasBeenIdleForValidateAfterWithNoTickInBetween(int after) throws Exception {
        start(builder(1, 1).validateAfter(millis(after)));
        Widget widget = use();

        clock.jump(millis(after).minusNanos(1));
        use();
        assertThat(widget.checks).hasValue(0);
        clock.jump(millis(after));
        use();
        assertThat(widget.checks).hasValue(1);
    }

    @Test
    void inAPoolTooBusyToReadTheClockTheMonitorSuspectsAResourceInTime() throws Exception {
        start(builder(2, 2));
        List<Lease<Widget>> both = borrow(2);
        Widget idle = both.get(1).get();
        both.get(1).close();
        both.get(0).close();

        for (int step = 0; step < 4; step++) {
            for (int i = 0; i < 6000; i++) {
                use();
            }
            clock.advance(millis(100));
        }
        clock.jump(millis(100));

        assertThat(borrow(2)).hasSize(2);
        assertThat(idle.checks).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"WARMEST", "ROTATE"})
    void validateAfterZeroChecksBeforeEveryLending(LendingOrder order) throws Exception {
        AtomicInteger unchecked = new AtomicInteger();
        factory.onValidate = widget -> widget.holders.set(1);
        start(builder(2, 2).validateAfter(Duration.ZERO).lendingOrder(order));
        Callable<Integer> borrower = () -> {
            for (int i = 0; i < 300; i++) {
                pool.call(widget -> unchecked.addAndGet(1 - widget.holders.getAndSet(0)));
            }
            return 0;
        };

        for (Future<Integer> thread :
                List.of(inThread("a", borrower), inThread("b", borrower), inThread("c", borrower))) {
            result(thread);
        }

        assertThat(unchecked).hasValue(0);
    }

    @Test
    void anInterruptedThreadWaitsForACheckAndKeepsItsFlag() throws Exception {
        start(builder(1, 1));
        clock.advance(seconds(1));
        factory.onValidate = widget -> hang.enter();
        Future<List<Boolean>> borrow = waiter(() -> {
            Thread.currentThread().interrupt();
            return List.of(pool.tryAcquire().isPresent(), Thread.interrupted());
        });
        await(() -> hang.stuck() == 1);
        assertThat(pool.stats().waiting()).isEqualTo(1);

        hang.release();

        assertThat(result(borrow)).containsExactly(true, true);
    }

    @Test
    void aNewResourceThatFailsTheCheckThatItsFactoryAsksForIsAFailedCreation() throws Exception {
        WidgetFactory checking = new WidgetFactory() {
            @Override
            public boolean validateOnCreate() {
                return true;
            }
        };
        checking.onCreate = widget -> widget.dead = widget.id == 1;
        pool = Pool.builder(checking).clock(clock).build();
        await(() -> pool.stats().destroyed() == 1);

        assertThat(pool.stats().lastFailure().orElseThrow()).hasMessageContaining("failed its check");
        clock.advance(millis(50));
        assertThat(use().id).isEqualTo(2);
    }

    @Test
    void onLendRunsOnTheBorrowerBeforeEachLending() throws Exception {
        List<Thread> lentOn = new CopyOnWriteArrayList<>();
        WidgetFactory preparing = new WidgetFactory() {
            @Override
            public void onLend(Widget widget) {
                lentOn.add(Thread.currentThread());
            }
        };
        start(Pool.builder(preparing).clock(clock));

        use();
        pool.tryAcquire().orElseThrow().close();

        assertThat(lentOn).containsExactly(Thread.currentThread(), Thread.currentThread());
    }

    @Test
    void aWaiterWhoseResourceFailsItsLastLookKeepsItsPlace() throws Exception {
        WidgetFactory preparing = new WidgetFactory() {
            @Override
            public void onLend(Widget widget) throws IOException {
                if (widget.dead) {
                    throw new IOException("gone");
                }
            }
        };
        start(Pool.builder(preparing).clock(clock).maxSize(1).maxWaiters(2));
        Lease<Widget> held = pool.acquire();
        Future<Lease<Widget>> first = waiter();
        clock.advance(millis(5));
        Future<Lease<Widget>> second = waiter();

        held.get().dead = true;
        held.close();

        assertThat(result(first).get().id).isEqualTo(2);
        assertThat(second).isNotDone();
        assertThat(pool.stats().borrows()).isEqualTo(2);
    }

    static final class Plain implements PoolItem {
        @Override
        public void open(Map<String, String> settings) {}
    }

    @Test
    void anItemWithNoCheckIsNeverHeldBackForOne() throws Exception {
        try (Pool<Plain> items =
                Pool.ofItems(Plain::new).clock(clock).maxSize(1).build()) {
            items.acquire().close();
            clock.advance(seconds(1));

            assertThat(Invariants.takesFastPath(items)).isTrue();
        }
    }

    @Test
    void checksThatNobodyWaitsForRunSixteenAtATime() {
        start(builder(40, 40).keepaliveTime(seconds(10)));
        factory.onValidate = widget -> hang.enter();

        clock.advance(seconds(10));

        assertThat(Invariants.callsInFlight(pool)).isEqualTo(16);
    }
}
