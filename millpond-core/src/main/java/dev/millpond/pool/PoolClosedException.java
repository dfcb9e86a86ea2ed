package dev.millpond.pool;

/** The pool is closed. */
public final class PoolClosedException extends PoolException {
    /** Makes the exception for the pool of this name. */
    public PoolClosedException(String pool) {
        super("Pool " + pool + " is closed", null);
    }
}
