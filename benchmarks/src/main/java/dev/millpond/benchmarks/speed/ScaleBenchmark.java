package dev.millpond.benchmarks.speed;

import dev.millpond.pool.KeyedPool;
import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import dev.millpond.thread.ThreadPool;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Millpond, or a JDK class as a control, against itself at ten times the size. The subject is the count. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods.
public class ScaleBenchmark {
    /** Long-lived objects have been through a collection. Without one, their spacing among garbage decides the result. */
    private static void compact() {
        System.gc();
    }

    /** A pool with every resource lent. */
    @State(Scope.Benchmark)
    public static class AllLent {
        @Param("100")
        public int subject;

        final SplittableRandom random = new SplittableRandom(1);
        final List<Lease<Object>> leases = new ArrayList<>();
        Pool<Object> pool;

        @Setup
        public void open() throws InterruptedException {
            pool = Pool.builder(Object::new).maxSize(subject).build();
            while (leases.size() < subject) {
                leases.add(pool.acquire());
            }
            compact();
        }

        @TearDown
        public void close() {
            leases.forEach(Lease::close);
            pool.close();
        }
    }

    /** Many pools in one process. */
    @State(Scope.Benchmark)
    public static class Pools {
        @Param("100")
        public int subject;

        final List<Pool<Object>> pools = new ArrayList<>();
        int next;

        @Setup
        public void open() {
            while (pools.size() < subject) {
                pools.add(Pool.builder(Object::new).build());
            }
            compact();
        }

        @TearDown
        public void close() {
            pools.forEach(Pool::close);
        }
    }

    /** A pool that replaces every broken resource at once. */
    @State(Scope.Benchmark)
    public static class Repairs {
        @Param("100")
        public int subject;

        final Exception cause = new Exception("broken");
        final Semaphore created = new Semaphore(0);
        Pool<Object> pool;

        @Setup
        public void open() throws InterruptedException {
            pool = Pool.builder(this::create).minSize(subject).maxSize(subject).build();
            awaitFull();
        }

        private Object create() {
            created.release();
            return new Object();
        }

        void awaitFull() throws InterruptedException {
            if (!created.tryAcquire(subject, 20, TimeUnit.SECONDS)) {
                throw new IllegalStateException("The pool did not fill in 20 s: " + pool.stats());
            }
        }

        @TearDown
        public void close() {
            pool.close();
        }
    }

    /** Keys, given out in turn. */
    @State(Scope.Benchmark)
    public static class Keys {
        @Param("100")
        public int subject;

        List<String> all;
        private int next;

        @Setup
        public void name() {
            all = IntStream.range(0, subject).mapToObj(i -> "host-" + i).toList();
        }

        String next() {
            next = next + 1 == subject ? 0 : next + 1;
            return all.get(next);
        }
    }

    /** A keyed pool with one idle resource for each key, and room for more. */
    @State(Scope.Benchmark)
    public static class Keyed {
        KeyedPool<String, Object> pool;

        @Setup
        public void open(Keys keys) throws InterruptedException {
            pool = KeyedPool.<String, Object>builder(key -> Object::new)
                    .maxTotal(2 * keys.subject)
                    .build();
            for (String key : keys.all) {
                pool.acquire(key).close();
            }
            compact();
        }

        @TearDown
        public void close() {
            pool.close();
        }
    }

    /** The simplest keyed pool: a queue of one object for each key. */
    @State(Scope.Benchmark)
    public static class Queues {
        final Map<String, BlockingQueue<Object>> byKey = new ConcurrentHashMap<>();

        @Setup
        public void fill(Keys keys) {
            keys.all.forEach(key -> byKey.put(key, new ArrayBlockingQueue<>(1, false, List.of(new Object()))));
            compact();
        }
    }

    /** A count alone. */
    @State(Scope.Benchmark)
    public static class Count {
        @Param("100")
        public int subject;
    }

