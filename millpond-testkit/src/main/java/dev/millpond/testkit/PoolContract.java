package dev.millpond.testkit;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.millpond.config.Settings;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolStats;
import dev.millpond.pool.Lease;
import dev.millpond.pool.PoolSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * The tests that every kind of resource passes. Extend it in a JUnit test, and have the server running before each
 * test. No test depends on how fast the machine is.
 *
 * @param <T> what a borrower gets
 */
public abstract class PoolContract<T> {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private @Nullable PoolUnderTest<T> opened;

    /** For subclasses. */
    protected PoolContract() {}

    /** Opens a pool of your kind with these settings: {@code minSize}, {@code maxSize} and {@code acquireTimeout}. */
    protected abstract PoolUnderTest<T> open(Settings settings) throws Exception;

    /** Does some work that needs the server, and throws if it fails. */
    protected abstract void use(T resource) throws Exception;

    /** Ends the server abruptly, and with it every open resource. */
    protected abstract void killServer() throws Exception;

    /** Starts the killed server again at the same address, and waits until it is ready. */
    protected abstract void startServer() throws Exception;

    /** Closes the test's pool. */
    @AfterEach
    public final void closePool() {
        if (opened != null) {
            opened.close();
            opened = null;
        }
    }

    /** Holders get different resources, and a borrower beyond the maximum waits for one of them. */
    @Test
    public final void lendsEachResourceToOneBorrower() throws Exception {
        PoolUnderTest<T> pool = openWithMax(2);
        FutureTask<Boolean> third = new FutureTask<>(() -> request(pool), true);
        try (Lease<T> first = pool.acquire();
                Lease<T> second = pool.acquire()) {
            assertNotSame(first.get(), second.get());
            use(first.get());
            use(second.get());
            new Thread(third, "contract-borrower").start();
            await(pool, "a third borrower waits", stats -> stats.waiting() == 1);
            assertFalse(third.isDone());
        }
        assertTrue(third.get());
        assertEquals(2, pool.control().stats().size(), "resources in the pool");
    }

    /** A returned resource passes its reset, and serves the next borrower. */
    @Test
    public final void reusesAReturnedResource() throws Exception {
        PoolUnderTest<T> pool = openWithMax(1);
        request(pool);
        long created = pool.control().stats().created();
        for (int i = 0; i < 20; i++) {
            request(pool);
        }
        assertEquals(created, pool.control().stats().created(), "resources created");
        assertEquals(0, pool.control().stats().broken(), "resources broken");
    }

    /** Ending a lease again does not touch the next borrower's resource. */
    @Test
    public final void endsALeaseOnce() throws Exception {
        PoolUnderTest<T> pool = openWithMax(1);
        Lease<T> old = pool.acquire();
        old.close();
        try (Lease<T> next = pool.acquire()) {
            old.close();
            old.repair(new IOException("too late"));
            use(next.get());
            assertEquals(1, pool.control().stats().inUse(), "resources in use");
        }
        assertEquals(0, pool.control().stats().broken(), "resources broken");
    }

    /** A failure marks its resource broken, the others are checked before use, and full service resumes. */
    @Test
    public final void healsAfterItsServerIsKilled() throws Exception {
        PoolUnderTest<T> pool = openWithMax(2);
        useTwoAtOnce(pool);
        try {
            assertThrows(
                    Exception.class,
                    () -> pool.call(resource -> {
                        killServer();
                        use(resource);
                        return true;
                    }),
                    "work on a killed server");
            await(pool, "the failure counts as a broken resource", stats -> stats.broken() > 0);
        } finally {
            startServer();
        }
        useTwoAtOnce(pool);
    }

    /** A resource that its borrower reports is mended or replaced, and its place is not lost. */
    @Test
    public final void repairsAReportedResource() throws Exception {
        PoolUnderTest<T> pool = openWithMax(2);
        pool.acquire().repair(new IOException("reported by the contract test"));
        await(pool, "the resource counts as broken", stats -> stats.broken() == 1);
        useTwoAtOnce(pool);
    }

    /** Closing lets a holder finish, then destroys everything and lends no more. */
    @Test
    public final void closesGracefully() throws Exception {
        PoolUnderTest<T> pool = openWithMax(2);
        useTwoAtOnce(pool);
        FutureTask<Boolean> closing = new FutureTask<>(pool::close, true);
        try (Lease<T> held = pool.acquire()) {
            new Thread(closing, "contract-closer").start();
            await(pool, "the pool is closing", stats -> stats.health() == Health.DOWN);
            use(held.get());
        }
        assertTrue(closing.get());
        PoolStats stats = pool.control().stats();
        assertEquals(stats.created(), stats.destroyed(), "resources destroyed");
        assertThrows(Exception.class, pool::acquire, "a borrow from a closed pool");
    }

    private PoolUnderTest<T> openWithMax(int max) throws Exception {
        PoolUnderTest<T> pool = Objects.requireNonNull(open(Settings.defaults()
                .with(PoolSettings.MIN_SIZE, 1)
                .with(PoolSettings.MAX_SIZE, max)
                .with(PoolSettings.ACQUIRE_TIMEOUT, PATIENCE)));
        opened = pool;
        // A slow first creation may get a second beside it; the tests count from a quiet pool.
        request(pool);
        await(pool, "the pool is quiet", stats -> stats.creating() + stats.overdue() == 0);
        return pool;
    }

    private void request(PoolUnderTest<T> pool) {
        assertDoesNotThrow(() -> pool.call(resource -> {
            use(resource);
            return true;
        }));
    }

    private void useTwoAtOnce(PoolUnderTest<T> pool) throws Exception {
        try (Lease<T> first = pool.acquire();
                Lease<T> second = pool.acquire()) {
            use(first.get());
            use(second.get());
        }
    }

    private void await(PoolUnderTest<T> pool, String what, Predicate<PoolStats> condition) throws InterruptedException {
        assertTrue(
                Polling.until(PATIENCE, () -> condition.test(pool.control().stats())),
                () -> "Expected that " + what + ": " + pool.control().stats());
    }
}
