package dev.millpond.thread;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Logger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Races every way in which a task can end. The fixture then checks that each task has exactly one outcome. */
class MixedLoadTest extends ThreadPoolFixture {
    private static final int TASKS = 3000;
    private static final TaskOptions HURRIED =
            TaskOptions.defaults().withQueueTimeout(Duration.ofMillis(1)).withRunTimeout(Duration.ofMillis(1));

    private final AtomicInteger strayInterrupts = new AtomicInteger();

    @ParameterizedTest
    @EnumSource(names = {"WAIT", "CALLER_RUNS"})
    void theCountsAgreeWithTheFutures(Overflow overflow) throws Exception {
        Logger logger = Logger.getLogger("dev.millpond.thread");
        logger.setUseParentHandlers(false);
        try {
            ThreadPool pool =
                    start(ThreadPool.builder().maxThreads(4).queueCapacity(8).overflow(overflow));
            Background<List<Future<?>>> other = inBackground(() -> load(pool, new Random(1)));
            List<Future<?>> futures = load(pool, new Random(2));
            futures.addAll(get(other.result()));
            pool.close();

            assertThat(futures).allMatch(Future::isDone);
            assertThat(pool.stats().cancelled())
                    .isEqualTo(futures.stream().filter(Future::isCancelled).count());
            assertThat(pool.stats().completed())
                    .isEqualTo(futures.stream()
                            .filter(future -> !((CompletableFuture<?>) future).isCompletedExceptionally())
                            .count());
            assertThat(strayInterrupts).hasValue(0);
        } finally {
            logger.setUseParentHandlers(true);
        }
    }

    private List<Future<?>> load(ThreadPool pool, Random random) {
        List<Future<?>> futures = new ArrayList<>();
        for (int i = 0; i < TASKS; i++) {
            long nanos = random.nextInt(50) == 0 ? 12_000_000 : random.nextInt(20_000);
            boolean fails = random.nextInt(4) == 0;
            Task work = () -> {
                LockSupport.parkNanos(nanos);
                if (fails) {
                    throw new IllegalStateException();
                }
            };
            int kind = random.nextInt(4);
            Future<?> future = kind == 0
                    ? pool.runTask(this::noteInterrupt)
                    : kind == 1 ? pool.runTask(work) : pool.runTask(HURRIED, work);
            futures.add(future);
            if (kind != 0 && random.nextBoolean()) {
                LockSupport.parkNanos(random.nextInt(20_000));
                future.cancel(random.nextBoolean());
            }
            if (random.nextInt(100) == 0) {
                pool.resize(0, 1 + random.nextInt(4));
            }
        }
        return futures;
    }

    private void noteInterrupt() {
        if (Thread.currentThread().isInterrupted()) {
            strayInterrupts.incrementAndGet();
        }
    }
}
