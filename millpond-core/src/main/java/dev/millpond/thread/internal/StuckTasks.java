package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.thread.ThreadPoolSettings;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;

/** Reports each task that runs past {@code stuckThreshold}, once and with its stack. */
final class StuckTasks {
    private final Parts pool;
    private volatile int count;

    private record Sighting(Worker worker, long turn, long age) {}

    StuckTasks(Parts pool) {
        this.pool = pool;
    }

    int count() {
        return count;
    }

    /** Looks at workers whose observations are up to date. */
    void tick(Census census) {
        long threshold = pool.limits.settings().nanos(ThreadPoolSettings.STUCK_THRESHOLD);
        List<Sighting> fresh = new ArrayList<>();
        int stuck = 0;
        long youngest = Long.MAX_VALUE;
        for (Worker worker : census.workers()) {
            Observation seen = worker.observation;
            youngest = Math.min(youngest, seen.age);
            if (threshold > 0 && seen.isBusy() && seen.age >= threshold) {
                stuck++;
                if (!seen.reportedStuck) {
                    seen.reportedStuck = true;
                    fresh.add(new Sighting(worker, seen.turn, seen.age));
                }
            }
        }
        count = stuck;
        if (!fresh.isEmpty()) {
            boolean standstill = census.workers().size() >= pool.limits.max() && youngest >= threshold / 2;
            String advice = standstill
                    ? ". All threads at the maximum are held up, and nothing has completed for "
                            + PoolClock.describe(youngest) + "; if tasks wait for queued tasks, this is a deadlock"
                    : "";
            // Taking a stack stops the whole process for a moment, which the monitor must not wait for.
            pool.helpers.execute(() -> fresh.forEach(sighting -> report(sighting, advice)));
        }
    }

    private void report(Sighting sighting, String advice) {
        Worker worker = sighting.worker;
        StackTraceElement[] stack = worker.thread().getStackTrace();
        Worker.Known known = worker.known;
        if (worker.turns() != sighting.turn) {
            return;
        }
        boolean named =
                known != null && known.turn() == sighting.turn && !known.name().isEmpty();
        String thread = worker.thread().getName();
        String report = "a task" + (known != null && named ? " (" + known.name() + ")" : "") + " has run on " + thread
                + " for " + PoolClock.describe(sighting.age) + ": " + Reports.state(pool) + advice;
        Throwable where = new Throwable("The stack of " + thread);
        where.setStackTrace(stack);
        pool.events.log(Level.WARNING, report, where);
        pool.events.fire(listener -> listener.onStuckTask(pool.name, report, stack.clone()));
    }
}
