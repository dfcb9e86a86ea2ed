package dev.millpond.pool.internal.state;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.Monitor;
import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.pool.internal.slot.Gate;
import dev.millpond.pool.internal.slot.Shortage;
import dev.millpond.pool.internal.slot.SlotTable;
import dev.millpond.pool.internal.slot.Waiter;
import dev.millpond.pool.internal.slot.Waiters;
import dev.millpond.pool.internal.state.FactoryCall.Kind;
import org.jspecify.annotations.Nullable;

/** How a partition stands: its settings and mode, and what follows from those and its parts, which it only reads. */
final class Status<T> {
    private final Inventory<?> inventory;
    private final SlotTable<? extends Pooled<?>> table;
    private final FactoryCalls<?> calls;
    private final CreationBackoff backoff;
    private final Sizer sizer;
    private final Waiters<T> waiters;
    private final Monitor.Watch watch;

    /** The total that a key shares with others; null in a plain pool. */
    private final @Nullable Budget<?> total;

    // Only the partition writes these.
    Limits limits;

    /** The gate's bits that are not derived: CLOSED, SUSPENDED, TIMED, EVICTED and LABELLED. */
    int mode;

    Status(
            Inventory<?> inventory,
            CreationBackoff backoff,
            Sizer sizer,
            Waiters<T> waiters,
            Monitor.Watch watch,
            @Nullable Budget<?> total,
            Limits limits) {
        this.inventory = inventory;
        this.table = inventory.table;
        this.calls = inventory.calls;
        this.backoff = backoff;
        this.sizer = sizer;
        this.waiters = waiters;
        this.watch = watch;
        this.total = total;
        this.limits = limits;
    }

    boolean is(int modeBits) {
        return (mode & modeBits) != 0;
    }

    boolean isLending() {
        return !is(Gate.CLOSED | Gate.SUSPENDED);
    }

    boolean isKey() {
        return total != null;
    }

    boolean isOutage() {
        return backoff.isOutage();
    }

    boolean needsProbe() {
        return backoff.needsProbe();
    }

    boolean holdsLogins(long now) {
        return backoff.holdsLogins(now);
    }

    // Demand.

    /** Counts the waiters that more resources would serve, and that no check in flight will. */
    int unserved() {
        return Math.max(0, waiters.lanes.demand() - calls.onTime(Kind.CHECK));
    }

    /** Counts the waiters in this one's queue that no check in flight will serve. */
    int unservedWith(Waiter<T> waiter) {
        return waiters.lanes.waitingWith(waiter) - calls.onTime(Kind.CHECK);
    }

    boolean isAskedFor() {
        return waiters.size() > 0 || sizer.growth.hasMissed();
    }

    /** Returns the longest wait among the waiters that more resources would serve, or -1 if there is none. */
    long waitedNanos(long now) {
        Waiter<T> head = waiters.lanes.oldestDemanding();
        return head == null ? -1 : Math.max(0, now - head.since);
    }

    // Room.

    /** Returns the most that may be lent at once. */
    int limit() {
        return sizer.limit(limits);
    }

    /** Returns the size not to grow past. */
    int ceiling() {
        return sizer.growth.ceiling(limit(), limits);
    }

    boolean hasRoomInTotal() {
        return total == null || total.hasRoom();
    }

    int creating() {
        return calls.onTime(Kind.CREATE);
    }

    /** Tells whether a creation or a destruction is about to change the size. */
    boolean isChanging() {
        return creating() + calls.onTime(Kind.DESTROY) > 0;
    }

    /** Tells whether waiters can expect more resources, and so are not shed. An empty pool sheds nobody: failFast decides that. */
    boolean isGrowing() {
        boolean hasRoom = table.size() < ceiling() && (hasRoomInTotal() || creating() > 0);
        return table.size() == 0 || (hasRoom && !backoff.isOutage());
    }

    /** Tells whether borrowers wait, nothing works, and slow calls hold every place. */
    boolean isStuck(Census census) {
        return census.trusted() == 0 && waiters.size() > 0 && !isChanging() && inventory.places() >= limits.max();
    }

    // Reports.

    Health health() {
        return health(Census.of(table));
    }

