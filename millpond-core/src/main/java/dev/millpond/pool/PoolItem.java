package dev.millpond.pool;

import java.util.Map;

/**
 * A resource that looks after itself, so that it can be pooled with no factory: by {@link Pool#ofItems}, or by naming
 * its class in a configuration file. Its methods run when those of {@link ResourceFactory} would.
 */
public interface PoolItem {
    /** Makes the item ready, with the settings of its pool. If it throws, {@link #close()} is still called. */
    void open(Map<String, String> settings) throws Exception;

    /** Tells whether the item still works. */
    default boolean isHealthy() throws Exception {
        return true;
    }

    /** Prepares the item for a borrower; see {@link ResourceFactory#onLend}. */
    default void onLend() throws Exception {}

    /** Undoes what a borrower did. Throwing destroys the item. */
    default void reset() throws Exception {}

    /** Mends the item in place. False, the default, has it replaced instead. */
    default boolean repair() throws Exception {
        return false;
    }

    /** Releases what the item holds. The pool calls it; borrowers close their lease instead. */
    default void close() throws Exception {}
}
