package dev.millpond.benchmarks.speed;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;

/**
 * What happened when many threads borrowed in a loop for two seconds.
 *
 * @param longestWaitNanos the longest that one borrow took
 * @param borrowsPerSecond the borrows of all threads
 */
record Crowd(long longestWaitNanos, double borrowsPerSecond) {
    private static final long RUN_NANOS = 2_000_000_000;

    /** The build targets JDK 17, which has no such method. */
    static ExecutorService virtualThreads() {
        try {
            return (ExecutorService)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Virtual threads need JDK 21 or later", e);
        }
    }

    static Crowd run(ExecutorService executor, int threads, Callable<AutoCloseable> borrow, Runnable hold)
            throws InterruptedException, ExecutionException {
        LongAccumulator longest = new LongAccumulator(Math::max, 0);
        LongAdder borrows = new LongAdder();
        CountDownLatch ready = new CountDownLatch(threads);
        CountDownLatch go = new CountDownLatch(1);
        long[] start = new long[1];
        Callable<Boolean> loop = () -> {
            ready.countDown();
            go.await();
            for (long asked; (asked = System.nanoTime()) - start[0] < RUN_NANOS; borrows.increment()) {
                try (AutoCloseable held = borrow.call()) {
                    longest.accumulate(System.nanoTime() - asked);
                    hold.run();
                }
            }
            return true;
        };
        List<Future<Boolean>> loops = new ArrayList<>();
        while (loops.size() < threads) {
            loops.add(executor.submit(loop));
        }
        ready.await();
        start[0] = System.nanoTime();
        go.countDown();
        for (Future<Boolean> running : loops) {
            running.get();
        }
        double seconds = (System.nanoTime() - start[0]) / 1e9;
        executor.shutdown();
        return new Crowd(longest.get(), borrows.sum() / seconds);
    }
}
