package dev.millpond.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.testing.Hang;
import dev.millpond.testing.TestClock;
import dev.millpond.thread.ThreadPool;
import dev.millpond.thread.ThreadPoolBuilder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The policies in a real thread pool. */
class ThreadPoolSizingTest {
    private static final int PARENTS = 40;

    private final TestClock clock = new TestClock();

    private static ThreadPoolBuilder builder() {
        return ThreadPool.builder().minThreads(1).maxThreads(PARENTS + 1);
    }

    /** Runs tasks that all hold a worker at once, and then each wait for a subtask. */
    private static CompletableFuture<?> runParents(ThreadPool pool) {
        CountDownLatch allRunning = new CountDownLatch(PARENTS);
        return CompletableFuture.allOf(Stream.generate(() -> pool.runTask(() -> {
                    allRunning.countDown();
                    assertThat(allRunning.await(1, TimeUnit.MINUTES)).isTrue();
                    pool.runTask(() -> {}).get(1, TimeUnit.MINUTES);
                }))
                .limit(PARENTS)
                .toArray(CompletableFuture<?>[]::new));
    }

    @ParameterizedTest
    @EnumSource
    void subtasksRunBelowTheMaximum(Sizing sizing) {
        try (ThreadPool pool = builder().sizing(sizing).build()) {
            assertThat(runParents(pool)).succeedsWithin(Duration.ofMinutes(1));
        }
    }

    @Test
    void aPolicyThatHangsStarvesNoSubtask() {
        Hang hang = new Hang();
        SizingPolicy policy = sample -> {
            hang.enter();
            return SizingDecision.of(1, "too late");
        };
        try (ThreadPool pool = builder().sizingPolicy(() -> policy).build()) {
            await().until(() -> hang.stuck() == 1);
            assertThat(runParents(pool)).succeedsWithin(Duration.ofMinutes(1));
            hang.release();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"DEMAND", "THROUGHPUT"})
    void underATrickleThePoolIsNearItsMinimumWithinTwoKeepAlives(Sizing sizing)
            throws InterruptedException, ExecutionException {
        List<SizeChange> changes = new CopyOnWriteArrayList<>();
        PoolListener listener = new PoolListener() {
            @Override
            public void onResize(String pool, SizeChange change) {
                changes.add(change);
            }
        };
        ThreadPoolBuilder builder = builder().sizing(sizing).keepAlive(Duration.ofSeconds(20));
        try (ThreadPool pool = builder.clock(clock).listener(listener).build()) {
            CompletableFuture<?> peak = runParents(pool);
            await().pollInterval(Duration.ofMillis(1))
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> {
                        clock.advance(Duration.ofMillis(10));
                        return peak.isDone();
                    });
            assertThat(pool.stats().threads()).isGreaterThanOrEqualTo(PARENTS);

            for (int second = 0; second < 40; second++) {
                pool.runTask(() -> {}).get();
                awaitParked(pool);
                clock.advance(Duration.ofSeconds(1));
            }
            await().until(() -> pool.stats().threads() <= 3);
            await().until(() ->
                    changes.stream().anyMatch(change -> change.reason().endsWith("in the last 20.0 s")));
            assertThat(pool.stats().lastSizeChange()).isPresent();
        }
    }

    /** The clock runs far faster than workers can, so let them finish what a real second would allow. */
    private static void awaitParked(ThreadPool pool) {
        String prefix = pool.stats().name() + "-";
        await().pollInterval(Duration.ofMillis(1))
                .until(() -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread ->
                                thread.getName().startsWith(prefix) && thread.getState() == Thread.State.RUNNABLE));
    }
}