    Health health(Census census) {
        if (!isLending()) {
            return is(Gate.CLOSED) ? Health.DOWN : Health.DEGRADED;
        }
        int working = census.trusted() + calls.onTime(Kind.CHECK);
        if (backoff.needsProbe()) {
            return working == 0 ? Health.DOWN : Health.DEGRADED;
        }
        boolean checksAreLate = table.size() > 0 && calls.awaited() > 0 && calls.onTime(Kind.REPAIR) == 0;
        boolean createsSlowly = backoff.isUnfit() || Supply.excess(calls, limits) >= 0;
        if (watch.isFailing() || (working == 0 && (checksAreLate || createsSlowly))) {
            return Health.DEGRADED;
        }
        boolean cannotGrow = backoff.isOutage() || census.busy() >= limit();
        return census.ready() == 0 && cannotGrow ? Health.SATURATED : Health.HEALTHY;
    }

    void addTo(Counts sum, Census census) {
        sum.add(inventory.counts);
        sum.borrows += census.lendings();
        sum.size += table.size();
        sum.inUse += census.busy();
        sum.waiting += waiters.size();
        waiters.lanes.addTo(sum::workload);
        sum.creating += creating();
        sum.overdue += calls.abandoned();
        sum.lastFailure = sum.lastFailure != null ? sum.lastFailure : backoff.failure();
    }

    PoolStats stats(Events events) {
        Counts sum = new Counts();
        Census census = Census.of(table);
        addTo(sum, census);
        return sum.toStats(
                events.name(),
                events.lastSizeChange(),
                health(census),
                limits,
                limits.declaredMax(),
                limit(),
                is(Gate.SUSPENDED));
    }

    /**
     * Returns what the sizing policy is shown.
     *
     * @param borrows as of the census; counted any later, a slot destroyed since then would count twice
     * @param used the slots that have been in use since the last tick
     */
    Sizer.Load load(Census census, long borrows, int used, int shed, long creationNanos, long now) {
        // A thread takes another slot only if its own is lent, so the number of slots used shows a peak between two
        // ticks.
        int peak = limits.rotating() || is(Gate.LABELLED) ? census.busy() : Math.max(census.busy(), used);
        int reserved = !isKey() || census.busy() > 0
                ? Math.min(waiters.lanes.unusedReserves(), table.size() - census.busy())
                : 0;
        return new Sizer.Load(
                inventory.kept(),
                creating(),
                census.busy() + reserved,
                Math.min(peak + reserved, Math.max(peak, table.size())),
                unserved() + shed,
                Math.max(0, waitedNanos(now)),
                borrows - census.busy(),
                creationNanos);
    }

    /** Takes a snapshot for a borrower that got nothing. */
    Shortage shortage(Waiter<T> waiter) {
        String reason = is(Gate.SUSPENDED) ? "it is suspended" : trouble();
        if (reason == null && (creating() > 0 || backoff.isOverdue())) {
            reason = "a resource is still being created, so the server may be slow or unreachable";
        } else if (reason == null && calls.awaited() > calls.awaited(Kind.RESET)) {
            reason = "its resources are still being checked or closed, so the server may be slow or unreachable";
        } else if (reason == null && total != null && inventory.places() < limit()) {
            reason = total.hasRoom()
                    ? "other keys are failing or hanging, so it waits for its turn to be tried"
                    : "it is exhausted at the total for all keys";
        }
        return new Shortage(
                reason,
                backoff.failure(),
                table.size(),
                limits.max(),
                limit(),
                waiters.size() - (waiter.isQueued() ? 1 : 0),
                calls.abandoned(),
                Supply.excess(calls, limits) >= 0,
                waiters.lanes.shareOf(waiter),
                limits.allowance().note());
    }

    /** Says what is wrong with creation, if anything is. */
    private @Nullable String trouble() {
        Refusal refusal = backoff.refusal();
        if (refusal == Refusal.BUSY) {
            return "the server has too many clients";
        } else if (refusal == Refusal.CREDENTIALS) {
            return "the server refuses the login";
        } else if (refusal != null) {
            return "the server is unreachable or creation fails";
        } else if (backoff.isOutage()) {
            return "creation hangs, so the server may be unreachable";
        }
        return backoff.isUnfit()
                ? "new resources are unfit to lend, so the server may be hanging up at once, or sending a greeting that nothing reads"
                : null;
    }
}
