package dev.millpond.benchmarks.speed;

import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import dev.millpond.thread.ThreadPool;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Millpond against itself at ten times the size. The subject is the count. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods.
public class ScaleBenchmark {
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
        }

        @TearDown
        public void close() {
            pools.forEach(Pool::close);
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
            readings.record(Crowd.run(Crowd.virtualThreads(), waiters.subject, pool::acquire, Thread::yield));
        }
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
