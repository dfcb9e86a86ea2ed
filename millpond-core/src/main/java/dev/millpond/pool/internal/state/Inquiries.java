package dev.millpond.pool.internal.state;

import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.pool.internal.slot.Slot;
import dev.millpond.pool.internal.slot.UserFactory;
import dev.millpond.pool.internal.slot.WaitWatcher;
import dev.millpond.pool.internal.slot.WaitWatcher.Wait;
import dev.millpond.pool.internal.state.FactoryCall.Kind;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When to ask a {@link WaitWatcher} about holders that have long waited for their server. One inquiry covers them all. It is
 * part of an idle resource's check if there is one, and otherwise a call of its own, which takes no place in the pool.
 */
final class Inquiries<T> {
    /** The age of a wait at its first inquiry, and the least time between two. */
    private static final long SHORTEST_GAP = 5 * Limits.SECOND;

    private static final long LONGEST_GAP = 30 * Limits.SECOND;

    // The gap after a wrong login doubles between these, since some servers lock an account after so many in a row.
    private static final long FIRST_WRONG_LOGIN_GAP = 120 * Limits.SECOND;
    private static final long LONGEST_WRONG_LOGIN_GAP = 3600 * Limits.SECOND;

    private static final int MOST_ABANDONED = 4;

    private final Events events;
    private long askedAt;
    private long nextLoginAt;
    private long wrongLoginGap = FIRST_WRONG_LOGIN_GAP;

    Inquiries(Events events, long now) {
        this.events = events;
        this.askedAt = now;
        this.nextLoginAt = now;
    }

    /** Notes who waits, and starts an inquiry if one is due. */
    void tick(Inventory<T> inventory, Supply<T> supply, long now) {
        UserFactory<T> factory = supply.factory();
        WaitWatcher<T> watcher = factory.watcher;
        if (watcher == null) {
            return;
        }
        boolean due = false;
        for (Pooled<T> slot : inventory.table) {
            long number = slot.state() == Slot.LENT ? watcher.currentWait(slot.resource()) : 0;
            if (number == 0 || number != slot.waitNumber) {
                slot.waitNumber = number;
                slot.waitingSince = now;
            }
            long age = now - slot.waitingSince;
            due |= age >= SHORTEST_GAP && now - askedAt >= Math.min(Math.max(age / 4, SHORTEST_GAP), LONGEST_GAP);
        }
        FactoryCall<T> call = due && hasRoom(inventory.calls) ? start(inventory, supply, now) : null;
        if (call != null) {
            askedAt = now;
            call.waits = inventory.table.all().stream()
                    .filter(slot -> now - slot.waitingSince >= SHORTEST_GAP && slot.waitNumber != 0)
                    .map(slot -> new Wait<>(
                            slot.resource(), slot.waitNumber, slot.describeHolder(), now - slot.waitingSince))
                    .toList();
        }
    }

    private boolean hasRoom(FactoryCalls<T> calls) {
        List<FactoryCall<T>> unfinished =
                calls.all().stream().filter(call -> !call.waits.isEmpty()).toList();
        return unfinished.size() < MOST_ABANDONED && unfinished.stream().allMatch(call -> call.abandoned);
    }

    private @Nullable FactoryCall<T> start(Inventory<T> inventory, Supply<T> supply, long now) {
        List<Pooled<T>> slots = new ArrayList<>(inventory.table.all());
        Collections.shuffle(slots); // They may lead to different servers.
        for (Pooled<T> slot : slots) {
            if (slot.tryOwn(Slot.IDLE)) {
                return inventory.examine(slot, Kind.CHECK);
            }
        }
        if (now - nextLoginAt < 0 || supply.backoff.refusal() == Refusal.CREDENTIALS) {
            return null;
        }
        FactoryCall<T> call = inventory.calls.make(Kind.INQUIRE, supply.factory());
        inventory.start(call);
        return call;
    }

    /** Acts on a call that has ended, if it was an inquiry. */
    void ended(FactoryCall<T> call, Inventory<T> inventory, long now) {
        for (Wait<T> wait : call.waits) {
            String why = wait.whyEnded;
            if (why != null) {
                String waited = wait.holder + " had waited " + PoolClock.describe(wait.nanos) + " for an answer, but ";
                events.log(Level.WARNING, waited + why + ", so its call fails and its resource is replaced", null);
                inventory.table.all().stream()
                        .filter(slot -> slot.resource() == wait.resource)
                        .forEach(slot -> inventory.retire(slot, why, true));
            }
        }
        if (call.kind == Kind.INQUIRE) {
            loginEnded(call, now);
        }
    }

    /** Sets when an inquiry may next log in. A login costs the server work, so only one that never reached it is repeated soon. */
    private void loginEnded(FactoryCall<T> call, long now) {
        if (call.thrown == null) {
            nextLoginAt = now + LONGEST_GAP;
            wrongLoginGap = FIRST_WRONG_LOGIN_GAP;
            return;
        }
        if (call.refusal == Refusal.CREDENTIALS) {
            nextLoginAt = now + wrongLoginGap;
            wrongLoginGap = Math.min(2 * wrongLoginGap, LONGEST_WRONG_LOGIN_GAP);
        } else if (call.refusal == Refusal.BUSY) {
            nextLoginAt = now + LONGEST_GAP;
        }
        events.log(Level.DEBUG, "asking the server about a long wait failed", call.thrown);
    }
}
