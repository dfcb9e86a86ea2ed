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
     * Tells whether a resource still works, on a pool thread. It is asked before lending one that has been idle for
     * {@code validateAfter}, whose last {@link Pool#call} threw, or whose sibling broke; and of each resource every
     * {@code keepaliveTime}. Throwing means no.
     */
    default boolean validate(T resource) throws Exception {
        return true;
    }

    /** Tells whether each new resource must pass {@link #validate} too. One that does not counts as a failed creation. */
    default boolean validateOnCreate() {
        return false;
    }

    /**
     * Prepares a resource as it is lent, on the borrower's thread. Keep it quick, since no time limit can end it. If it
     * throws, the resource is replaced and the borrower gets another, within the same deadline.
     */
    default void onLend(T resource) throws Exception {}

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

    /** Tells whether a failure inside {@link Pool#call} means that the resource is broken. If not, it is only checked. */
    default boolean isFatal(Throwable failure) {
        return false;
    }
}
