package dev.millpond.pool.internal;

import dev.millpond.config.Settings;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.pool.PoolSettings;
import java.lang.System.Logger.Level;
import java.util.List;

/**
 * What the monitor does for one engine on each tick. Borrowers record no times, so the ages of leases and of idleness
 * come from here: a slot whose word has not changed since a tick has been as it is since then.
 */
final class Upkeep<T> implements Watched {
    /** How long after its last borrow a pool is still sampled often. */
    private static final long ACTIVE_NANOS = 2_000_000_000;

    /** Up to one borrow in this time, reading the clock for each costs a fifth of a percent of a core or less. */
    private static final long LIGHT_USE_NANOS = 20_000;

    private final Engine<T> engine;

    /** Only the system's clock tells that the monitor is late; another may simply have been moved. */
    private final boolean watchesForFreezes;

    /** If no tick has come by then, a resource may have been idle past {@code validateAfter} unnoticed. */
    private volatile long trustedUntil;

    // Guarded by the engine's lock.
    private long lastTickAt;
    private long lastBorrows;
    private long lastUsedAt;
    private Health health = Health.HEALTHY;
    private int used;
    private boolean lendableUnchecked;

    Upkeep(Engine<T> engine, long now) {
        this.engine = engine;
        this.lastUsedAt = now;
        this.lastTickAt = now;
        this.trustedUntil = now + QUIET_TICK;
        this.watchesForFreezes = engine.factory.validates && engine.host.clock == MonotonicClock.SYSTEM;
    }

    /** After a freeze of the process, a borrower may run before the monitor does. */
    void suspectAllIfOverdue() {
        if (watchesForFreezes && engine.now() - trustedUntil > 0) {
            synchronized (engine.lock) {
                if (engine.now() - trustedUntil > 0) {
                    engine.inspector.suspectAll();
                    trustFor(engine.now(), 0);
                }
            }
        }
    }

    private void trustFor(long now, long sleep) {
        trustedUntil = now + sleep + engine.settings().nanos(PoolSettings.VALIDATE_AFTER);
    }

    private void noteRate(long now, long borrows) {
        long elapsed = now - lastTickAt;
        if (watchesForFreezes && elapsed >= URGENT_TICK) {
            engine.setGate(Engine.WARY, borrows - lastBorrows <= elapsed / LIGHT_USE_NANOS);
            lastTickAt = now;
            lastBorrows = borrows;
        }
    }

    @Override
    public long tick(long ignored, long pausedNanos) {
        suspectAllIfOverdue();
        engine.host.threads.runDeferred();
        synchronized (engine.lock) {
            long now = engine.now(); // Read under the lock, so that no time recorded there is later.
            List<Slot<T>> slots = engine.table.all();
            if (pausedNanos > 0) {
                recoverFromPause(slots, now, pausedNanos);
            }
            used = 0;
            lendableUnchecked = false;
            slots.forEach(slot -> observe(slot, now));
            engine.table.gatherHints();
            Census census = Census.of(engine);
            engine.watchdog.tick(now, pausedNanos, census.trusted());
            engine.outage.tick(now);
            engine.sizer.tick(now, census, used);
            engine.renewal.tick(slots, now);
            engine.lender.dispatch(false);
            engine.supply.plan();
            engine.host.quota.tick(engine, now);
            reportHealth(engine.health(census));
            noteRate(now, census.borrows());
            engine.tickNanos = nextTick(now);
            trustFor(now, engine.tickNanos);
            return engine.tickNanos;
        }
    }

    private void recoverFromPause(List<Slot<T>> slots, long now, long pausedNanos) {
        engine.inspector.suspectAll();
        for (Slot<T> slot : slots) {
            if (slot.isOut()) {
                slot.seenAt += Math.min(pausedNanos, now - slot.seenAt); // The holder stood still too.
            }
        }
        if (engine.factory.validates && engine.host.quota == Quota.NONE) {
            String message = "the process stood still for " + PoolClock.describe(pausedNanos);
            engine.host.events.log(Level.INFO, message + ", so every resource is checked before its next use", null);
        }
    }

    private void observe(Slot<T> slot, long now) {
        long stamp = slot.stamp();
        long activity = slot.activity();
        boolean changed = activity != slot.seenActivity;
        if (changed) {
            slot.seenActivity = activity;
            slot.seenAt = now;
        }
        if (changed || slot.isOut()) {
            used++;
            lastUsedAt = now;
        } else if (slot.state() == SlotState.IDLE) {
            forgetHolder(slot);
            engine.inspector.watchIdle(slot, now);
        }
        if (slot.isLent(stamp) && slot.activity() == activity) {
            Leaks.watch(engine, slot, stamp, now);
        }
        lendableUnchecked |= engine.factory.validates && !slot.has(SlotState.SUSPECT);
    }

    /** An idle slot must not keep a thread alive. */
    private void forgetHolder(Slot<T> slot) {
        if (slot.holder != null && slot.tryHold(SlotState.IDLE)) {
            slot.holder = null;
            engine.stock.shelve(slot);
        }
    }

    private void reportHealth(Health now) {
        Health before = health;
        if (now != before) {
            health = now;
            engine.host.events.fire(listener -> listener.onHealthChange(engine.name(), before, now));
        }
    }

    /** A pool sleeps long only once all its resources need a check, so that none is lent on stale news. */
    private long nextTick(long now) {
        if (engine.queue.head != null || engine.sizer.limit() < engine.table.size()) {
            return URGENT_TICK;
        }
        boolean active = lendableUnchecked || now - lastUsedAt < ACTIVE_NANOS || engine.calls.awaited() > 0;
        long next = active ? USUAL_TICK : QUIET_TICK;
        Settings settings = engine.settings();
        if (lendableUnchecked) {
            next = within(next, settings.nanos(PoolSettings.VALIDATE_AFTER) / 2);
        }
        if (engine.table.size() > 0) {
            next = within(next, settings.nanos(PoolSettings.IDLE_TIMEOUT) / 4);
            next = within(next, settings.nanos(PoolSettings.MAX_LIFETIME) / 8);
            next = within(next, settings.nanos(PoolSettings.KEEPALIVE_TIME) / 4);
        }
        return within(next, engine.outage.nanosToRetry());
    }

    private static long within(long next, long limitOrZero) {
        return limitOrZero == 0 ? next : Math.min(next, Math.max(URGENT_TICK, limitOrZero));
    }
}
