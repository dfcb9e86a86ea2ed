package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.Monitor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class HealingTest extends PoolFixture {
    @Test
    void repairReturnsAtOnceAndTheWaiterGetsAReplacementOnlyAfterTheDestruction() throws Exception {
        start(builder(1, 1));
        Lease<Widget> lease = pool.acquire();
        Future<Lease<Widget>> waiter = waiter();
        factory.onDestroy = widget -> hang.enter();

        lease.repair(new IOException());

        await(() -> hang.stuck() == 1);
        clock.advance(millis(900));
        assertThat(factory.attempts).hasValue(1);
        hang.release();
        assertThat(result(waiter).get().id).isEqualTo(2);
        assertThat(factory.mostOpen).hasValue(1);
    }

    @Test
    void aBrokenResourceIsReplacedAboveTheMinimumToo() throws Exception {
        start(builder(0, 5));
        List<Lease<Widget>> leases = borrow(3);

        leases.get(0).repair(new IOException());

        await(() -> pool.stats().created() == 4);
        assertThat(pool.stats().broken()).isEqualTo(1);
    }

    @Test
    void aResourceMendedInPlaceIsResetAndLentAgain() throws Exception {
        factory.mends = true;
        start(builder(1, 1));
        Lease<Widget> lease = pool.acquire();
        Widget widget = lease.get();
        widget.dead = true;

        lease.repair(new IOException());

        assertThat(pool.acquire().get()).isSameAs(widget);
        assertThat(widget.dead).isFalse();
        assertThat(widget.resets).hasValue(1);
    }

    @Test
    void oneFailureHasEverySiblingCheckedEvenThoseThatAreLent() throws Exception {
        start(builder(5, 5));
        List<Lease<Widget>> leases = borrow(3);
        factory.made.forEach(widget -> widget.dead = true);

        leases.get(0).repair(new IOException());
        leases.forEach(Lease::close);

        assertThat(borrow(5)).noneMatch(lease -> lease.get().dead);
    }

    @Test
    void aFailureOfOneResourceCostsNoHealthySiblingAndIsNoOutage() throws Exception {
        start(builder(3, 3).failFast(true));

        pool.acquire().repair(new IOException("closed by interrupt"));

        assertThat(borrow(3)).hasSize(3);
        assertThat(pool.stats().destroyed()).isEqualTo(1);
        assertThat(log.lines()).isEmpty();
    }

    @Test
    void aFailedResetDestroysTheResourceAndIsLoggedNotThrown() throws Exception {
        start(builder(1, 1));
        Lease<Widget> lease = pool.acquire();
        Widget widget = lease.get();
        IOException failure = new IOException("rollback failed");
        factory.onReset = WidgetFactory.throwing(failure);

        lease.close();

        assertThat(pool.acquire().get()).isNotSameAs(widget);
        await(() -> log.records().stream().anyMatch(record -> record.getThrown() == failure));
    }

    @Test
    void aResetThatNeedsTheServerIsFinishedWhenCloseReturns() throws Exception {
        factory.resetBlocks = true;
        start(builder(1, 1));
        Lease<Widget> lease = pool.acquire();
        Widget widget = lease.get();
        Thread.currentThread().interrupt();

        lease.close();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(widget.resets).hasValue(1);
        assertThat(pool.tryAcquire().orElseThrow().get()).isSameAs(widget);
    }

    @Test
    void aHungResetIsGivenUpWithoutInterruptingTheBorrower() throws Exception {
        factory.resetBlocks = true;
        factory.onReset = widget -> hang.enter();
        start(builder(1, 1));
        Lease<Widget> lease = pool.acquire();
        Widget widget = lease.get();
        Future<Boolean> interrupted = inThread("closer", () -> {
            lease.close();
            return Thread.interrupted();
        });
        await(() -> hang.stuck() == 1);

        clock.advance(millis(4999));
        assertThat(interrupted).isNotDone();
        clock.advance(millis(1));

        assertThat(result(interrupted)).isFalse();
        assertThat(pool.acquire().get()).isNotSameAs(widget);
        assertThat(widget.aborted).isTrue();
        await(() -> hang.interrupts() == 1);
    }

    static Stream<Arguments> faults() {
        return Stream.of("create", "validate", "reset", "blocking reset", "repair", "destroy", "listener")
                .flatMap(step -> Stream.of(
                                new IOException("checked"),
                                new IllegalStateException("unchecked"),
                                new StackOverflowError("error"),
                                new InterruptedException("interrupted"),
                                new Unreadable())
                        .map(failure -> Arguments.of(step, failure.getClass().getSimpleName(), List.of(failure))));
    }

    private static final class Unreadable extends RuntimeException {
        @Override
        public String getMessage() {
            throw new IllegalStateException("no message");
        }
    }

    @ParameterizedTest(name = "{1} from {0}")
    @MethodSource("faults")
    void noCapacityIsLostWhateverUserCodeThrows(String step, String ignored, List<Throwable> failure) throws Exception {
        start(builder(3, 3));
        WidgetFactory.Hook fault = widget -> {
            Thread.currentThread().interrupt();
            WidgetFactory.throwing(failure.get(0)).run(widget);
        };
        factory.resetBlocks = step.equals("blocking reset");
        List<Lease<Widget>> leases = borrow(3);
        switch (step) {
            case "create" -> factory.onCreate = fault;
            case "validate" -> factory.onValidate = fault;
            case "repair" -> factory.onRepair = fault;
            case "destroy" -> factory.onDestroy = fault;
            case "listener" ->
                pool.addListener(new PoolListener() {
                    @Override
                    public void onCreate(String pool, Duration took) {
                        Thread.currentThread().interrupt();
                        throw new AssertionError(failure.get(0).getClass());
                    }
                });
            default -> factory.onReset = fault;
        }
        leases.get(0).repair(new IOException());
        leases.forEach(Lease::close);
        Thread.interrupted();
        if (step.equals("create")) {
            await(() -> pool.stats().createFailures() > 0);
            factory.onCreate = WidgetFactory.NOTHING;
            clock.advance(millis(100));
        }

        assertThat(borrow(3)).extracting(Lease::get).doesNotHaveDuplicates().noneMatch(Widget::isDestroyed);
        assertThat(factory.mostOpen).hasValue(3);
    }

    @Test
    void aHungListenerDelaysNeitherThePoolNorAnotherListener() throws Exception {
        List<String> heard = new CopyOnWriteArrayList<>();
        start(builder(0, 2)
                .listener(new PoolListener() {
                    @Override
                    public void onCreate(String pool, Duration took) {
                        hang.enter();
                    }
                })
                .listener(new PoolListener() {
                    @Override
                    public void onCreate(String pool, Duration took) {
                        heard.add("created");
                    }

                    @Override
                    public void onDestroy(String pool, String reason) {
                        heard.add(reason);
                    }
                }));

        pool.acquire().repair(new IOException());

        await(() -> heard.size() == 3);
        assertThat(heard).containsExactlyInAnyOrder("created", "it could not be mended", "created");
    }

    @Test
    void idleResourcesAreKeptAliveAndDeadOnesReplacedWithNoBorrower() {
        start(builder(2, 2));
        Widget dying = factory.made.get(0);
        dying.dead = true;

        clock.advance(seconds(89));
        assertThat(dying.checks).hasValue(0);
        clock.advance(seconds(31));

        await(() -> dying.isDestroyed() && pool.stats().created() == 3);
        await(() -> factory.made.get(1).checks.get() > 0);
        assertThat(factory.made.get(1).isDestroyed()).isFalse();
    }

    @Test
    void aResourceThatFailsItsLastLookIsSwappedWithinTheSameBorrow() throws Exception {
        RemoteFactory<Widget> screening = new WidgetFactory() {
            @Override
            public boolean isLendable(Widget widget) {
                return !widget.dead;
            }
        };
        start(Pool.builder(screening).clock(clock).maxSize(1));
        pool.acquire().close();
        Widget first = pool.call(widget -> widget);
        first.dead = true;

        assertThat(pool.acquire().get()).isNotSameAs(first);
    }

    @Test
    void resourcesThatAreAllUnfitCauseNoStormAndTheDeadlineHolds() {
        WidgetFactory unfit = new WidgetFactory() {
            @Override
            public boolean isLendable(Widget widget) {
                throw new IllegalStateException("closed by peer");
            }
        };
        pool = Pool.builder(unfit).clock(clock).acquireTimeout(seconds(3)).build();
        List<Future<Lease<Widget>>> borrows = Stream.generate(() -> inThread("borrower", pool::acquire))
                .limit(10)
                .toList();

        for (int step = 0; step < 30; step++) {
            await(() -> {
                PoolStats stats = pool.stats();
                return stats.waiting() == 10 && stats.size() + stats.creating() == 0;
            });
            assertThat(pool.health()).isEqualTo(Health.DEGRADED);
            clock.advance(millis(100));
        }

        assertThat(borrows)
                .allSatisfy(borrow -> assertThat(failure(borrow))
                        .isInstanceOf(PoolTimeoutException.class)
                        .hasMessageContaining("unfit to lend"));
        assertThat(unfit.attempts).hasValueLessThan(30);
    }

    @Test
    void oneFailedCheckHasAllIdleSiblingsCheckedAtOnce() throws Exception {
        start(builder(4, 4));
        pool.call(widget -> widget.dead = true);
        clock.advance(seconds(1));

        pool.acquire();

        await(() -> factory.made.subList(0, 4).stream().allMatch(widget -> widget.checks.get() > 0));
    }

    @Test
    void afterABreakageOneCreationTriesTheLoginBeforeTheRest() throws Exception {
        start(builder(4, 4));
        factory.onCreate = widget -> hang.enter();

        borrow(4).forEach(lease -> lease.repair(new IOException()));

        await(() -> pool.stats().destroyed() == 4);
        assertThat(pool.stats().creating()).isEqualTo(1);
    }

    @Test
    void aResourceThatWentStaleBeforeItsFirstLendingDoesNotSlowCreation() throws Exception {
        WidgetFactory screening = new WidgetFactory() {
            @Override
            public boolean isLendable(Widget widget) {
                return widget.id > 1;
            }
        };
        start(Pool.builder(screening).clock(clock).maxSize(1));
        clock.advance(seconds(1));

        assertThat(result(waiter()).get().id).isEqualTo(2);
    }

    @Test
    void aTickRecordsACreationWhoseThreadRanOutOfMemoryAsItReportedBack() {
        AtomicReference<Thread> doomed = new AtomicReference<>();
        MonotonicClock failing = () -> {
            if (doomed.compareAndSet(Thread.currentThread(), null)) {
                throw new OutOfMemoryError("planted");
            }
            return clock.nanoTime();
        };
        factory.onCreate = widget -> doomed.set(Thread.currentThread());
        pool = builder(1, 1).clock(failing).build();

        await(() -> {
            Monitor.tickNow(failing);
            return pool.stats().idle() == 1;
        });
    }
}
