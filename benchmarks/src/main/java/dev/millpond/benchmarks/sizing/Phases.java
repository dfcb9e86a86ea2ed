package dev.millpond.benchmarks.sizing;

import dev.millpond.benchmarks.load.Meter;
import dev.millpond.benchmarks.report.Series;
import dev.millpond.thread.ThreadPool;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** One thread pool's tasks switch between computing and blocking: does it match the best fixed size for each? */
final class Phases {
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final int MAX = 256;
    private static final int TASKS = 200;
    private static final long SETTLE_MILLIS = 300;
    private static final long SWEEP_MILLIS = 1000;
    private static final long PHASE_MILLIS = 3000;

    enum Phase {
        COMPUTING(1_000_000, 0),
        BLOCKING(20_000, 20_000_000);

        /** A fixed amount of work, since a task that spun until a time would cost less on a crowded core. */
        private final int steps;

        private final long sleepNanos;

        Phase(int steps, long sleepNanos) {
            this.steps = steps;
            this.sleepNanos = sleepNanos;
        }
    }

    private record Best(int size, Series rate) {}

    private final Trace trace;

    Phases(Trace trace) {
        this.trace = trace;
    }

    void run(int rounds) throws InterruptedException {
        Map<Phase, Best> best = sweep();
        Map<Phase, Series> rates = new EnumMap<>(Phase.class);
        Map<Phase, Series> running = new EnumMap<>(Phase.class);
        try (ThreadPool pool = ThreadPool.builder()
                        .minThreads(1)
                        .maxThreads(MAX)
                        .listener(trace)
                        .build();
                Tasks tasks = new Tasks(pool, Phase.COMPUTING)) {
            for (int round = 0; round < rounds; round++) {
                for (Phase phase : Phase.values()) {
                    tasks.phase = phase;
                    rates.computeIfAbsent(phase, key -> new Series()).add(tasks.meter.perSecondOver(PHASE_MILLIS));
                    running.computeIfAbsent(phase, key -> new Series()).add(tasks.running.get());
                }
            }
        }
        System.out.printf(
                "%n| Phase | Best fixed size | Its tasks a second | Millpond | Ratio | Running at the end |%n");
        System.out.println("|---|--:|--:|--:|--:|--:|");
        best.forEach((phase, peer) -> {
            Series rate = rates.getOrDefault(phase, new Series());
            System.out.printf(
                    "| %s | %d | %,.0f | %s | %s | %s |%n",
                    phase,
                    peer.size,
                    peer.rate.median(),
                    rate,
                    Series.write(rate.median() / peer.rate.median()) + "×",
                    running.get(phase));
        });
    }

    private static Map<Phase, Best> sweep() throws InterruptedException {
        rate(CORES, Phase.COMPUTING); // Warms the JVM up.
        System.out.printf(
                "%n| ThreadPoolExecutor's size | Computing, a second | Blocking, a second |%n|--:|--:|--:|%n");
        Map<Phase, Best> best = new EnumMap<>(Phase.class);
        for (int size :
                IntStream.of(CORES, 2 * CORES, 16, 64, MAX).distinct().sorted().toArray()) {
            System.out.printf("| %d |", size);
            for (Phase phase : Phase.values()) {
                Series rate = new Series();
                rate.add(rate(size, phase));
                System.out.printf(" %,.0f |", rate.median());
                best.merge(
                        phase,
                        new Best(size, rate),
                        (old, next) -> next.rate.median() > old.rate.median() ? next : old);
            }
            System.out.println();
        }
        return best;
    }

    private static double rate(int size, Phase phase) throws InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(size);
        try (Tasks tasks = new Tasks(pool, phase)) {
            Thread.sleep(SETTLE_MILLIS);
            return tasks.meter.perSecondOver(SWEEP_MILLIS);
        } finally {
            pool.shutdown();
        }
    }

    /** Keeps a fixed number of tasks in a pool: each submits the next as it ends. */
    private static final class Tasks implements Runnable, AutoCloseable {
        final Meter meter = new Meter();
        final AtomicInteger running = new AtomicInteger();
        volatile Phase phase;

        private final Executor pool;
        private final CountDownLatch ended = new CountDownLatch(TASKS);
        private volatile boolean stopped;

        /** Carries each result into the next task, so that the compiler cannot drop the work. */
        private volatile long seed = 1;

        Tasks(Executor pool, Phase phase) {
            this.pool = pool;
            this.phase = phase;
            for (int i = 0; i < TASKS; i++) {
                pool.execute(this);
            }
        }

        @Override
        public void run() {
            if (stopped) {
                ended.countDown();
                return;
            }
            Phase current = phase;
            running.incrementAndGet();
            seed = scramble(seed, current.steps);
            for (long due = System.nanoTime() + current.sleepNanos, left; (left = due - System.nanoTime()) > 0; ) {
                LockSupport.parkNanos(left);
            }
            running.decrementAndGet();
            meter.mark();
            pool.execute(this);
        }

        private static long scramble(long seed, int steps) {
            long value = seed;
            for (int i = 0; i < steps; i++) {
                value = (value ^ (value >>> 7)) + i;
            }
            return value;
        }

        @Override
        public void close() {
            stopped = true;
            try {
                ended.await();
            } catch (InterruptedException interruption) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
