package dev.millpond.micrometer;

import dev.millpond.micrometer.Meters.Group;
import dev.millpond.monitor.WorkloadStats;
import dev.millpond.pool.PoolControl;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;

/**
 * Keeps one set of meters for each workload that a pool has. A scrape reads the pool once for all of them, and that reading
 * also shows which workloads have come and gone.
 */
final class WorkloadMeters implements Meters.Follower {
    private static final long FRESH_NANOS = 100_000_000;

    private final PoolControl pool;
    private final Group ofPool;

    /** Guards the fields below. A reader never waits for it, since a registry may read a meter under its own lock. */
    private final ReentrantLock lock = new ReentrantLock();

    private final Map<String, Series> byName = new HashMap<>();
    private long readAt = System.nanoTime() - FRESH_NANOS;
    private boolean closed;

    WorkloadMeters(PoolControl pool, Group ofPool) {
        this.pool = pool;
        this.ofPool = ofPool;
    }

    @Override
    public void flush() {
        if (lock.isHeldByCurrentThread() || !lock.tryLock()) {
            return;
        }
        try {
            if (!closed && System.nanoTime() - readAt >= FRESH_NANOS) {
                readPool();
                readAt = System.nanoTime();
            }
        } finally {
            lock.unlock();
        }
    }

    private void readPool() {
        Map<String, Series> gone = new HashMap<>(byName);
        for (WorkloadStats stats : pool.stats().workloads()) {
            Series known = gone.remove(stats.name());
            if (known != null) {
                known.latest = stats;
            } else {
                Series added = new Series(stats);
                byName.put(stats.name(), added);
                added.declare();
            }
        }
        byName.keySet().removeAll(gone.keySet());
        gone.values().forEach(series -> series.group.remove());
    }

    @Override
    public void close() {
        lock.lock();
        try {
            closed = true;
        } finally {
            lock.unlock();
        }
    }

    /** The meters of one workload. */
    private final class Series {
        final Group group;
        volatile WorkloadStats latest;

        Series(WorkloadStats first) {
            this.group = ofPool.tagged("workload", first.name());
            this.latest = first;
        }

        void declare() {
            group.gauge(".workload.active", null, "Resources that a workload holds", of(WorkloadStats::inUse));
            group.gauge(".workload.waiting", null, "A workload's borrowers waiting", of(WorkloadStats::waiting));
            group.gauge(".workload.reserve", null, "Resources reserved for a workload", of(WorkloadStats::reserve));
            group.gauge(".workload.max", null, "The most resources that a workload may hold", of(WorkloadStats::max));
            group.counter(
                    ".workload.borrows", null, "Leases given to a workload", of(stats -> (double) stats.borrows()));
            group.counter(".workload.timeouts", null, "A workload's borrows that reached their deadline", of(stats ->
                    (double) stats.timeouts()));
            group.counter(".workload.refused", null, "A workload's borrows refused before their deadline", of(stats ->
                    (double) stats.refused()));
            group.counter(".workload.shed", null, "A workload's borrows refused in an overload", of(stats ->
                    (double) stats.shed()));
            group.counter(
                    ".workload.wait",
                    "seconds",
                    "Time that a workload's served borrowers spent waiting",
                    of(stats -> (double) stats.totalWait().toMillis() / 1000));
        }

        private DoubleSupplier of(ToDoubleFunction<WorkloadStats> figure) {
            return () -> {
                flush();
                return figure.applyAsDouble(latest);
            };
        }
    }
}
