package dev.millpond.pool;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.pool.internal.Invariants;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Races deliveries with every way of giving up. {@code -Draces=1000000} runs it for longer. */
class QueueStressTest extends PoolFixture {
    private static final int RACES = Integer.getInteger("races", 100_000);
    private static final int THREADS = 4;
    private static final int SIZE = 3;

    private final AtomicInteger faults = new AtomicInteger();
    private final AtomicInteger used = new AtomicInteger();
    private final AtomicInteger inBatch = new AtomicInteger();

    private int use(Widget widget, boolean batch) {
        boolean shared = widget.holders.incrementAndGet() > 1;
        boolean overMax = batch && inBatch.incrementAndGet() > 1;
        faults.addAndGet(shared || overMax ? 1 : 0);
        inBatch.addAndGet(batch ? -1 : 0);
        widget.holders.decrementAndGet();
        return used.incrementAndGet();
    }

    private CompletableFuture<?> borrowSomehow(SplittableRandom random, boolean workloads) throws InterruptedException {
        boolean batch = workloads && random.nextBoolean();
        LeaseSource<Widget> source = batch ? pool.workload("batch") : pool;
        int way = random.nextInt(20);
        if (way == 0) {
            return completedFuture(source.call(widget -> use(widget, batch)));
        }
        if (way < 6) {
            return source.callAsync(widget -> completedFuture(use(widget, batch)));
        }
        var borrow = way < 9
                ? source.acquireAsync(seconds(20), Runnable::run)
                : source.acquireAsync(Duration.ofNanos(way < 12 ? random.nextInt(100_000) : 20_000_000_000L));
        var stage = borrow.thenAccept(lease -> {
            try (lease) {
                use(lease.get(), batch);
            }
        });
        return random.nextBoolean() ? borrow : stage;
    }

    private void race(long seed, int count, boolean workloads) throws Exception {
        SplittableRandom random = new SplittableRandom(seed);
        for (int done = 0; done < count; done += 8) {
            List<CompletableFuture<?>> borrows = new ArrayList<>();
            while (borrows.size() < 8) {
                borrows.add(borrowSomehow(random, workloads));
            }
            for (CompletableFuture<?> borrow : borrows) {
                switch (random.nextInt(8)) {
                    case 0, 1 -> borrow.cancel(true);
                    case 2 -> borrow.completeExceptionally(new IllegalStateException());
                    case 3 -> {
                        var unused = borrow.orTimeout(random.nextInt(50), TimeUnit.MICROSECONDS);
                    }
                    default -> {}
                }
            }
            result(CompletableFuture.allOf(borrows.toArray(CompletableFuture[]::new))
                    .handle((all, failure) -> true));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noRaceLosesOrSharesAResource(boolean workloads) throws Exception {
        PoolBuilder<Widget> builder =
                Pool.builder(factory).name(name).minSize(SIZE).maxSize(SIZE);
        start(workloads ? builder.workloads(Workload.named("batch").withMax(1).withReserve(1)) : builder);

        List<Future<Object>> threads = IntStream.range(0, THREADS)
                .mapToObj(seed -> inThread("racer", () -> {
                    race(seed, RACES / 2 / THREADS, workloads);
                    return null;
                }))
                .toList();
        for (Future<Object> thread : threads) {
            thread.get(10, TimeUnit.MINUTES);
        }

        await(() -> pool.stats().idle() == SIZE && pool.stats().waiting() == 0);
        assertThat(faults).hasValue(0);
        assertThat(used.get()).isPositive();
        assertThat(pool.stats().destroyed()).isZero();
    }

    @Test
    void aCloseThatRacesDeliveriesAnswersEveryFutureAndDestroysEverything() throws Exception {
        for (int round = 0; round < RACES / 1000; round++) {
            start(Pool.builder(factory).name(name).minSize(1).maxSize(1));
            Lease<Widget> lease = pool.acquire();
            List<CompletableFuture<Void>> borrows = IntStream.range(0, 50)
                    .mapToObj(i -> pool.acquireAsync().thenAccept(Lease::close))
                    .toList();

            lease.close();
            result(borrows.get(round % 25));
            pool.close();

            await(() -> borrows.stream().allMatch(Future::isDone));
            assertThat(factory.open).hasValue(0);
            assertThat(factory.made).noneMatch(widget -> widget.aborted);
            Invariants.check(pool);
        }
    }
}
