package dev.millpond.pool.internal;

import dev.millpond.pool.PoolSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Replaces old resources and stopgaps, one at a time. With room it creates first, so that no borrower waits; at the
 * maximum it closes first. Guarded by the engine's lock.
 */
final class Renewal<T> {
    private static final long FIRST_STOPGAP_DELAY = 250_000_000;
    private static final long LONGEST_STOPGAP_DELAY = 4_000_000_000L;

    /** How long a resource that is out on a long lease holds up the renewal of others. */
    private static final long LEASE_PATIENCE = 1_000_000_000;

    private static final String STOPGAP = "it was a stopgap";

    private final Engine<T> engine;

    /** The slot being renewed: it waits for its successor or, once RETIRING, for its holder. */
    private @Nullable Slot<T> current;

    private long currentSince;
    private long stopgapDelay;
    private long stopgapTriedAt;

    Renewal(Engine<T> engine) {
        this.engine = engine;
    }

    void tick(List<Slot<T>> slots, long now) {
        boolean calm = engine.supply.creating() + engine.calls.onTime(Call.Kind.DESTROY) == 0
                // While nothing new can be had, an old resource is better than none.
                && !engine.outage.isActive()
                && !engine.gateHas(Engine.CLOSED | Engine.SUSPENDED);
        if (current != null && (!engine.table.contains(current) || (calm && now - currentSince >= LEASE_PATIENCE))) {
            current = null;
        }
        if (current != null || !calm) {
            return;
        }
        Slot<T> due = mostDue(slots, now);
        if (due == null) {
            return;
        }
        if (due.stopgap) {
            stopgapDelay = Math.min(LONGEST_STOPGAP_DELAY, Math.max(FIRST_STOPGAP_DELAY, 2 * stopgapDelay));
            stopgapTriedAt = now;
        }
        current = due;
        currentSince = now;
        if (engine.stock.places() < engine.sizer.ceiling() && engine.host.quota.hasRoom()) {
            engine.supply.oweOne();
        } else {
            engine.stock.retire(due, reason(due), true);
        }
    }

    private @Nullable Slot<T> mostDue(List<Slot<T>> slots, long now) {
        long lifetime = engine.settings().nanos(PoolSettings.MAX_LIFETIME);
        boolean stopgapsDue = stopgapDelay == 0 || now - stopgapTriedAt >= stopgapDelay;
        Slot<T> due = null;
        for (Slot<T> slot : slots) {
            boolean expired = lifetime > 0 && now - slot.bornAt >= (long) (lifetime * slot.timeShare);
            if ((expired || (slot.stopgap && stopgapsDue))
                    && !slot.has(SlotState.RETIRING)
                    && engine.table.contains(slot)
                    && (due == null || slot.bornAt - due.bornAt < 0)) {
                due = slot;
            }
        }
        return due;
    }

    void noteCreated(Slot<T> successor) {
        if (current != null && !current.has(SlotState.RETIRING)) {
            engine.stock.retire(current, reason(current), false);
        }
        if (!successor.stopgap) {
            stopgapDelay = 0;
            for (Slot<T> slot : engine.table.all()) {
                if (slot.stopgap) {
                    engine.stock.retire(slot, STOPGAP, true);
                }
            }
        }
    }

    private static String reason(Slot<?> slot) {
        return slot.stopgap ? STOPGAP : "it reached maxLifetime";
    }
}
