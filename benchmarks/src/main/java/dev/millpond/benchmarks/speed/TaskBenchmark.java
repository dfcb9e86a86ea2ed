package dev.millpond.benchmarks.speed;

import dev.millpond.thread.ThreadPool;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jboss.threads.EnhancedQueueExecutor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Thread pools of two workers. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods.
public class TaskBenchmark {
    private static final int WORKERS = 2;
    private static final int BATCH = 1000;

    @Param("Millpond")
    public String subject;

    private Executor pool;
    private AutoCloseable closer;

    /** A task that its submitter spins on. */
    @State(Scope.Thread)
    public static class Ping implements Runnable {
        private volatile boolean started;

        @Override
        public void run() {
            started = true;
        }

        void roundTrip(Executor executor) {
            started = false;
            executor.execute(this);
            while (!started) {
                Thread.onSpinWait();
            }
        }
    }

    /** Leaves the workers idle for a millisecond before each task. */
    @State(Scope.Thread)
    public static class Pause {
        @Setup(Level.Invocation)
        public void idle() {
            LockSupport.parkNanos(1_000_000);
        }
    }

    @Setup
    public void open() throws Exception {
        if (subject.equals("Jetty")) {
            QueuedThreadPool jetty = new QueuedThreadPool(WORKERS, WORKERS);
            jetty.setReservedThreads(0); // Those serve only its own connectors.
            jetty.start();
            pool = jetty;
            closer = jetty::stop;
            return;
        }
        ExecutorService service = switch (subject) {
            case "Millpond" ->
                ThreadPool.builder().minThreads(WORKERS).maxThreads(WORKERS).build();
            case "ThreadPoolExecutor" -> Executors.newFixedThreadPool(WORKERS);
            case "ForkJoinPool" -> new ForkJoinPool(WORKERS);
            case "JBoss Threads" ->
                new EnhancedQueueExecutor.Builder()
                        .setCorePoolSize(WORKERS)
                        .setMaximumPoolSize(WORKERS)
                        .build();
            default -> throw new IllegalArgumentException("No such thread pool: " + subject);
        };
        pool = service;
        closer = service::shutdown;
    }

    @TearDown
    public void close() throws Exception {
        closer.close();
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void tiny() throws InterruptedException {
        CountDownLatch done = new CountDownLatch(BATCH);
        Runnable task = done::countDown;
        for (int i = 0; i < BATCH; i++) {
            pool.execute(task);
        }
        done.await();
    }

    @Benchmark
    @BenchmarkMode(Mode.AverageTime)
    public void backToBack(Ping ping) {
        ping.roundTrip(pool);
    }

    @Benchmark
    @BenchmarkMode(Mode.SampleTime)
    public void afterIdling(Ping ping, Pause pause) {
        ping.roundTrip(pool);
    }
}
