package dev.millpond.thread.internal;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.thread.ThreadPoolSettings;

/** The pool's tick, and its pace: urgent while tasks wait, usual while any run, and quiet otherwise. */
final class Supervisor implements Watched {
    private final Parts pool;
    private final Sampler sampler;

    // Each tick writes these before it looks at the pool, and submitters read them after they have changed it.
    /** Whether a task has found no free worker since the last tick. */
    private volatile boolean waited;

    private volatile boolean urgent;
    private volatile boolean quiet;

    // Used by ticks alone.
    private long lastTick;
    private Health health = Health.HEALTHY;

    Supervisor(Parts pool) {
        this.pool = pool;
        this.sampler = new Sampler(pool);
        this.lastTick = pool.clock.nanoTime();
    }

    /** A task has to wait. This costs one write a tick, however many do. */
    void noteWait() {
        if (!waited) {
            waited = true;
            if (!urgent) {
                pool.watch.wake();
            }
        }
    }

    /** A worker has left its rest. */
    void noteActivity() {
        if (quiet) {
            quiet = false;
            pool.watch.wake();
        }
    }

    @Override
    public long tick(long now, long pausedNanos) {
        long elapsed = Math.max(0, now - lastTick - pausedNanos);
        lastTick = now;
        boolean anyWaited = waited;
        urgent = anyWaited;
        if (anyWaited) {
            waited = false;
        }
        quiet = true;

        pool.helpers.runDeferred();
        pool.admission.discardDead();
        pool.admission.roomMade();
        pool.timing.tick(pool.queue.roughTail());
        Census census = pool.crew.census();
        boolean active = census.awake() > 0 || census.starting() > 0;
        for (Worker worker : census.workers()) {
            worker.observation.update(worker, now, elapsed);
            active |= worker.observation.worked;
        }
        boolean queued = !pool.queue.isEmpty();
        boolean tooFew = census.threads() < pool.limits.min();
        active |= queued || tooFew || anyWaited;
        if (active) {
            quiet = false;
        }
        pool.starter.tick(now, queued || tooFew);
        pool.stuckTasks.tick(census);
        pool.sizer.tick(sampler.sample(now, census, anyWaited), elapsed);
        reportHealth(Reports.health(pool, census));
        pool.lifecycle.advance();

        urgent = anyWaited || queued;
        long pace = urgent ? URGENT_TICK : active ? USUAL_TICK : QUIET_TICK;
        if (census.threads() > pool.limits.min()) {
            long keepAlive = pool.limits.settings().nanos(ThreadPoolSettings.KEEP_ALIVE);
            pace = Math.min(pace, Math.max(URGENT_TICK / 10, keepAlive / 4));
        }
        return Math.min(pace, pool.deadlines.tick(now));
    }

    private void reportHealth(Health next) {
        Health before = health;
        if (next != before) {
            health = next;
            pool.events.fire(listener -> listener.onHealthChange(pool.name, before, next));
        }
    }
}
