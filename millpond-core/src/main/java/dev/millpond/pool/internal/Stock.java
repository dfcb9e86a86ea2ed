package dev.millpond.pool.internal;

import dev.millpond.pool.PoolSettings;
import java.lang.System.Logger.Level;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Moves resources into the pool and out of it, and counts the places that they take. Guarded by the engine's lock.
 *
 * <p>A place is taken before a creation starts and freed when the resource has been destroyed. So {@code places} is
 * the slots in the table, plus the creations and destructions that are not abandoned.
 */
final class Stock<T> {
    private final Engine<T> engine;
    private final SlotTable<T> table;
    private int places;

    /** Slots in the table that are flagged RETIRING. */
    private int retiring;

    Stock(Engine<T> engine, SlotTable<T> table) {
        this.engine = engine;
        this.table = table;
    }

    int places() {
        return places;
    }

    /** Counts the slots that will stay. */
    int kept() {
        return table.size() - retiring;
    }

    void takePlace() {
        places++;
        engine.host.quota.taken(engine);
    }

    void freePlace() {
        places--;
        engine.host.quota.freed(engine);
        engine.lock.notifyAll();
    }

    /** Puts a new resource, which has a place, into the table as HELD. */
    Slot<T> admit(T resource) {
        double share = 1 - ThreadLocalRandom.current().nextDouble(0.25);
        Slot<T> slot = new Slot<>(engine, resource, table.freeIndex(), engine.now(), share);
        table.add(slot);
        return slot;
    }

    /** Makes a held slot idle, or destroys it if it is not to be kept. */
    void shelve(Slot<T> slot) {
        if (slot.has(SlotState.RETIRING)) {
            destroy(slot, slot.retireReason, false);
            if (slot.replace) {
                engine.supply.oweOne();
            }
        } else if (slot.has(SlotState.WATCHED) && engine.host.quota.claimsReturned(engine)) {
            destroy(slot, Quota.REASON, false);
        } else {
            slot.unhold();
            table.announce(slot);
            engine.inspector.noteShelved(slot);
        }
    }

    /** Destroys the resource now if it is idle, or else when it comes back. */
    void retire(Slot<T> slot, String reason, boolean replace) {
        if (!table.contains(slot) || slot.has(SlotState.RETIRING)) {
            return;
        }
        slot.retireReason = reason;
        slot.replace = replace;
        slot.set(SlotState.RETIRING);
        retiring++;
        if (slot.tryHold(SlotState.IDLE)) {
            shelve(slot);
        }
    }

    void retireAll(String reason, boolean replace) {
        table.all().forEach(slot -> retire(slot, reason, replace));
    }

    /** Destroys up to {@code count} idle resources, the coldest first, and returns how many. */
    int retireIdle(int count, String reason) {
        long now = engine.now();
        List<Slot<T>> slots = table.all();
        slots.sort(Comparator.<Slot<T>>comparingLong(slot -> slot.seenAt - now).thenComparing(slot -> -slot.index));
        int retired = 0;
        for (Slot<T> slot : slots) {
            if (retired < count && slot.tryHold(SlotState.IDLE)) {
                destroy(slot, reason, false);
                retired++;
            }
        }
        return retired;
    }

    /** Brings the pool within a maximum that has been lowered. */
    void trimToMaximum() {
        int max = engine.settings().get(PoolSettings.MAX_SIZE);
        String reason = "the maximum was lowered";
        retireIdle(kept() - max, reason);
        List<Slot<T>> slots = table.all();
        for (int i = slots.size() - 1; i >= 0 && kept() > max; i--) {
            retire(slots.get(i), reason, false);
        }
    }

    /** Destroys a held resource and asks for another. */
    void replace(Slot<T> slot, String reason, boolean abortFirst) {
        boolean wanted = slot.replace || !slot.has(SlotState.RETIRING);
        destroy(slot, reason, abortFirst);
        if (wanted) {
            engine.supply.oweOne();
        }
    }

    /** Removes a held slot that an abandoned call still uses; that call's ending must {@link #destroyWrittenOff} it. */
    void writeOff(Slot<T> slot) {
        remove(slot);
        engine.supply.oweOne();
        freePlace();
    }

    void destroyWrittenOff(Slot<T> slot, String reason) {
        takePlace();
        startDestroying(slot, reason, false);
    }

    /** Removes a held slot for good, and destroys its resource on a pool thread. */
    void destroy(Slot<T> slot, String reason, boolean abortFirst) {
        remove(slot);
        startDestroying(slot, reason, abortFirst);
    }

    private void remove(Slot<T> slot) {
        if (slot.has(SlotState.RETIRING)) {
            retiring--;
        }
        table.remove(slot);
        slot.holder = null;
        engine.counts.borrowsOfRemoved += slot.lendings();
    }

    private void startDestroying(Slot<T> slot, String reason, boolean abortFirst) {
        Call.Body body = () -> {
            if (abortFirst) {
                engine.factory.abort(slot.resource());
            }
            engine.factory.user.destroy(slot.resource());
        };
        Call<T> call = engine.calls.start(Call.Kind.DESTROY, slot, body, (ended, failure) -> {
            engine.counts.destroyed++;
            engine.host.events.fire(listener -> listener.onDestroy(engine.name(), reason));
            if (failure != null) {
                // Destroying what is already broken fails as a matter of course.
                Level level = slot.has(SlotState.SUSPECT) || abortFirst ? Level.DEBUG : Level.WARNING;
                engine.host.events.log(level, "destroying a resource failed", failure.cause());
            }
            if (!ended.abandoned) {
                freePlace();
            }
        });
        call.aborted = abortFirst;
    }
}
