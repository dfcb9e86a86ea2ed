package dev.millpond.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolBuilder;
import dev.millpond.testing.Hang;
import dev.millpond.testing.LogCapture;
import dev.millpond.testing.TestClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The policies in a real resource pool. */
class PoolSizingTest {
    private static final Duration TICK = Duration.ofMillis(10);

    private final TestClock clock = new TestClock();
    private final List<SizeChange> changes = new CopyOnWriteArrayList<>();
    private final ExecutorService borrowers = Executors.newCachedThreadPool();
    private final Hang hang = new Hang();

    @AfterEach
    void stop() {
        hang.release();
        borrowers.shutdownNow();
    }

    private PoolBuilder<Object> configure(PoolBuilder<Object> builder) {
        return builder.name("sized")
                .maxSize(40)
                .closeGrace(Duration.ZERO)
                .acquireTimeout(Duration.ofHours(1))
                .clock(clock)
                .listener(new PoolListener() {
                    @Override
                    public void onResize(String pool, SizeChange change) {
                        changes.add(change);
                    }
                });
    }

    private PoolBuilder<Object> builder() {
        return configure(Pool.builder(Object::new));
    }

    private void tickUntil(BooleanSupplier condition) {
        await().pollInterval(Duration.ofMillis(1)).atMost(Duration.ofMinutes(1)).until(() -> {
            clock.advance(TICK);
            return condition.getAsBoolean();
        });
    }

    private List<Future<?>> start(int count, Callable<?> borrower) {
        List<Future<?>> started = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            started.add(borrowers.submit(borrower));
        }
        return started;
    }

    private static List<Lease<Object>> hold(Pool<Object> pool, int count) throws InterruptedException {
        List<Lease<Object>> leases = new ArrayList<>();
        while (leases.size() < count) {
            leases.add(pool.acquire());
        }
        return leases;
    }

    @Test
    void fixedFillsThePoolAndKeepsItFull() {
        try (Pool<Object> pool = builder().sizing(Sizing.FIXED).build()) {
            tickUntil(() -> pool.stats().size() == 40);
            clock.advance(Duration.ofMinutes(5));
            assertThat(pool.stats().destroyed()).isZero();
            await().until(() ->
                    changes.stream().anyMatch(change -> change.reason().equals("the size is fixed at 40")));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"DEMAND", "THROUGHPUT"})
    void aTrickleLetsTheSurplusGoAndTheReasonIsPublished(Sizing sizing) throws InterruptedException {
        try (Pool<Object> pool = builder().minSize(0).sizing(sizing).build()) {
            hold(pool, 32).forEach(Lease::close);
            for (int second = 1; second <= 100; second++) {
                pool.acquire().close();
                clock.advance(Duration.ofSeconds(1));
                assertThat(pool.stats().size()).isGreaterThanOrEqualTo(second < 90 ? 32 : 1);
            }
            assertThat(pool.stats().size()).isLessThanOrEqualTo(2);
            SizeChange last = pool.stats().lastSizeChange().orElseThrow();
            assertThat(last.reason()).matches("at most [12] of \\d needed in the last 90.0 s");
            await().until(() -> changes.contains(last));

            clock.advance(Duration.ofSeconds(91));
            assertThat(pool.stats().size()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"DEMAND", "THROUGHPUT"})
    void aStalledServerGetsOneCreationAtATimeButAWorkingOneASurge(Sizing sizing) throws InterruptedException {
        AtomicInteger creations = new AtomicInteger();
        PoolBuilder<Object> slowAfterFour = Pool.builder(() -> {
            if (creations.incrementAndGet() > 4) {
                hang.enter();
            }
            return new Object();
        });
        try (Pool<Object> pool = configure(slowAfterFour).sizing(sizing).build()) {
            List<Lease<Object>> held = hold(pool, 4);
            start(30, pool::acquire);
            await().until(() -> pool.stats().waiting() == 30);
            for (int tick = 0; tick < 50; tick++) {
                clock.advance(TICK);
            }
            assertThat(pool.stats().creating()).isEqualTo(1);

            clock.jump(TICK);
            held.forEach(Lease::close);
            clock.advance(TICK);
            assertThat(pool.stats().creating()).isGreaterThan(1);
            // The monitor may tick while one resource is on its way from a holder to a waiter.
            assertThat(pool.stats().lastSizeChange().orElseThrow().reason())
                    .containsPattern("waiting behind [34] busy");
        }
    }

    @ParameterizedTest
    @EnumSource
    void nestedBorrowsAreServedBelowTheMaximum(Sizing sizing) throws Exception {
        CountDownLatch allHoldOne = new CountDownLatch(39);
        try (Pool<Object> pool = builder().sizing(sizing).build()) {
            List<Future<?>> nested = start(
                    39,
                    () -> pool.call(first -> {
                        allHoldOne.countDown();
                        allHoldOne.await();
                        return pool.call(second -> second);
                    }));
            tickUntil(() -> nested.stream().allMatch(Future::isDone));
            for (Future<?> borrower : nested) {
                assertThat(borrower.get()).isNotNull();
            }
        }
    }

    @Test
    void aPolicyThatThrowsLeavesItsLastDecisionInForceAndIsAskedAgain() {
        AtomicInteger target = new AtomicInteger(5);
        AtomicInteger failures = new AtomicInteger();
        SizingPolicy policy = sample -> {
            int wanted = target.get();
            if (wanted < 0) {
                failures.incrementAndGet();
                throw new StackOverflowError("planted");
            }
            return SizingDecision.of(wanted, "by request");
        };
        try (LogCapture log = new LogCapture("sized");
                Pool<Object> pool = builder().sizingPolicy(() -> policy).build()) {
            tickUntil(() -> pool.stats().size() == 5);
            target.set(-1);
            tickUntil(() -> failures.get() >= 5 && !log.lines().isEmpty());
            assertThat(pool.stats().size()).isEqualTo(5);
            assertThat(log.lines()).singleElement().asString().contains("sizing policy failed");

            target.set(2);
            tickUntil(() -> pool.stats().size() == 2);
            assertThat(pool.stats().lastSizeChange()).contains(new SizeChange(5, 2, "by request"));
        }
    }

    @Test
    void aPolicyThatHangsHoldsUpNeitherItsPoolNorAnother() throws InterruptedException {
        SizingPolicy policy = sample -> {
            hang.enter();
            return SizingDecision.of(1, "too late");
        };
        try (Pool<Object> stuck = builder().sizingPolicy(() -> policy).build();
                Pool<Object> other = builder().build()) {
            tickUntil(() -> hang.stuck() == 1);
            hold(stuck, 10).forEach(Lease::close);
            hold(other, 10).forEach(Lease::close);
            clock.advance(Duration.ofMinutes(5));

            assertThat(stuck.stats().size()).isGreaterThanOrEqualTo(10);
            assertThat(other.stats().size()).isEqualTo(1);
            assertThat(hang.stuck()).isEqualTo(1);
            hang.release();
        }
    }
}
