package dev.millpond.benchmarks.speed;

import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Far more threads than connections, each holding one for a millisecond. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods.
public class WaitBenchmark {

    @Param("Millpond")
    public String subject;

    @Param("8")
    public int size;

    private Callable<AutoCloseable> borrow;
    private AutoCloseable closer = () -> {};

    @Setup
    public void open() throws Exception {
        if (subject.equals("fair Semaphore")) {
            Semaphore permits = new Semaphore(size, true);
            borrow = () -> {
                permits.acquire();
                return permits::release;
            };
        } else {
            ConnectionSource source = ConnectionSource.open(subject, NullDriver.URL, size);
            borrow = source.dataSource()::getConnection;
            closer = source.closer();
        }
    }

    @TearDown
    public void close() throws Exception {
        closer.close();
    }

    @Benchmark
    public void platform(Readings readings) throws Exception {
        readings.record(Crowd.run(Executors.newCachedThreadPool(), 64, borrow, WaitBenchmark::hold));
    }

    @Benchmark
    public void virtual(Readings readings) throws Exception {
        readings.record(Crowd.run(Crowd.virtualThreads(), 10_000, borrow, WaitBenchmark::hold));
    }

    private static void hold() {
        LockSupport.parkNanos(1_000_000);
    }
}
