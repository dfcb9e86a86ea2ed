package dev.millpond.pool;

import org.jspecify.annotations.Nullable;

/** A borrower reached its deadline. If creation is failing, the cause is its last failure. */
public final class PoolTimeoutException extends PoolException {
    /** Makes an exception with an optional cause. */
    public PoolTimeoutException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
