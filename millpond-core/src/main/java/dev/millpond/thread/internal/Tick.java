package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.thread.ThreadPoolSettings;
import java.util.function.LongSupplier;

/** The pool's upkeep, and its pace: urgent while tasks wait, usual while any run, and quiet otherwise. */
final class Tick {
    /** A tick looks at every worker. So that it takes little of a core, ticks are this far apart for each virtual one. */
    private static final long NANOS_PER_VIRTUAL_WORKER = 5_000;

    private final PoolRuntime runtime;
    private final Engine engine;
    private final TaskQueue queue;
    private final Signals signals;
    private final TaskServices services;
    private final Reports reports;
    private final LongSupplier startNanos;
    private final Sampler sampler;
    private final StuckTasks stuckTasks;
    private long lastTick;
    private long shortestGap;

    Tick(
            PoolRuntime runtime,
            Engine engine,
            TaskQueue queue,
            Signals signals,
            TaskServices services,
            Reports reports,
            LongSupplier startNanos) {
        this.runtime = runtime;
        this.engine = engine;
        this.queue = queue;
        this.signals = signals;
        this.services = services;
        this.reports = reports;
        this.startNanos = startNanos;
        this.sampler = new Sampler(queue);
        this.stuckTasks = new StuckTasks(runtime, reports);
        this.lastTick = runtime.clock().now();
    }

    /** As {@link Watched#tick}. */
    long run(long now, long pausedNanos) {
        if (shortestGap > 0 && now - lastTick < shortestGap) {
            return Math.min(Watched.URGENT_TICK, services.deadlines().tick(now));
        }
        long elapsed = Math.max(0, now - lastTick - pausedNanos);
        lastTick = now;
        boolean waited = signals.beginTick();
        engine.repair();
        services.timing().tick(services.places().roughPosition());
        services.counters().tick(elapsed);

        Limits limits = engine.limits();
        Census census = engine.census();
        boolean urgent = waited || !queue.isEmpty();
        boolean active = urgent || census.awake() > 0 || census.starting() > 0 || census.threads() < limits.min();
        for (Worker worker : census.workers()) {
            long turn = worker.turns();
            worker.observation.update(turn, worker.describedTurn == turn ? now - worker.taskStartedAt : 0, elapsed);
            active |= worker.observation.worked;
        }
        signals.setPace(urgent, active);
        stuckTasks.tick(census, limits);
        if (limits.virtual()) {
            shortestGap = runtime.clock().isReal() ? census.awake() * NANOS_PER_VIRTUAL_WORKER : 0;
            engine.requestReview();
        } else {
            engine.sampled(
                    sampler.sample(now, limits, census, engine.takePeak(), waited, startNanos.getAsLong()), elapsed);
        }

        long pace = urgent ? Watched.URGENT_TICK : active ? Watched.USUAL_TICK : Watched.QUIET_TICK;
        if (census.threads() > limits.min()) {
            long keepAlive = limits.settings().nanos(ThreadPoolSettings.KEEP_ALIVE);
            pace = Math.min(pace, Math.max(Watched.URGENT_TICK / 10, keepAlive / 4));
        }
        pace = Math.min(pace, services.deadlines().tick(now));
        // Last, so that listeners hear of a recovery only from a tick that works.
        runtime.events().noteHealth(reports.healthIfTicksWork(census));
        return pace;
    }
}
