package dev.millpond.pool;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.millpond.pool.internal.Invariants;
import dev.millpond.testing.Hang;
import dev.millpond.testing.LogCapture;
import dev.millpond.testing.TestClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;

/** A pool of widgets on a manual clock. */
abstract class PoolFixture {
    private static final AtomicInteger NAMES = new AtomicInteger();

    final String name = "widgets" + NAMES.incrementAndGet();
    final TestClock clock = new TestClock();
    final WidgetFactory factory = new WidgetFactory();
    final Hang hang = new Hang();
    final LogCapture log = new LogCapture(name);
    Pool<Widget> pool;

    @AfterEach
    void closePool() {
        hang.release();
        if (pool != null) {
            try {
                Invariants.check(pool);
            } finally {
                pool.close(Duration.ZERO);
            }
            Invariants.check(pool);
        }
        log.close();
    }

    static Duration millis(long count) {
        return Duration.ofMillis(count);
    }

    static Duration seconds(long count) {
        return Duration.ofSeconds(count);
    }

    static void await(Callable<Boolean> condition) {
        Awaitility.await()
                .atMost(seconds(30))
                .pollDelay(Duration.ZERO)
                .pollInterval(millis(1))
                .pollInSameThread()
                .until(condition);
    }

    static <V> Future<V> inThread(String thread, Callable<V> work) {
        FutureTask<V> task = new FutureTask<>(work);
        new Thread(task, thread).start();
        return task;
    }

    static <V> V result(Future<V> future) throws Exception {
        return future.get(30, TimeUnit.SECONDS);
    }

    static Throwable failure(Future<?> future) {
        return catchThrowable(() -> result(future)).getCause();
    }

    PoolBuilder<Widget> builder(int min, int max) {
        return Pool.builder(factory).name(name).clock(clock).minSize(min).maxSize(max);
    }

    /** Builds the pool and waits until it has its minimum. */
    void start(PoolBuilder<Widget> builder) {
        pool = builder.build();
        await(() -> pool.stats().idle() >= pool.stats().minSize());
    }

    List<Lease<Widget>> borrow(int count) throws InterruptedException {
        List<Lease<Widget>> leases = new ArrayList<>();
        while (leases.size() < count) {
            leases.add(pool.acquire());
        }
        return leases;
    }

    /** Starts a borrower and waits until it is in the queue or has its answer. */
    Future<Lease<Widget>> waiter() {
        return waiter(pool::acquire);
    }

    <V> Future<V> waiter(Callable<V> borrower) {
        int before = pool.stats().waiting();
        Future<V> borrow = inThread("waiter", borrower);
        await(() -> borrow.isDone() || pool.stats().waiting() > before);
        return borrow;
    }

    /** Moves the clock in steps, letting creations end after each. */
    void pass(Duration time, Duration step) {
        for (long left = time.toNanos(); left > 0; left -= step.toNanos()) {
            clock.advance(step);
            await(() -> pool.stats().creating() == 0);
        }
    }
}
