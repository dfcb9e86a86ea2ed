package dev.millpond.pool.internal.slot;

import org.jspecify.annotations.Nullable;

/**
 * How a pool stood when it could not lend. It is cheap to take under the lock; the message is written outside.
 *
 * @param reason why, or null if everything is simply lent
 * @param cause the last failure to create a usable resource
 * @param overdue calls that the pool has stopped waiting for
 * @param capped whether there are so many that creation is slowed
 */
public record Shortage(
        @Nullable String reason,
        @Nullable Throwable cause,
        int size,
        int max,
        int limit,
        int waiting,
        int overdue,
        boolean capped) {}
