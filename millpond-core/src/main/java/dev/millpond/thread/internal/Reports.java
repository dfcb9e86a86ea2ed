package dev.millpond.thread.internal;

import dev.millpond.monitor.Health;
import dev.millpond.thread.ThreadPoolStats;
import java.util.Optional;

/** Says how a pool stands. */
final class Reports {
    private Reports() {}

    static ThreadPoolStats stats(Parts pool) {
        Limits limits = pool.limits;
        Census census = pool.crew.census();
        Ledger ledger = pool.ledger;
        return new ThreadPoolStats(
                pool.name,
                health(pool, census),
                limits.min(),
                limits.max(),
                census.limit(),
                census.threads(),
                census.busy(),
                stuck(pool, census),
                queued(pool, census),
                limits.capacity(),
                census.completed() + ledger.completedOnCaller.sum(),
                ledger.failed.sum(),
                ledger.cancelled.sum(),
                ledger.timedOut.sum(),
                ledger.refused.sum(),
                ledger.ranOnCaller.sum(),
                ledger.crashes.sum(),
                pool.timing.queueWait.snapshot(),
                pool.timing.runTime.snapshot(),
                Optional.ofNullable(ledger.lastSizeChange));
    }

    /** Tasks past the queue's capacity do not count while workers are on their way to them. */
    private static int queued(Parts pool, Census census) {
        Limits limits = pool.limits;
        int size = pool.queue.size();
        return Math.max(Math.min(size, limits.capacity()), size - Math.max(0, limits.max() - census.busy()));
    }

    /** The count is the last tick's, and some may have finished since. */
    private static int stuck(Parts pool, Census census) {
        return Math.min(pool.stuckTasks.count(), census.busy());
    }

    static Health health(Parts pool, Census census) {
        boolean failing = pool.starter.isFailing();
        if (pool.lifecycle.isShutdown() || (failing && census.workers().isEmpty())) {
            return Health.DOWN;
        }
        if (failing || stuck(pool, census) > 0) {
            return Health.DEGRADED;
        }
        boolean full = census.busy() >= pool.limits.max() || (census.busy() >= census.limit() && !pool.queue.isEmpty());
        return full ? Health.SATURATED : Health.HEALTHY;
    }

    static String state(Parts pool) {
        ThreadPoolStats stats = stats(pool);
        return stats.active() + " of " + stats.threads() + " threads busy (maxThreads " + stats.maxThreads() + "), "
                + (stats.stuck() > 0 ? stats.stuck() + " stuck, " : "")
                + stats.queued() + " tasks queued (queueCapacity " + stats.queueCapacity() + "), "
                + stats.completed() + " completed"
                + (pool.starter.isFailing() ? "; new threads cannot be started" : "");
    }
}
