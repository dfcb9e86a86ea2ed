package dev.millpond.micrometer;

import dev.millpond.micrometer.Meters.Group;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;

/**
 * Keeps one set of meters for each part that a pool has, such as a workload. A scrape reads the pool once for all of them, and
 * that reading also shows which parts have come and gone.
 *
 * @param <S> the statistics of one part
 */
abstract class PartMeters<S> implements Meters.Follower {
    private static final long FRESH_NANOS = 100_000_000;

    private final Group ofPool;
    private final String tag;

    /** Guards the fields below. A reader never waits for it, since a registry may read a meter under its own lock. */
    private final ReentrantLock lock = new ReentrantLock();

    private final Map<String, Series> byName = new HashMap<>();
    private long readAt = System.nanoTime() - FRESH_NANOS;
    private boolean closed;

    PartMeters(Group ofPool, String tag) {
        this.ofPool = ofPool;
        this.tag = tag;
    }

    abstract List<S> read();

    abstract String nameOf(S part);

    abstract void declare(Group group, Series series);

    @Override
    public final void flush() {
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
        for (S stats : read()) {
            Series known = gone.remove(nameOf(stats));
            if (known != null) {
                known.latest = stats;
            } else {
                Series added = new Series(stats);
                byName.put(nameOf(stats), added);
                declare(added.group, added);
            }
        }
        byName.keySet().removeAll(gone.keySet());
        gone.values().forEach(series -> series.group.remove());
    }

    @Override
    public final void close() {
        lock.lock();
        try {
            closed = true;
        } finally {
            lock.unlock();
        }
    }

    /** The meters of one part. */
    final class Series {
        private final Group group;
        private volatile S latest;

        private Series(S first) {
            this.group = ofPool.tagged(tag, nameOf(first));
            this.latest = first;
        }

        DoubleSupplier of(ToDoubleFunction<S> figure) {
            return () -> {
                flush();
                return figure.applyAsDouble(latest);
            };
        }
    }
}
