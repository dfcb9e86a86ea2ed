package dev.millpond.jdbc.internal.fleet;

import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.WorkloadStats;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Turns samples of a pool into the share that it asks for. That rises at once and falls slowly, since each change costs some
 * member a login. It does no I/O. Not thread-safe.
 */
final class Demand {
    /** How long a peak counts. */
    private static final long MEMORY = 30_000_000_000L;

    /** How long a peak counts once the demand has halved. */
    private static final long SHORT_MEMORY = 3_000_000_000L;

    /** Borrowers went short between two samples if together they waited for this part of the time. */
    private static final double NOTABLE_WAIT = 0.05;

    private record Sample(long at, int wants, long waitedNanos, long unserved) {}

    private final Deque<Sample> samples = new ArrayDeque<>();
    private int least;

    /** Returns the share that a pool takes whatever the others want. Two let one borrow nest in another. */
    static int floor(PoolStats pool) {
        return Math.min(most(pool), Math.max(2, pool.minSize()));
    }

    private static int most(PoolStats pool) {
        return Math.min(Entry.MOST_SHARE, pool.maxSize());
    }

    /** Counts for at least this many from now on, for borrowers that wait outside the pool. */
    void needAtLeast(int count) {
        least = count;
    }

    /** Returns what a pool wants, which has been allowed this size since the last sample. */
    int wants(PoolStats pool, int allowed, long now) {
        long waited = pool.totalWait().toNanos();
        long unserved = pool.timeouts() + pool.refused();
        int need = Math.max(least, borrowers(pool));
        Sample last = samples.peekLast();
        if (last != null
                && pool.size() >= allowed
                && (unserved > last.unserved || waited - last.waitedNanos > NOTABLE_WAIT * (now - last.at))) {
            need = Math.max(need, pool.size() + 1); // Samples miss short bursts.
        }
        if (pool.limit() < Math.min(allowed, pool.maxSize())) {
            need = Math.min(need, pool.limit()); // Its sizing policy would not use more.
        }
        // The spare one serves the next borrower, and lets a sizing policy try a larger size.
        samples.addLast(new Sample(now, within(pool, need + 1), waited, unserved));

        samples.removeIf(sample -> now - sample.at > MEMORY);
        if (2 * peak(SHORT_MEMORY, now) <= peak(MEMORY, now)) {
            samples.removeIf(sample -> now - sample.at > SHORT_MEMORY);
        }
        return within(pool, peak(MEMORY, now));
    }

    /** Counts holders and waiters. A workload counts for no less than its reserve, and no more than its maximum. */
    private static int borrowers(PoolStats pool) {
        if (pool.workloads().isEmpty()) {
            return pool.inUse() + pool.waiting();
        }
        int sum = 0;
        for (WorkloadStats each : pool.workloads()) {
            sum += Math.max(each.reserve(), Math.min(each.max(), each.inUse() + each.waiting()));
        }
        return sum;
    }

    private static int within(PoolStats pool, int wants) {
        return Math.max(floor(pool), Math.min(most(pool), wants));
    }

    private int peak(long memory, long now) {
        return samples.stream()
                .filter(sample -> now - sample.at <= memory)
                .mapToInt(Sample::wants)
                .max()
                .orElseThrow();
    }
}
