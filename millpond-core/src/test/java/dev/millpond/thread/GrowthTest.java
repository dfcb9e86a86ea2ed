package dev.millpond.thread;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.millpond.config.Settings;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizeChange;
import dev.millpond.monitor.Sizing;
import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.testing.Hang;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("FutureReturnValueIgnored")
class GrowthTest extends ThreadPoolFixture {
    private final List<LoadSample> samples = new CopyOnWriteArrayList<>();

    @Test
    void buildStartsTheMinimum() {
        ThreadPool pool = start(builder().minThreads(3));

        assertThat(pool.stats().threads()).isEqualTo(3);
        assertThat(liveThreads()).extracting(Thread::getName).contains(name + "-1", name + "-2", name + "-3");
    }

    @ParameterizedTest
    @CsvSource({"THROUGHPUT, 8", "THROUGHPUT, 200", "DEMAND, 8", "FIXED, 8"})
    void blockedTasksRunUpToTheMaximumAndTheNextQueues(Sizing sizing, int max) {
        ThreadPool pool = start(builder().maxThreads(max).sizing(sizing));
        occupy(pool, max);
        pool.execute(() -> {});

        assertThat(pool.stats()).extracting("threads", "active", "queued").containsExactly(max, max, 1);
        until(() -> heard.health.contains(Health.SATURATED) && !heard.sizes.isEmpty());
        assertThat(pool.stats().lastSizeChange().orElseThrow().reason()).isNotBlank();
    }

    @Test
    void longComputationsGetFourWorkersForEachCore() {
        int bound = 4 * PoolRuntime.CORES;
        ThreadPool pool = start(builder().maxThreads(2 * bound).clock(clock));
        CountDownLatch never = new CountDownLatch(1);
        for (int i = 0; i < 2 * bound; i++) {
            pool.execute(() -> spinUntil(never));
        }
        until(() -> {
            clock.advance(Duration.ofMillis(10));
            return pool.stats().active() >= bound;
        });
        for (int second = 0; second < 50; second++) {
            clock.advance(Duration.ofSeconds(1));
        }

        assertThat(pool.stats()).extracting("threads", "limit").containsExactly(bound, bound);
    }

    @ParameterizedTest
    @CsvSource({"THROUGHPUT, 4", "DEMAND, 6"})
    void tasksThatSpinForQueuedOnesAreRescued(Sizing sizing, int perCore) throws Exception {
        int tasks = perCore * PoolRuntime.CORES;
        ThreadPool pool = start(builder().maxThreads(tasks).sizing(sizing));
        CountDownLatch all = new CountDownLatch(tasks);
        for (int i = 0; i < tasks; i++) {
            pool.execute(() -> {
                all.countDown();
                spinUntil(all);
            });
        }

        await(all);
    }

    @Test
    void workersThatWaitForAClassAreNotMistakenForComputations() throws Exception {
        int waiters = 4 * PoolRuntime.CORES;
        ThreadPool pool = start(builder().maxThreads(waiters + 1));
        CompletableFuture<Void> queuedTask = SlowClass.Awaited.TASK;
        try {
            inBackground(() -> new SlowClass()).blocked();
            for (int i = 0; i < waiters; i++) {
                pool.execute(() -> SlowClass.use());
            }
            pool.execute(() -> queuedTask.complete(null));

            get(queuedTask);
        } finally {
            queuedTask.complete(null);
        }
    }

    /** Threads that wait for its initialiser are runnable, and not in native code. */
    private static final class SlowClass {
        static {
            Awaited.TASK.join();
        }

        private static final class Awaited {
            static final CompletableFuture<Void> TASK = new CompletableFuture<>();
        }

        static void use() {}
    }

    private static void spinUntil(CountDownLatch open) {
        while (open.getCount() > 0 && !Thread.currentThread().isInterrupted()) {
            Thread.onSpinWait();
        }
    }

