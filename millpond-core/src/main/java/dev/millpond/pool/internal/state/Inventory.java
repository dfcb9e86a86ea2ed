package dev.millpond.pool.internal.state;

import dev.millpond.monitor.internal.Chain;
import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.pool.internal.slot.Slot;
import dev.millpond.pool.internal.slot.SlotTable;
import dev.millpond.pool.internal.slot.UserFactory;
import dev.millpond.pool.internal.state.FactoryCall.Kind;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One partition's resources, from the call that creates each to the call that destroys it.
 *
 * <p>A resource takes a <i>place</i> from the start of its creation to the end of its destruction, except while the pool has
 * abandoned such a call. Every open resource is idle, out with a borrower, or in a call; {@link #recover} destroys any other.
 */
final class Inventory<T> {
    /** The most checks in flight before those that nobody waits for hold back. */
    private static final int MOST_IN_BACKGROUND = 16;

    final SlotTable<Pooled<T>> table;
    final FactoryCalls<T> calls;
    final Checks<T> checks;
    final Counts counts = new Counts();
    final Chain<Pooled<T>> open = new Chain<>();
    private final CallQueue queue;
    private final Events events;

    /** Slots in the table that are flagged RETIRING. */
    private int retiring;

    /** Resources to create in place of others. */
    private int replacements;

    /** The last call that had been made when a resource last broke. */
    private long brokenAtSequence;

    private boolean anyOverLimit;
    private boolean mayHaveStopgaps;

    Inventory(SlotTable<Pooled<T>> table, Consumer<FactoryCall<T>> onCallEnd, CallQueue queue, Events events) {
        this.table = table;
        this.calls = new FactoryCalls<>(onCallEnd);
        this.checks = new Checks<>(table);
        this.queue = queue;
        this.events = events;
    }

    int places() {
        return table.size() + calls.awaited(Kind.CREATE) + calls.awaited(Kind.DESTROY);
    }

    /** Counts the slots that will stay. */
    int kept() {
        return table.size() - retiring;
    }

    long brokenAtSequence() {
        return brokenAtSequence;
    }

    void requestReplacement() {
        replacements++;
    }

    /** Drops the requests past {@code room}, and returns how many are left. */
    int limitReplacements(int room) {
        replacements = Math.max(0, Math.min(replacements, room));
        return replacements;
    }

    boolean uses(UserFactory<T> factory) {
        return open.toList().stream().anyMatch(slot -> slot.factory == factory)
                || calls.all().stream().anyMatch(call -> call.factory == factory);
    }

    void start(FactoryCall<T> call) {
        calls.add(call);
        if (call.slot != null && (call.kind != Kind.ABORT || call.destroyReason != null)) {
            call.slot.inCall = call.sequence;
        }
        queue.add(call);
    }

    private FactoryCall<T> callOn(Pooled<T> slot, Kind kind) {
        FactoryCall<T> call = calls.make(kind, slot.factory);
        call.slot = slot;
        return call;
    }

    /** Puts a new resource into service. */
    void admit(Pooled<T> slot, boolean stopgap, boolean suspect) {
        if (!stopgap && mayHaveStopgaps) {
            mayHaveStopgaps = false;
            table.all().stream().filter(old -> old.stopgap).forEach(old -> retire(old, Renewal.STOPGAP, true));
        }
        table.add(slot);
        replacements = Math.max(0, replacements - 1);
        noteStopgap(slot, stopgap);
        if (suspect) {
            checks.suspect(slot, false);
        }
        makeIdleOrDestroy(slot);
    }

    private void noteStopgap(Pooled<T> slot, boolean stopgap) {
        slot.stopgap = stopgap;
        mayHaveStopgaps |= stopgap;
    }

    /** Makes a slot that the pool owns idle, unless it is retiring. */
    void makeIdleOrDestroy(Pooled<T> slot) {
        if (slot.has(Slot.RETIRING)) {
            replace(slot, slot.retireReason, false);
        } else {
            slot.discharge();
            slot.makeIdle();
            table.announce(slot);
            checks.file(slot);
        }
    }

    /** Destroys the resource now if it is idle, or else when it comes back. */
    void retire(Pooled<T> slot, String reason, boolean replace) {
        if (table.contains(slot) && !slot.has(Slot.RETIRING)) {
            slot.retireReason = reason;
            slot.replace = replace;
            slot.set(Slot.RETIRING);
            retiring++;
            if (slot.tryOwn(Slot.IDLE)) {
                makeIdleOrDestroy(slot);
            }
        }
    }

    void retireAll(String reason, boolean replace) {
        table.forEach(slot -> retire(slot, reason, replace));
    }

    /** Destroys up to {@code count} idle resources, the coldest first, and returns how many. */
    int retireIdle(int count, String reason, long now) {
        record Idle<T>(Pooled<T> slot, long nanos) {}
        List<Idle<T>> coldestLast = new ArrayList<>();
        for (Pooled<T> slot : table) {
            coldestLast.add(new Idle<>(slot, slot.unchangedFor(now)));
        }
        coldestLast.sort(Comparator.comparingLong(Idle::nanos));
        int retired = 0;
        for (int i = coldestLast.size() - 1; i >= 0 && retired < count; i--) {
            Pooled<T> slot = coldestLast.get(i).slot;
            if (slot.tryOwn(Slot.IDLE)) {
                destroy(slot, reason, false);
                retired++;
            }
        }
        return retired;
    }

    /** Brings the pool within a maximum that has been lowered. */
    void trimTo(int max, long now) {
        if (kept() > max) {
            String reason = "the maximum was lowered";
            retireIdle(kept() - max, reason, now);
            List<Pooled<T>> slots = table.all();
            for (int i = slots.size() - 1; i >= 0 && kept() > max; i--) {
                retire(slots.get(i), reason, false);
            }
        }
    }

    /** Enforces a sizing policy's limit by flagging the slots beyond it, so that borrowers need not count. */
    void limitLending(int limit) {
        if (!anyOverLimit && limit >= kept()) {
            return;
        }
        anyOverLimit = true;
        int room = limit;
        for (Pooled<T> slot : table) {
            if (!slot.has(Slot.RETIRING) && room-- <= 0) {
                slot.set(Slot.OVER_LIMIT);
            } else if (slot.has(Slot.OVER_LIMIT)) {
                slot.clear(Slot.OVER_LIMIT);
                table.announce(slot);
            }
            checks.file(slot);
        }
        anyOverLimit = room < 0;
    }

    /** Starts a check for each waiter that has none, and those that are due. */
    void startChecks(int waiters) {
        for (Pooled<T> slot; calls.onTime(Kind.CHECK) < waiters && (slot = checks.nextForWaiter()) != null; ) {
            check(slot);
        }
        for (Pooled<T> slot; (slot = checks.nextDue()) != null && calls.onTime(Kind.CHECK) < MOST_IN_BACKGROUND; ) {
            check(slot);
        }
    }

    /** Starts checking an idle suspect. */
    void check(Pooled<T> slot) {
        if (slot.tryOwn(Slot.IDLE)) {
            examine(slot, Kind.CHECK);
        } else {
            checks.file(slot);
        }
    }

    /** Starts a check or a repair of a slot that the pool owns. */
    FactoryCall<T> examine(Pooled<T> slot, Kind kind) {
        // Cleared first, so that a sibling that breaks during this check calls for another.
        slot.clear(Slot.SUSPECT);
        slot.checkDue = false;
        checks.file(slot);
        FactoryCall<T> call = callOn(slot, kind);
        start(call);
        return call;
    }

    /** Resets a slot on a helper. It stays RETURNING, and its borrower waits until it is not. */
    void reset(Pooled<T> slot, Slot.Reset<T> reset) {
        FactoryCall<T> call = callOn(slot, Kind.RESET);
        call.reset = reset;
        call.waiting = Thread.currentThread();
        start(call);
        slot.dropped = slot.stamp(); // If an error ends the call and not the return, the monitor does.
    }

    /** Deals with a broken resource that the pool owns. */
    void mendOrReplace(Pooled<T> slot, String reason) {
        if (slot.repairs && !slot.has(Slot.RETIRING)) {
            noteBroken();
            examine(slot, Kind.REPAIR);
        } else {
            replaceBroken(slot, reason, false);
        }
    }

    void replaceBroken(Pooled<T> slot, String reason, boolean abortFirst) {
        noteBroken();
        replace(slot, reason, abortFirst);
    }

    void replaceUnclean(Pooled<T> slot, @Nullable Throwable failure) {
        replaceBroken(slot, "its reset failed", false);
        events.log(Level.WARNING, "a resource could not be reset, so it is replaced", failure);
    }

    private void noteBroken() {
        counts.broken++;
        brokenAtSequence = calls.lastSequence();
        checks.suspectAll();
    }

    /** Destroys a resource that the pool owns, and asks for another unless it was retiring with none wanted. */
    void replace(Pooled<T> slot, String reason, boolean abortFirst) {
        replacements += slot.replace || !slot.has(Slot.RETIRING) ? 1 : 0;
        destroy(slot, reason, abortFirst);
    }

    /** Takes a resource that the pool owns out of service for good, and starts its destruction. */
    void destroy(Pooled<T> slot, String reason, boolean abortFirst) {
        detach(slot);
        Kind abort = slot.factory.cancels ? Kind.CANCEL : Kind.ABORT;
        destroyStep(slot, abortFirst && slot.factory.remote != null ? abort : Kind.DESTROY, reason, abortFirst);
    }

    private void detach(Pooled<T> slot) {
        if (table.contains(slot)) {
            retiring -= slot.has(Slot.RETIRING) ? 1 : 0;
            checks.forget(slot);
            slot.discharge();
            table.remove(slot);
            slot.holder = null;
            counts.borrows += slot.lendings();
        }
    }

    private void destroyStep(Pooled<T> slot, Kind kind, String reason, boolean aborted) {
        FactoryCall<T> call = callOn(slot, kind);
        call.destroyReason = reason;
        call.aborted = aborted;
        start(call);
    }

    /** Takes the step after a CANCEL or an ABORT that has ended or hung. */
    private void continueDestruction(FactoryCall<T> call) {
        if (call.destroyReason != null) {
            destroyStep(call.slot(), call.kind == Kind.CANCEL ? Kind.ABORT : Kind.DESTROY, call.destroyReason, true);
        }
    }

    /** Records the outcome of a call on an open resource. */
    void ended(FactoryCall<T> call, long now) {
        Pooled<T> slot = call.slot();
        if (call.kind == Kind.DESTROY) {
            slot.link.remove();
        }
        calls.remove(call);
        slot.inCall = slot.inCall == call.sequence ? 0 : slot.inCall;
        if (call.kind == Kind.DESTROY) {
            destroyed(call, Objects.requireNonNull(call.destroyReason));
        } else if (call.abandoned) {
            if (call.kind == Kind.REPAIR) {
                destroy(slot, "its repair hung", false);
            }
        } else if (call.kind == Kind.RESET) {
            wasReset(slot, call.thrown);
            LockSupport.unpark(call.waiting);
        } else if (call.kind == Kind.CHECK || call.kind == Kind.REPAIR) {
            examined(call, slot, now);
        } else {
            continueDestruction(call);
        }
    }

    private void destroyed(FactoryCall<T> call, String reason) {
        counts.destroyed++;
        events.fire(listener -> listener.onDestroy(events.name(), reason));
        if (call.thrown != null) {
            // Destroying what is already broken fails as a matter of course.
            Level level = call.slot().has(Slot.SUSPECT) || call.aborted ? Level.DEBUG : Level.WARNING;
            events.log(level, "destroying a resource failed", call.thrown);
        }
    }

    private void wasReset(Pooled<T> slot, @Nullable Throwable failure) {
        // If this fails, the pool revoked the lease meanwhile and is destroying the resource.
        if (slot.tryOwn(Slot.RETURNING)) {
            if (failure == null) {
                makeIdleOrDestroy(slot);
            } else {
                replaceUnclean(slot, failure);
            }
        }
    }

    private void examined(FactoryCall<T> call, Pooled<T> slot, long now) {
        if (call.yes) {
            slot.checkedAt = now;
            slot.freshAt = now;
            noteStopgap(slot, call.stopgap);
            makeIdleOrDestroy(slot);
        } else if (call.kind == Kind.REPAIR) {
            checks.suspect(slot, false);
            replace(slot, "it could not be mended", false);
        } else {
            mendOrReplace(slot, "it failed a check");
            checks.sweep();
        }
        if (call.thrown != null) {
            events.log(Level.DEBUG, "checking or mending a resource failed", call.thrown);
        }
    }

    /** Carries on without a call. A creation may yet succeed, so only the others are interrupted. */
    void abandon(FactoryCall<T> call, long now) {
        calls.abandon(call);
        if (call.kind == Kind.CREATE) {
            return;
        }
        queue.interrupt(call);
        Pooled<T> slot = call.slot;
        if (slot == null) {
            return;
        }
        if (call.kind == Kind.CHECK) {
            replaceBroken(slot, "its check hung", true);
        } else if (call.kind == Kind.REPAIR) {
            // It may yet open something, so the resource is destroyed only when the repair returns.
            detach(slot);
            replacements++;
            abortBeside(call);
        } else if (call.kind == Kind.RESET) {
            if (slot.tryOwn(Slot.RETURNING)) {
                replaceBroken(slot, "its reset hung", true);
            }
            LockSupport.unpark(call.waiting);
            warnOfHang("resetting", now - call.begunAt, "it is replaced");
        } else if (call.kind == Kind.DESTROY) {
            abortBeside(call);
            warnOfHang("destroying", now - call.begunAt, "its place is used again");
        } else {
            continueDestruction(call);
        }
    }

    /** Aborts the resource of a call that is stuck, unless that has been done or the factory cannot. */
    void abortBeside(FactoryCall<T> call) {
        if (!call.aborted && call.factory.remote != null) {
            start(callOn(call.slot(), Kind.ABORT));
            call.aborted = true;
        }
    }

    void interruptCreation(FactoryCall<T> call) {
        if (call.kind == Kind.CREATE && !call.aborted) {
            queue.interrupt(call);
            call.aborted = true;
        }
    }

    private void warnOfHang(String doing, long age, String outcome) {
        events.log(
                Level.WARNING, doing + " a resource has hung for " + PoolClock.describe(age) + ", so " + outcome, null);
    }

    /** Derives the counts anew after an error, so that calls can be ended again. */
    void recount() {
        table.recover();
        calls.recount();
        checks.recover();
        retiring = (int)
                table.all().stream().filter(slot -> slot.has(Slot.RETIRING)).count();
    }

    /** Queues the calls that an error left unqueued, and destroys the resources that it left in nobody's care. */
    void recover() {
        List<Pooled<T>> slots = open.toList();
        slots.forEach(slot -> slot.inCall = 0);
        for (FactoryCall<T> call : calls.all()) {
            if (!call.begun && call.lane.chain() == null) {
                queue.add(call);
            }
            if (call.kind == Kind.REPAIR && call.abandoned) {
                detach(call.slot());
            }
            boolean inCharge = call.kind == Kind.REPAIR
                    || call.kind == Kind.DESTROY
                    || (!call.abandoned && call.purpose() != Kind.ABORT);
            if (call.slot != null && inCharge) {
                call.slot.inCall = call.sequence;
            }
        }
        for (Pooled<T> slot : slots) {
            boolean stranded = slot.state() == Slot.POOL_OWNED || (slot.has(Slot.RETIRING) && slot.tryOwn(Slot.IDLE));
            if (stranded && slot.inCall == 0) {
                replace(slot, "an error interrupted the pool's work on it", true);
            }
        }
    }
}