    /** Returns two resources at random and borrows two, so that the second borrow has to search. */
    @Benchmark
    @OperationsPerInvocation(2)
    public void nearlyAllLent(AllLent state) throws InterruptedException {
        int half = state.subject / 2;
        int first = state.random.nextInt(half);
        int second = half + state.random.nextInt(half);
        state.leases.get(first).close();
        state.leases.get(second).close();
        state.leases.set(first, state.pool.acquire());
        state.leases.set(second, state.pool.acquire());
    }

    /** Borrows every resource, then times from the first report of a broken one to the last replacement. */
    @Benchmark
    public void repairAll(Repairs state, Readings readings) throws InterruptedException {
        List<Lease<Object>> leases = new ArrayList<>();
        while (leases.size() < state.subject) {
            leases.add(state.pool.acquire());
        }
        long start = System.nanoTime();
        leases.forEach(lease -> lease.repair(state.cause));
        state.awaitFull();
        readings.timedNanos += System.nanoTime() - start;
        readings.timedOperations += state.subject;
    }

    @Benchmark
    public Object manyKeys(Keys keys, Keyed keyed) throws InterruptedException {
        try (Lease<Object> lease = keyed.pool.acquire(keys.next())) {
            return lease.get();
        }
    }

    @Benchmark
    public Object manyQueues(Keys keys, Queues queues) throws InterruptedException {
        BlockingQueue<Object> queue = Objects.requireNonNull(queues.byKey.get(keys.next()));
        Object resource = queue.take();
        queue.put(resource);
        return resource;
    }

    @Benchmark
    public Object manyPools(Pools state) throws InterruptedException {
        state.next = state.next + 1 == state.subject ? 0 : state.next + 1;
        try (Lease<Object> lease = state.pools.get(state.next).acquire()) {
            return lease.get();
        }
    }

    @Benchmark
    @BenchmarkMode(Mode.SingleShotTime)
    public void manyWaiters(Count waiters, Readings readings) throws Exception {
        try (Pool<Object> pool =
                Pool.builder(Object::new).minSize(16).maxSize(16).build()) {
            // A method reference would name a superinterface that earlier commits lack.
            Callable<AutoCloseable> borrow = () -> pool.acquire();
            readings.record(Crowd.run(Crowd.virtualThreads(), waiters.subject, borrow, Thread::yield));
        }
    }

    @Benchmark
    @BenchmarkMode(Mode.SingleShotTime)
    public void manyOnSemaphore(Count waiters, Readings readings) throws Exception {
        Semaphore permits = new Semaphore(16, true);
        Callable<AutoCloseable> borrow = () -> {
            permits.acquire();
            return permits::release;
        };
        readings.record(Crowd.run(Crowd.virtualThreads(), waiters.subject, borrow, Thread::yield));
    }

    /** Half are connection pools and half thread pools. */
    @Benchmark
    @BenchmarkMode(Mode.SingleShotTime)
    public void idlePools(Count count, Readings readings) throws Exception {
        List<AutoCloseable> pools = new ArrayList<>();
        while (pools.size() < count.subject) {
            pools.add(ConnectionSource.open("Millpond", NullDriver.URL, 10).closer());
            pools.add(ThreadPool.builder().build());
        }
        TimeUnit.SECONDS.sleep(3);
        long[] threads = ManagementFactory.getThreadMXBean().getAllThreadIds();
        long[] before = cpuNanos(threads);
        long start = System.nanoTime();
        TimeUnit.SECONDS.sleep(3);
        long[] after = cpuNanos(threads);
        long used = 0;
        for (int i = 0; i < threads.length; i++) {
            used += Math.max(0, after[i] - before[i]); // A thread that has ended reads -1.
        }
        readings.percentOfCore = 100.0 * used / (System.nanoTime() - start);
        for (AutoCloseable pool : pools) {
            pool.close();
        }
    }

    private static long[] cpuNanos(long[] threads) {
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        return Arrays.stream(threads).map(bean::getThreadCpuTime).toArray();
    }
}
