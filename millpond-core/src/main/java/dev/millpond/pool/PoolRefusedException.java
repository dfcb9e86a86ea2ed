package dev.millpond.pool;

import org.jspecify.annotations.Nullable;

/** A borrower was turned away before its deadline, by {@code maxWaiters}, {@code failFast}, {@code targetWait} or reserves. */
public final class PoolRefusedException extends PoolException {
    /** Makes an exception with an optional cause. */
    public PoolRefusedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
