package dev.millpond.pool;

/**
 * Makes and looks after one kind of resource. The pool calls it from several threads at once, but for one resource
 * one call at a time, except that it destroys a resource whose check or reset has hung. Any method may throw
 * anything without costing the pool capacity.
 *
 * @param <T> the resource
 */
@FunctionalInterface
public interface ResourceFactory<T> {
    /** Makes a resource, on a pool thread. */
    T create() throws Exception;

    /**
     * Tells whether a resource still works, on a pool thread. It is asked before lending one that has been idle for a
     * while or whose sibling broke, and to keep idle ones alive. Throwing means no.
     */
    default boolean validate(T resource) throws Exception {
        return true;
    }

    /** Undoes what a borrower did, on the thread that closes the lease. Throwing destroys the resource. */
    default void reset(T resource) throws Exception {}

    /** Mends a broken resource in place, on a pool thread. False, the default, has it replaced instead. */
    default boolean repair(T resource) throws Exception {
        return false;
    }

    /** Releases a resource, once, on a pool thread. The default closes an {@link AutoCloseable}. */
    default void destroy(T resource) throws Exception {
        if (resource instanceof AutoCloseable closeable) {
            closeable.close();
        }
    }

    /** Tells whether a failure inside {@link Pool#call} means that the resource is broken. The default says no. */
    default boolean isFatal(Throwable failure) {
        return false;
    }
}
