package dev.millpond.thread.internal;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.Monitor;
import dev.millpond.thread.ThreadPoolStats;
import java.util.Optional;

/** Says how a pool stands. */
final class Reports {
    private final Events events;
    private final Monitor.Watch watch;
    private final Engine engine;
    private final TaskQueue queue;
    private final TaskServices services;
    private volatile int stuckAtLastTick;

    Reports(Events events, Monitor.Watch watch, Engine engine, TaskQueue queue, TaskServices services) {
        this.events = events;
        this.watch = watch;
        this.engine = engine;
        this.queue = queue;
        this.services = services;
    }

    String name() {
        return events.name();
    }

    void noteStuck(int count) {
        stuckAtLastTick = count;
    }

    ThreadPoolStats stats(Census census) {
        Limits limits = engine.limits();
        TaskCounters counters = services.counters();
        return new ThreadPoolStats(
                name(),
                health(census),
                limits.min(),
                limits.max(),
                census.limit(),
                census.threads(),
                census.busy(),
                stuck(census),
                queued(census),
                limits.capacity(),
                census.completed() + counters.completedOnCaller.get(),
                counters.failed.get(),
                counters.cancelled.get() + services.places().cancelled(),
                counters.timedOut.get(),
                counters.refused.get(),
                counters.ranOnCaller.get(),
                counters.crashes.get(),
                services.timing().queueWait.snapshot(),
                services.timing().runTime.snapshot(),
                Optional.ofNullable(events.lastSizeChange()));
    }

    /** Tasks past the queue's capacity do not count while workers are on their way to them. */
    private int queued(Census census) {
        Limits limits = engine.limits();
        Places places = services.places();
        // Both overstate: the first by the cells of cancelled tasks, the second by the tasks taken since the census.
        long waiting =
                Math.min((long) queue.size() + places.inLines(), places.position() - places.freed() - census.taken());
        int size = (int) Math.max(0, Math.min(waiting, Integer.MAX_VALUE));
        return Math.max(Math.min(size, limits.capacity()), size - Math.max(0, limits.max() - census.busy()));
    }

    /** The count is the last tick's, and some may have finished since. */
    private int stuck(Census census) {
        return Math.min(stuckAtLastTick, census.busy());
    }

    Health health(Census census) {
        Health health = healthIfTicksWork(census);
        return watch.isFailing() && health != Health.DOWN ? Health.DEGRADED : health;
    }

    Health healthIfTicksWork(Census census) {
        if (engine.isShutdown() || (census.startsFail() && census.workers().isEmpty())) {
            return Health.DOWN;
        }
        if (census.startsFail() || stuck(census) > 0) {
            return Health.DEGRADED;
        }
        boolean full = census.busy() >= engine.limits().max() || (census.busy() >= census.limit() && !queue.isEmpty());
        return full ? Health.SATURATED : Health.HEALTHY;
    }

    String state() {
        Census census = engine.census();
        ThreadPoolStats stats = stats(census);
        return stats.active() + " of " + stats.threads() + " threads busy (maxThreads " + stats.maxThreads() + "), "
                + (stats.stuck() > 0 ? stats.stuck() + " stuck, " : "")
                + stats.queued() + " tasks queued (queueCapacity " + stats.queueCapacity() + "), "
                + stats.completed() + " completed"
                + (census.startsFail() ? "; new threads cannot be started" : "");
    }
}
