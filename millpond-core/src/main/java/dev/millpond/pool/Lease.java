package dev.millpond.pool;

/**
 * One borrow of a resource. It ends once, by the first call of {@link #close()} or {@link #repair} from any thread;
 * later calls do nothing. What a borrower did happens-before the resource's next lending.
 *
 * @param <T> the resource
 */
public interface Lease<T> extends AutoCloseable {
    /**
     * Returns the resource. The pool cannot take a raw object back from you: do not use it after the lease ends.
     *
     * @throws IllegalStateException if the lease has ended
     */
    T get();

    /**
     * Says that the resource is broken, and ends the lease at once. In the background the pool mends or replaces it,
     * and it checks the other resources before their next use.
     */
    void repair(Throwable cause);

    /** Resets the resource and gives it back. Never throws: a resource that cannot be reset is destroyed. */
    @Override
    void close();

    /** As {@link #close()}, but it does not wait for a reset that {@linkplain RemoteFactory#resetMayBlock needs the server}. Use it on an event loop. */
    default void closeWithoutWaiting() {
        close();
    }
}
