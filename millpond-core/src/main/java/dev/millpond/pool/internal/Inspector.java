package dev.millpond.pool.internal;

import dev.millpond.pool.PoolSettings;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Keeps broken resources from being lent: suspects, checks and mends them. Guarded by the engine's lock. */
final class Inspector<T> {
    /** The most checks in flight before those that nobody waits for hold back. */
    private static final int MOST_IN_BACKGROUND = 16;

    private final Engine<T> engine;

    /** False only if no idle slot is suspect, which saves waiters a scan. */
    private boolean maySeeSuspects;

    /** False only if no slot has {@code checkDue}. */
    private boolean maySeeDue;

    Inspector(Engine<T> engine) {
        this.engine = engine;
    }

    private final class Examination implements Call.Body {
        final T resource;
        final boolean mend;
        volatile @Nullable Call<T> call;
        boolean sound;
        boolean stopgap;

        Examination(T resource, boolean mend) {
            this.resource = resource;
            this.mend = mend;
        }

        @Override
        public void run() throws Exception {
            if (mend) {
                if (!engine.factory.user.repair(resource) || (call != null && call.abandoned)) {
                    return;
                }
                engine.factory.user.reset(resource);
            }
            sound = engine.factory.user.validate(resource);
            stopgap = sound && engine.factory.isStopgap(resource);
        }
    }

    /** Has the slot checked before its next use. */
    void suspect(Slot<T> slot) {
        if (engine.factory.validates) {
            slot.set(SlotState.SUSPECT);
            maySeeSuspects = true;
        }
    }

    void suspectAll() {
        if (engine.factory.validates) {
            engine.table.all().forEach(this::suspect);
        }
    }

    /** Checks every suspect now, side by side, so that waiters need not find the dead ones one by one. */
    void sweep() {
        for (Slot<T> slot : engine.table.all()) {
            if (slot.has(SlotState.SUSPECT)) {
                checkSoon(slot);
            }
        }
    }

    private void checkSoon(Slot<T> slot) {
        slot.checkDue = true;
        maySeeDue = true;
    }

    void noteShelved(Slot<T> slot) {
        maySeeSuspects |= slot.has(SlotState.SUSPECT);
        maySeeDue |= slot.checkDue;
    }

    /** Looks at an idle slot on a tick. */
    void watchIdle(Slot<T> slot, long now) {
        if (!engine.factory.validates) {
            return;
        }
        long unproven = Math.min(now - slot.seenAt, now - slot.checkedAt);
        if (!slot.has(SlotState.SUSPECT) && unproven >= engine.settings().nanos(PoolSettings.VALIDATE_AFTER)) {
            suspect(slot);
        }
        long keepalive = engine.settings().nanos(PoolSettings.KEEPALIVE_TIME);
        if (keepalive > 0 && unproven >= (long) (keepalive * slot.timeShare)) {
            checkSoon(slot);
        }
    }

    /** Starts a check for each waiter that has none, and those that are due. */
    void startChecks() {
        if (maySeeSuspects && engine.supply.unservedWaiters() > 0) {
            maySeeSuspects = false;
            for (Slot<T> slot : engine.table.all()) {
                if (slot.has(SlotState.SUSPECT) && !slot.has(SlotState.BENCHED)) {
                    if (engine.supply.unservedWaiters() == 0) {
                        maySeeSuspects = true;
                        break;
                    }
                    checkIfIdle(slot);
                }
            }
        }
        if (maySeeDue) {
            maySeeDue = false;
            for (Slot<T> slot : engine.table.all()) {
                if (slot.checkDue && engine.calls.onTime(Call.Kind.CHECK) >= MOST_IN_BACKGROUND) {
                    maySeeDue = true;
                } else if (slot.checkDue) {
                    checkIfIdle(slot);
                }
            }
        }
    }

    /** In a rotating pool, starts checking the resource whose turn it is, if it needs that, and returns it. */
    @Nullable
    Slot<T> checkInTurn() {
        Slot<T> slot = engine.gateHas(Engine.SUSPENDED) ? null : engine.table.suspectInTurn();
        return slot != null && checkIfIdle(slot) ? slot : null;
    }

    private boolean checkIfIdle(Slot<T> slot) {
        boolean held = slot.tryHold(SlotState.IDLE);
        if (held) {
            examine(slot, Call.Kind.CHECK);
        }
        return held;
    }

    /** Deals with a held resource that is broken. */
    void mendOrReplace(Slot<T> slot, String reason) {
        if (engine.factory.repairs && !slot.has(SlotState.RETIRING)) {
            noteBroken();
            examine(slot, Call.Kind.REPAIR);
        } else {
            condemn(slot, reason, false);
        }
    }

    /** Replaces a held resource that is broken. */
    void condemn(Slot<T> slot, String reason, boolean abortFirst) {
        noteBroken();
        engine.stock.replace(slot, reason, abortFirst);
    }

    private void noteBroken() {
        engine.counts.broken++;
        engine.outage.doubt();
        suspectAll();
    }

    private void examine(Slot<T> slot, Call.Kind kind) {
        // Cleared first, so that a sibling that breaks during this check calls for another.
        slot.clear(SlotState.SUSPECT);
        slot.checkDue = false;
        Examination examination = new Examination(slot.resource(), kind == Call.Kind.REPAIR);
        examination.call = engine.calls.start(kind, slot, examination, (call, failure) -> {
            if (call.abandoned) {
                if (examination.mend) {
                    engine.stock.destroyWrittenOff(slot, "its repair hung");
                }
                return;
            }
            if (failure != null) {
                engine.host.events.log(Level.DEBUG, "checking or mending a resource failed", failure.cause());
            }
            if (examination.sound) {
                slot.checkedAt = engine.now();
                engine.watchdog.noteCheck(slot.checkedAt - call.startedAt);
                slot.stopgap = examination.stopgap;
                engine.stock.shelve(slot);
            } else if (examination.mend) {
                suspect(slot);
                engine.stock.replace(slot, "it could not be mended", false);
            } else {
                mendOrReplace(slot, "it failed a check");
                sweep();
            }
        });
    }
}