    @Test
    void aPolicysLimitHoldsUntilNothingCompletes() {
        ThreadPool pool = start(
                builder().maxThreads(8).clock(clock).sizingPolicy(() -> sample -> new SizingDecision(0, 2, "two")));
        until(() -> pool.stats().limit() == 2);
        occupy(pool, 2);
        for (int i = 0; i < 7; i++) {
            pool.execute(hang::enter);
        }
        clock.advance(Duration.ofMillis(50));
        assertThat(pool.stats()).extracting("threads", "queued").containsExactly(2, 7);

        clock.advance(Duration.ofMillis(50));
        until(() -> hang.stuck() == 8);
        assertThat(pool.stats().lastSizeChange())
                .contains(new SizeChange(2, 8, "tasks are waiting and nothing completes"));

        hang.release();
        until(() -> {
            clock.advance(Duration.ofMillis(10));
            return pool.stats().limit() == 2 && pool.stats().threads() == 1;
        });
    }

    @Test
    void workersBeyondALimitTakeNoTasks() {
        AtomicInteger limit = new AtomicInteger(6);
        ThreadPool pool =
                start(builder().clock(clock).sizingPolicy(() -> sample -> new SizingDecision(6, limit.get(), "set")));
        occupy(pool, 6);
        limit.set(2);
        until(() -> {
            clock.advance(Duration.ofMillis(10));
            return pool.stats().limit() == 2;
        });
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        for (int i = 0; i < 50; i++) {
            pool.runTask(() -> {
                most.accumulateAndGet(running.incrementAndGet(), Math::max);
                LockSupport.parkNanos(200_000);
                running.decrementAndGet();
            });
        }
        hang.release();
        pool.close();

        assertThat(most.get()).isBetween(1, 2);
    }

    @Test
    void tasksThatWaitForSubtasksFinishBelowTheMaximum() throws Exception {
        ThreadPool pool = start(builder().maxThreads(32));
        List<Future<Integer>> parents = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            parents.add(pool.submit(() -> pool.submit(() -> 1).get()));
        }

