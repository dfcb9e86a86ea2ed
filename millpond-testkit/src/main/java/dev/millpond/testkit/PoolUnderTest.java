package dev.millpond.testkit;

import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.ResourceFunction;

/**
 * What {@link PoolContract} needs of a pool. Use {@link #of} for a {@link Pool}; implement it for a lender of another
 * shape, such as a DataSource.
 *
 * @param <T> what a borrower gets
 */
public interface PoolUnderTest<T> {
    /** Adapts a pool. */
    static <T> PoolUnderTest<T> of(Pool<T> pool) {
        return new PoolUnderTest<>() {
            @Override
            public PoolControl control() {
                return pool;
            }

            @Override
            public Lease<T> acquire() throws InterruptedException {
                return pool.acquire();
            }

            @Override
            public void call(ResourceFunction<T, ?, Exception> work) throws Exception {
                pool.call(work);
            }

            @Override
            public void close() {
                pool.close();
            }
        };
    }

    /** Returns the pool's controls. */
    PoolControl control();

    /** Borrows a resource. */
    Lease<T> acquire() throws Exception;

    /** Borrows, works and returns in the kind's usual way, which must notice a failure that breaks the resource. */
    void call(ResourceFunction<T, ?, Exception> work) throws Exception;

    /** Closes the pool. A second call does nothing. */
    void close();
}
