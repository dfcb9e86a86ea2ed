package dev.millpond.pool.internal.state;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.pool.internal.slot.Gate;
import dev.millpond.pool.internal.slot.Slot;
import dev.millpond.pool.internal.state.Budget.Need;
import dev.millpond.pool.internal.state.FactoryCall.Kind;

/** The partition of one key: it creates only what the budget grants, probes only when asked, and ends when unused. */
final class KeyPartition<T> extends Partition<T> implements Budget.Member<KeyPartition<T>> {
    /** How long a key with nothing is remembered after its last borrow. */
    private static final long EMPTY_KEY_MEMORY = Limits.SECOND;

    /** How long one that is failing is remembered after its last borrow and failure. */
    private static final long FAILING_KEY_MEMORY = 10 * Limits.SECOND;

    /** A key reads it and tells it of ticks. {@link KeyedPartitions} records each key's standing in it. */
    private final Budget<KeyPartition<T>> budget;

    private final Budget.Account<KeyPartition<T>> account = new Budget.Account<>(this);

    // What its pool last counted it as.
    Health countedHealth = Health.HEALTHY;
    int countedBusy;

    KeyPartition(Spec<T> own, PoolRuntime runtime, PoolSpec pool, CallQueue queue, Budget<KeyPartition<T>> budget) {
        super(own, runtime, pool, queue, budget);
        this.budget = budget;
    }

    @Override
    void keepUp(long now) {
        super.keepUp(now);
        budget.tick(this);
        if (table.size() > 0
                && status.creating() == 0
                && supply.backoff.isTroubled()
                && supply.backoff.untriedNanos(now) >= FAILING_KEY_MEMORY) {
            supply.backoff.endOutage(); // A key is not probed unasked, so no success would end it.
        }
        for (FactoryCall<T> call : calls.all()) {
            if (call.abandoned && budget.hasTooManyHung() && now - call.begunAt >= TimeLimits.SLOW_START) {
                inventory.interruptCreation(call);
            }
        }
    }

    @Override
    long nextTick(long now) {
        return isEmpty() && nanosToForget(now) > 0 ? pace.schedule(nanosToForget(now)) : super.nextTick(now);
    }

    /** An evicted key keeps resources only while borrowers wait for them. */
    @Override
    void settle(long now) {
        super.settle(now);
        if (status.is(Gate.EVICTED) && waiters.size() == 0 && inventory.kept() > 0) {
            inventory.retireAll(EVICTED, false);
        }
    }

    Budget.Standing standing(long now) {
        boolean failing = supply.backoff.isTroubled();
        boolean untried = !failing && !supply.backoff.hasSucceeded();
        boolean asked = status.unserved() > status.creating()
                || (sizer.growth.hasMissed() && !(budget.hasTooManyHung() && (failing || untried)));
        Need need;
        if (!wantsCreation(now)) {
            need = Need.NONE;
        } else if (failing || untried) {
            need = !asked ? Need.NONE : failing ? Need.PROBE : Need.NEW;
        } else {
            need = !asked ? Need.SPARE : inventory.places() == 0 || lacksReserve() ? Need.FIRST : Need.MORE;
        }
        return new Budget.Standing(
                need,
                inventory.places(),
                calls.onTime(Kind.DESTROY),
                untried ? status.creating() : 0,
                failing ? status.creating() : 0,
                calls.abandonedCreations());
    }

    @Override
    public Budget.Account<KeyPartition<T>> account() {
        return account;
    }

    @Override
    public long waitedNanos(long now) {
        return status.waitedNanos(now);
    }

    @Override
    public long idleNanos(boolean evenReserved, long now) {
        if (!evenReserved && waiters.lanes.guardsReserves()) {
            return -1;
        }
        long coldest = -1;
        for (Pooled<T> slot : table) {
            coldest = slot.state() == Slot.IDLE ? Math.max(coldest, slot.unchangedFor(now)) : coldest;
        }
        return coldest;
    }

    @Override
    public boolean lacksReserve() {
        return waiters.lanes.lacksReserve();
    }

    /** Destroys its coldest idle resource for another key. Returns false if it has none. */
    boolean giveUpPlace(long now) {
        return inventory.retireIdle(1, "another key needed its place", now) > 0;
    }

    private boolean isEmpty() {
        return inventory.places() + calls.awaited() + calls.abandoned() == 0 && !status.isAskedFor();
    }

    /** A key that is failing is remembered longer, or each borrower would start its retries afresh. */
    private long nanosToForget(long now) {
        long unasked = now - lastDemandAt;
        return supply.backoff.isTroubled()
                ? FAILING_KEY_MEMORY - Math.min(unasked, supply.backoff.untriedNanos(now))
                : Math.min(status.limits.idleTimeout(), EMPTY_KEY_MEMORY) - unasked;
    }

    /** Tells whether it will be given its minimum again, as after a renewal or a drain. */
    private boolean awaitsRefill() {
        return status.limits.min() > 0
                && !supply.backoff.isTroubled()
                && (status.is(Gate.SUSPENDED) || budget.hasRoom());
    }

    /** Closes a key that has nothing and is not wanted, and tells whether it did. */
    boolean closeIfUnused(long now) {
        boolean unused =
                isEmpty() && (status.is(Gate.EVICTED | Gate.CLOSED) || (nanosToForget(now) <= 0 && !awaitsRefill()));
        if (unused) {
            status.mode |= Gate.CLOSED;
            publishGate(now);
        }
        return unused;
    }
}
