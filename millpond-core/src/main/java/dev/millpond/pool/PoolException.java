package dev.millpond.pool;

import org.jspecify.annotations.Nullable;

/** A pool could not lend a resource. The message says why. */
public class PoolException extends RuntimeException {
    /** Makes an exception with an optional cause. */
    public PoolException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
