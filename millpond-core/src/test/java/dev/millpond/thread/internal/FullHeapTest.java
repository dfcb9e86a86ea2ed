package dev.millpond.thread.internal;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.testing.ChildJvm;
import dev.millpond.thread.TaskOptions;
import dev.millpond.thread.ThreadPool;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.LogManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fails and cancels tasks in a JVM of its own, whose heap stays too full even to report that. */
class FullHeapTest {
    @Test
    void everyFutureSettlesAndFullCapacityReturnsOnceThereIsMemoryAgain(@TempDir Path folder) throws Exception {
        assertThat(ChildJvm.run(folder, Program.class, "-Xmx12m")).contains("pending: 0, at once: 4, terminated");
    }

    static final class Program {
        private static final int WORKERS = 4;
        private static final AtomicInteger STARTED = new AtomicInteger();
        private static final AtomicInteger THROWN = new AtomicInteger();
        private static volatile Object[] ballast;
        private static volatile OutOfMemoryError heapIsFull;

        private Program() {}

        public static void main(String[] args) throws Exception {
            Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
                failure.printStackTrace();
                System.exit(1);
            });
            LogManager.getLogManager().reset();
            ThreadPool pool = ThreadPool.builder()
                    .minThreads(WORKERS)
                    .maxThreads(WORKERS)
                    .queueCapacity(2)
                    .build();
            Thread[] threads = new Thread[WORKERS];
            Runnable failOnFullHeap = () -> {
                threads[STARTED.getAndIncrement()] = Thread.currentThread();
                while (heapIsFull == null) {
                    LockSupport.parkNanos(1_000_000);
                }
                THROWN.incrementAndGet();
                throw heapIsFull;
            };
            List<Future<?>> futures = new ArrayList<>();
            pool.execute(failOnFullHeap);
            futures.add(pool.submit(failOnFullHeap));
            futures.add(pool.runTask(failOnFullHeap::run));
            futures.add(pool.runTask(TaskOptions.named("named"), failOnFullHeap::run));
            while (STARTED.get() < WORKERS || !allAtRest(threads)) {
                LockSupport.parkNanos(1_000_000);
            }
            Future<?> toCancel = pool.submit(() -> {});
            futures.add(toCancel);
            futures.add(pool.submit(() -> new byte[1000]));

            fillHeap();
            while (THROWN.get() < WORKERS || !allAtRest(threads)) {
                LockSupport.parkNanos(1_000_000);
            }
            try {
                toCancel.cancel(true);
            } catch (OutOfMemoryError expected) {
                // The task then runs.
            }
            ballast = null;

            long deadline = System.nanoTime() + SECONDS.toNanos(20);
            while (!futures.stream().allMatch(Future::isDone) && System.nanoTime() - deadline < 0) {
                LockSupport.parkNanos(1_000_000);
            }
            System.out.print("pending: "
                    + futures.stream().filter(future -> !future.isDone()).count());
            CountDownLatch together = new CountDownLatch(WORKERS);
            for (int i = 0; i < WORKERS; i++) {
                futures.add(pool.runTask(() -> {
                    together.countDown();
                    together.await();
                }));
            }
            together.await(20, SECONDS);
            System.out.print(", at once: " + (WORKERS - together.getCount()));
            pool.shutdown();
            if (pool.awaitTermination(20, SECONDS)) {
                Invariants.checkTerminated(pool);
                System.out.println(", terminated");
            }
            System.exit(0);
        }

        private static boolean allAtRest(Thread[] threads) {
            for (Thread thread : threads) {
                if (thread == null
                        || thread.getState() == Thread.State.RUNNABLE
                        || thread.getState() == Thread.State.BLOCKED) {
                    return false;
                }
            }
            return true;
        }

        @SuppressWarnings("StaticAssignmentOfThrowable") // There is no room for another.
        private static void fillHeap() {
            for (int size = 1 << 16; heapIsFull == null; ) {
                try {
                    Object[] more = new Object[size];
                    more[0] = ballast;
                    ballast = more;
                } catch (OutOfMemoryError full) {
                    size /= 16;
                    heapIsFull = size == 0 ? full : null;
                }
            }
        }
    }
}
