package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.PoolStats;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SuppressWarnings("ThreadPriorityCheck") // Yielding only shakes up the interleaving.
class PoolStressTest extends PoolFixture {
    private final LongAdder uses = new LongAdder();

    private void use(Widget widget) {
        assertThat(widget.holders.incrementAndGet()).as("holders").isEqualTo(1);
        assertThat(widget.isDestroyed() || widget.dead).as("broken").isFalse();
        widget.uses++;
        uses.increment();
        widget.holders.decrementAndGet();
    }

    @ParameterizedTest
    @CsvSource({"1, 3, WARMEST", "2, 3, ROTATE", "3, 40, WARMEST"})
    void borrowsRepairsChecksAndRenewalsRaceAndTheBooksBalance(long seed, int max, LendingOrder order)
            throws Exception {
        factory.onValidate = widget -> assertThat(widget.holders).hasValue(0);
        start(builder(1, max)
                .lendingOrder(order)
                .idleTimeout(millis(5))
                .maxLifetime(millis(20))
                .validateAfter(millis(1))
                .keepaliveTime(millis(3))
                // No call becomes overdue on this clock, so the maximum is exact.
                .validationTimeout(Duration.ofDays(1))
                .clock(() -> System.nanoTime() / 20));
        SplittableRandom seeds = new SplittableRandom(seed);
        AtomicReference<Lease<Widget>> finished = new AtomicReference<>(pool.acquire());
        finished.get().close();
        List<Future<Boolean>> threads = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            SplittableRandom random = seeds.split();
            threads.add(inThread("borrower", () -> churn(random, max, finished)));
        }
        for (Future<Boolean> thread : threads) {
            thread.get();
        }

        pool.resize(0, max);
        List<Lease<Widget>> all = borrow(max);
        assertThat(all).extracting(Lease::get).doesNotHaveDuplicates();
        all.forEach(Lease::close);
        pool.close();
        PoolStats stats = pool.stats();
        assertThat(stats.created()).isEqualTo(stats.destroyed()).isEqualTo(factory.made.size());
        assertThat(factory.made).allMatch(widget -> widget.destructions.get() == 1);
        assertThat(factory.made.stream().mapToLong(widget -> widget.uses).sum()).isEqualTo(uses.sum());
        assertThat(factory.mostOpen).hasValueLessThanOrEqualTo(max);
    }

    private boolean churn(SplittableRandom random, int max, AtomicReference<Lease<Widget>> finished)
            throws InterruptedException {
        for (int i = 0; i < 10_000; i++) {
            int dice = random.nextInt(1000);
            Lease<Widget> lease = dice < 100 ? pool.tryAcquire().orElse(null) : pool.acquire();
            if (lease == null) {
                continue;
            }
            Widget widget = lease.get();
            use(widget);
            if (dice % 50 == 0) {
                Thread.yield();
                use(widget);
            }
            switch (dice) {
                case 101, 102 -> {
                    widget.dead = true;
                    lease.repair(new IOException());
                }
                case 103 -> pool.resize(0, 1 + random.nextInt(max));
                case 104 -> pool.renew();
                case 105 -> {
                    pool.suspend();
                    pool.resume();
                }
                default -> {}
            }
            // Another thread closes this lease too, at the same moment or long after.
            Lease<Widget> another = finished.getAndSet(lease);
            lease.close();
            another.close();
        }
        return true;
    }

    @Test
    @Tag("virtual-threads")
    void tenThousandVirtualThreadsAllFinishThoughTheFactoryBlocksInsideAMonitor() throws Exception {
        factory.onCreate = widget -> {
            assertThat(Thread.class.getMethod("isVirtual").invoke(Thread.currentThread()))
                    .isEqualTo(false);
            synchronized (widget) {
                hang.enter();
            }
        };
        pool = Pool.builder(factory).maxSize(10).acquireTimeout(seconds(120)).build();
        ExecutorService virtual = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Callable<Widget> borrower = () -> pool.call(widget -> {
            Thread.yield();
            use(widget);
            return widget;
        });
        List<Future<Widget>> borrows = new ArrayList<>();
        while (borrows.size() < 10_000) {
            borrows.add(virtual.submit(borrower));
        }
        await(() -> pool.stats().waiting() == 10_000);
        assertThat(result(virtual.submit(() -> "unrelated"))).isEqualTo("unrelated");

        hang.release();

        for (Future<Widget> borrow : borrows) {
            result(borrow);
        }
        assertThat(uses.sum()).isEqualTo(10_000);
    }
}