        for (Future<Integer> parent : parents) {
            assertThat(get(parent)).isOne();
        }
    }

    @Test
    void aTrickleAfterABurstShrinksThePoolWithinTwoKeepAlives() throws Exception {
        ThreadPool pool = start(builder()
                .minThreads(2)
                .sizing(Sizing.THROUGHPUT)
                .queueCapacity(0)
                .clock(clock));
        occupy(pool, 200);
        clock.advance(Duration.ofMillis(10));
        hang.release();
        until(() -> pool.stats().active() == 0);

        for (int second = 0; second < 120; second++) {
            get(pool.runTask(() -> {}));
            clock.advance(Duration.ofSeconds(1));
            if (second == 45) {
                assertThat(pool.stats().threads()).as("the peak is remembered").isEqualTo(200);
            }
        }

        assertThat(pool.stats().threads()).isBetween(2, 10);
        until(() -> liveThreads().stream().filter(thread -> !thread.isDaemon()).count() <= 10);
    }

    @Test
    void aPoolWithNoMinimumEmptiesAndServesAgain() throws Exception {
        ThreadPool pool = start(builder().minThreads(0).keepAlive(Duration.ofMillis(1)));
        for (int i = 0; i < 3; i++) {
            until(() -> pool.stats().threads() == 0);
            assertThat(get(pool.submit(() -> "ran"))).isEqualTo("ran");
        }
    }

    @Test
    void resizingIsAtomicAndLive() {
        ThreadPool pool = start(builder().minThreads(20).maxThreads(30));
        pool.resize(40, 50);
        assertThat(pool.stats())
                .extracting("minThreads", "maxThreads", "threads")
                .containsExactly(40, 50, 40);
        occupy(pool, 5);

        pool.resize(1, 2);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pool.resize(9, 3))
                .withMessage("minThreads (9) must not exceed maxThreads (3)");
        assertThatIllegalArgumentException().isThrownBy(() -> pool.resize(0, 0)).withMessageContaining("maxThreads");
        assertThat(pool.stats()).extracting("minThreads", "maxThreads").containsExactly(1, 2);
        until(() -> pool.stats().threads() == 5);
        hang.release();
        until(() -> pool.stats().threads() == 2);
        assertThat(hang.interrupts()).isZero();
    }

    @Test
    void raisingTheMaximumServesTheQueue() throws Exception {
        ThreadPool pool = start(oneThread());
        occupy(pool, 1);
        Future<String> queued = pool.submit(() -> "ran");
        pool.resize(1, 2);

        assertThat(get(queued)).isEqualTo("ran");
    }

    @Test
    void reconfiguringChangesThePolicyAndResetsWhatIsUnset() {
        ThreadPool pool = start(builder().queueCapacity(5));
        pool.reconfigure(Settings.defaults()
                .with(ThreadPoolSettings.SIZING, Sizing.FIXED)
                .with(ThreadPoolSettings.MAX_THREADS, 7));

        until(() -> pool.stats().threads() == 7);
        assertThat(pool.stats().queueCapacity()).isEqualTo(100_000);
    }

    @Test
    void aPolicySeesTheLoadAndNeverOnTheMonitorsThread() {
        Set<String> threads = ConcurrentHashMap.newKeySet();
        ThreadPool pool = start(builder().maxThreads(2).clock(clock).sizingPolicy(() -> sample -> {
            threads.add(Thread.currentThread().getName());
            samples.add(sample);
            return SizingDecision.of(sample.size(), "hold");
        }));
        occupy(pool, 1);
        pool.execute(() -> {
            while (!Thread.currentThread().isInterrupted()) {
                Thread.onSpinWait();
            }
        });
        pool.execute(() -> {});

        until(() -> {
            clock.advance(Duration.ofMillis(100));
            return samples.stream()
                    .anyMatch(sample -> sample.busy() == 2
                            && sample.waiting() == 1
                            && sample.oldestWaitNanos() >= 100_000_000
                            && sample.stalled() == 2
                            && sample.computing() == 1
                            && sample.cpuNanos() > 5_000_000);
        });
        assertThat(threads).allMatch(thread -> thread.contains("helper"));
    }

    @Test
    void aPolicySeesHowLongAThreadUsuallyTakesToStart() {
        AtomicInteger millis = new AtomicInteger(8);
        start(builder()
                .minThreads(2)
                .clock(clock)
                .threadFactory(job -> new Thread(job) {
                    @Override
                    public synchronized void start() {
                        clock.jump(Duration.ofMillis(millis.getAndSet(4)));
                        super.start();
                    }
                })
                .sizingPolicy(() -> sample -> {
                    samples.add(sample);
                    return SizingDecision.of(2, "hold");
                }));
        until(() -> !samples.isEmpty());
        assertThat(samples.get(0).creationNanos()).isEqualTo(7_000_000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPolicyThatThrowsOrHangsStopsNothing(boolean hangs) {
        Hang policy = new Hang();
        ThreadPool pool = start(builder().maxThreads(8).sizingPolicy(() -> sample -> {
            if (hangs) {
                policy.enter();
            }
            throw new IllegalStateException();
        }));
        occupy(pool, 8);
        policy.release();

        assertThat(pool.stats().active()).isEqualTo(8);
    }

    @Test
    @Tag("virtual-threads")
    void workersMayBeVirtualThreads() throws Exception {
        Object virtual = Thread.class.getMethod("ofVirtual").invoke(null);
        ThreadFactory factory = (ThreadFactory)
                Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(virtual);
        ThreadPool pool = start(builder().maxThreads(500).threadFactory(factory));
        occupy(pool, 500);
        hang.release();
        pool.close();

        assertThat(pool.stats().completed()).isEqualTo(500);
    }
}
