package dev.millpond.pool.internal;

import dev.millpond.monitor.internal.PoolClock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** Waits for a condition of a pool that is draining or closing. Polling keeps that rare need out of every other entry. */
final class Poll {
    private static final long FIRST_SLEEP = 50_000;
    private static final long LONGEST_SLEEP = 10_000_000;

    private final PoolClock clock;

    Poll(PoolClock clock) {
        this.clock = clock;
    }

    /** Returns whether the condition came true in time. */
    boolean until(BooleanSupplier done, long nanos) throws InterruptedException {
        boolean result = await(done, nanos, () -> 0, true);
        if (!result && Thread.interrupted()) {
            throw new InterruptedException("Interrupted while draining");
        }
        return result;
    }

    /** Keeps an interrupt for later. */
    void uninterruptibly(BooleanSupplier done, long nanos) {
        await(done, nanos, () -> 0, false);
    }

    /** As {@link #uninterruptibly}, but the time limit starts again whenever {@code progress} changes. */
    void whileProgressing(BooleanSupplier done, long nanos, LongSupplier progress) {
        await(done, nanos, progress, false);
    }

    /** Waits by the pool's clock or the real one, whichever passes first, so that a stopped clock cannot hang it. */
    private boolean await(BooleanSupplier done, long nanos, LongSupplier progress, boolean interruptible) {
        long start = clock.now();
        long realStart = System.nanoTime();
        long seen = progress.getAsLong();
        boolean interrupted = false;
        boolean result = done.getAsBoolean();
        for (long sleep = FIRST_SLEEP; !result; sleep = Math.min(LONGEST_SLEEP, 2 * sleep)) {
            long made = progress.getAsLong();
            if (made != seen) {
                seen = made;
                start = clock.now();
                realStart = System.nanoTime();
            }
            interrupted |= Thread.interrupted();
            long left = nanos - Math.max(clock.now() - start, System.nanoTime() - realStart);
            if (left <= 0 || (interrupted && interruptible)) {
                break;
            }
            LockSupport.parkNanos(Math.min(left, sleep));
            result = done.getAsBoolean();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return result;
    }
}
