package dev.millpond.thread.internal;

import dev.millpond.config.Settings;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.Sizing;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.thread.ThreadPoolSettings;
import java.util.List;

/** Pools that the monitor does not tick, since a tick would cover up a lost wake-up. */
final class Unwatched {
    private Unwatched() {}

    static Settings upTo(int maxThreads) {
        return Settings.defaults()
                .with(ThreadPoolSettings.MIN_THREADS, 0)
                .with(ThreadPoolSettings.MAX_THREADS, maxThreads)
                .with(ThreadPoolSettings.SIZING, Sizing.DEMAND);
    }

    static PoolSpec spec(Settings settings, MonotonicClock clock) {
        return new PoolSpec("unwatched", settings, clock, null, List.of(), null);
    }

    static WorkerPool pool(Settings settings, MonotonicClock clock) {
        WorkerPool pool = withoutThreads(settings, clock);
        pool.engine.open();
        return pool;
    }

    /** Returns a pool that starts no workers. */
    static WorkerPool withoutThreads(Settings settings, MonotonicClock clock) {
        return new WorkerPool(spec(settings, clock), null, null);
    }

    /** Adds a worker whose steps the test takes. */
    static Worker addWorker(WorkerPool pool) {
        Worker worker = pool.engine.addFirstWorker();
        worker.thread = new Thread(() -> {});
        pool.engine.arrived(worker);
        return worker;
    }
}
