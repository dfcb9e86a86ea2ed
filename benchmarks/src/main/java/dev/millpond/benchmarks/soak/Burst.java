package dev.millpond.benchmarks.soak;

import dev.millpond.benchmarks.load.Jvm;
import dev.millpond.thread.ThreadPool;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** Fills a queue with a million tasks, and checks that the heap returns to its idle level. */
final class Burst {
    private static final int TASKS = 1_000_000;
    private static final int THREADS = 100;

    /** Room for classes loaded and for the helpers' buffers. */
    private static final long TOLERANCE_BYTES = 256 * 1024;

    private Burst() {}

    static void check(Books books) throws InterruptedException {
        try (ThreadPool pool = ThreadPool.builder()
                .name("burst")
                .maxThreads(THREADS)
                .queueCapacity(TASKS)
                .keepAlive(Duration.ofMillis(200))
                .build()) {
            long idle = Jvm.heapInUse();
            CountDownLatch gate = new CountDownLatch(1);
            CountDownLatch done = new CountDownLatch(TASKS);
            for (int i = 0; i < TASKS; i++) {
                var unused = pool.runTask(() -> {
                    gate.await();
                    done.countDown();
                });
            }
            long peak = Jvm.heapInUse();
            gate.countDown();
            done.await();
            for (int i = 0; i < 100 && pool.stats().threads() > 1; i++) {
                Thread.sleep(100);
            }
            long after = Jvm.heapInUse();
            int threads = pool.stats().threads();
            System.out.printf(
                    "Heap in kB: %,d idle, %,d with %,d tasks queued, %,d afterwards with %d thread(s)%n",
                    idle / 1024, peak / 1024, TASKS, after / 1024, threads);
            if (after > idle + TOLERANCE_BYTES || threads > 1) {
                books.fault("the pool did not return to its idle level");
            }
        }
    }
}
