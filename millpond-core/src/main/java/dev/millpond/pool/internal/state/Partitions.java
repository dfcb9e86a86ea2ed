package dev.millpond.pool.internal.state;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.Chain;
import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.Monitor;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.pool.KeyedPoolSettings;
import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.pool.internal.slot.Gate;
import dev.millpond.pool.internal.slot.UserFactory;
import dev.millpond.pool.internal.slot.Waiter.Patience;
import dev.millpond.pool.internal.slot.Waiter.Verdict;
import dev.millpond.pool.internal.state.Budget.Need;
import dev.millpond.pool.internal.state.FactoryCall.Kind;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * All that the engine's lock guards: the one partition of a plain pool, or one for each key and the budget that they share.
 * An entry {@linkplain #touch touches} the partitions that it changes, and {@link #settle} then does whatever follows.
 */
public final class Partitions<T> {
    private final PoolRuntime runtime;
    private final PoolSpec spec;
    private final CallQueue calls;
    private final @Nullable Budget<Partition<T>> budget;
    private final Chain<Partition<T>> all = new Chain<>();
    private final Chain<Partition<T>> unsettled = new Chain<>();

    /** The totals of keys that have been forgotten. */
    private final Counts forgotten = new Counts();

    private Limits limits;

    /** The gate's bits for the whole pool: CLOSED, SUSPENDED and TIMED. */
    private int mode;

    // Sums over the partitions, as each was last counted.
    private int down;
    private int degraded;
    private int busy;

    static {
        // A class that is first used on a full heap or stack stays unusable for the whole process.
        List<Object> unused = List.of(
                Kind.CREATE,
                Refusal.BUSY,
                Patience.FULL,
                Verdict.CLOSED,
                Budget.Standing.EMPTY,
                Budget.Reach.NONE,
                ThreadLocalRandom.current());
    }

    public Partitions(PoolRuntime runtime, PoolSpec spec, Limits limits, boolean keyed, boolean suspended) {
        this.runtime = runtime;
        this.spec = spec;
        this.calls = new CallQueue(runtime::execute);
        this.budget = keyed ? new Budget<>(runtime.clock().now()) : null;
        this.limits = limits;
        this.mode = suspended ? Gate.SUSPENDED : 0;
        configureBudget();
    }

    /** Returns a maker of partitions. It needs no lock, as it may run the user's code for a sizing policy. */
    public Maker<T> maker() {
        return (owner, factory, events, first) -> new Partition<>(owner, factory, events, runtime, spec, calls, first);
    }

    /** Makes a partition, which does nothing until it is added. */
    @FunctionalInterface
    public interface Maker<T> {
        Partition<T> make(Partition.Owner<T> owner, UserFactory<T> factory, Events events, Limits limits);
    }

    /** Starts a partition, unless the pool has closed. */
    public void add(Partition<T> partition, long now) {
        if (!isClosed()) {
            all.add(partition.link);
            touch(partition).configure(limits, mode, now);
            partition.watch.start();
        }
    }

    /** Returns the partition, which will be settled before the lock is released. */
    public Partition<T> touch(Partition<T> partition) {
        if (partition.link.chain() != null) {
            unsettled.add(partition.unsettled);
        }
        return partition;
    }

    /** Returns all partitions, touched. */
    public List<Partition<T>> touchAll() {
        List<Partition<T>> partitions = all.toList();
        partitions.forEach(this::touch);
        return partitions;
    }

    public void setMode(int bit, boolean on, long now) {
        mode = on ? mode | bit : mode & ~bit;
        configure(limits, now);
    }

    public void configure(Limits next, long now) {
        limits = next;
        configureBudget();
        touchAll().forEach(partition -> partition.configure(next, mode, now));
        if (budget != null) {
            runtime.events().noteHealth(keyedHealth(budget));
        }
    }

    private void configureBudget() {
        if (budget != null) {
            int total = limits.settings().get(KeyedPoolSettings.MAX_TOTAL);
            runtime.events().resized(budget.max() == 0 ? total : budget.max(), total, "its total was changed");
            budget.configure(total, limits.patience());
        }
    }

    /** Does all that follows from what has been recorded: serves, checks, makes room, creates, and begins the calls. */
    public void settle(long now) {
        do {
            for (Partition<T> partition; (partition = unsettled.poll()) != null; ) {
                if (budget == null) {
                    settleAlone(partition, now);
                } else {
                    settleKey(partition, budget, now);
                }
            }
        } while (budget != null && shareOut(budget, now));
        calls.begin(now);
    }

    private void settleAlone(Partition<T> partition, long now) {
        partition.settle(now);
        while (partition.wantsCreation(now)) {
            partition.create(now);
        }
        partition.publish(now);
    }

    private void settleKey(Partition<T> key, Budget<Partition<T>> budget, long now) {
        if (key.justReturned && budget.claimsReturned(key, now)) {
            key.giveUpPlace(now);
        }
        key.settle(now);
        budget.update(key, key.standing(budget.hasTooManyHung(), now));
        key.publish(now);
        if (!isClosed() && key.closeIfUnused(now)) {
            runtime.execute(key.owner::forgotten);
            count(key, Health.HEALTHY, 0);
            key.link.remove();
            forgotten.add(key.inventory.counts);
            runtime.events().noteHealth(keyedHealth(budget));
        }
    }

    /** Gives one free place to a key, or frees one. Returns false when there is nothing more to do. */
    private boolean shareOut(Budget<Partition<T>> budget, long now) {
        Partition<T> granted = budget.grant(now);
        if (granted != null) {
            // Its need may have lapsed since it queued.
            if (touch(granted).standing(budget.hasTooManyHung(), now).need() != Need.NONE) {
                granted.create(now);
            }
            return true;
        }
        Budget.Search<Partition<T>> search = budget.search(now);
        if (search == null) {
            return false;
        }
        if (search.donor() != null && search.donor().giveUpPlace(now)) {
            touch(search.donor());
            return true;
        }
        search.indebted().forEach(Partition::reportReturns);
        return false;
    }

    /** Finishes whatever an entry left half done when an error threw it out. */
    public void recover(long now) {
        for (Partition<T> partition : touchAll()) {
            partition.recover(hasRoom(), now);
            partition.watch.start();
        }
        configure(limits, now);
    }

    /**
     * Does a partition's upkeep.
     *
     * @param pausedNanos how long the process has stood still since its last tick
     * @param trustTimes false if it may have done so again unnoticed, so that no age may be judged
     */
    public void tick(Partition<T> partition, long pausedNanos, boolean trustTimes, long now) {
        touch(partition).endFinishedCalls(hasRoom(), now);
        if (pausedNanos > 0) {
            partition.allowForPause(pausedNanos, now);
        }
        if (trustTimes) {
            partition.tick(hasRoom(), budget != null && budget.hasTooManyHung(), now);
        }
        if (budget != null) {
            budget.tick(partition);
        }
    }

    /** Reports the health of a partition that has been ticked and settled, and returns the time to its next tick. */
    public long endTick(Partition<T> partition, long now) {
        if (partition.link.chain() == null) {
            return Watched.QUIET_TICK;
        }
        partition.events.noteHealth(recount(partition));
        if (budget != null) {
            runtime.events().noteHealth(keyedHealth(budget));
        }
        return partition.nextTick(now);
    }

    private Health recount(Partition<T> partition) {
        Census census = Census.of(partition.table.all());
        Health health = partition.health(census);
        count(partition, health, census.busy());
        return health;
    }

    private void count(Partition<T> partition, Health health, int inUse) {
        down += (health == Health.DOWN ? 1 : 0) - (partition.countedHealth == Health.DOWN ? 1 : 0);
        degraded += (health == Health.DEGRADED ? 1 : 0) - (partition.countedHealth == Health.DEGRADED ? 1 : 0);
        busy += inUse - partition.countedBusy;
        partition.countedHealth = health;
        partition.countedBusy = inUse;
    }

    private Health keyedHealth(Budget<Partition<T>> budget) {
        if (isClosed() || (down > 0 && down == all.size())) {
            return Health.DOWN;
        }
        if (down + degraded > 0 || (mode & Gate.SUSPENDED) != 0) {
            return Health.DEGRADED;
        }
        return busy >= budget.max() ? Health.SATURATED : Health.HEALTHY;
    }

    public Health health() {
        if (budget == null) {
            return Objects.requireNonNull(all.first()).health();
        }
        all.toList().forEach(this::recount);
        return keyedHealth(budget);
    }

    public PoolStats stats() {
        if (budget == null) {
            return Objects.requireNonNull(all.first()).stats();
        }
        return sum().toStats(
                        runtime.events(),
                        health(),
                        limits.min(),
                        budget.max(),
                        budget.max(),
                        (mode & Gate.SUSPENDED) != 0);
    }

    private Counts sum() {
        Counts sum = new Counts();
        sum.add(forgotten);
        all.toList().forEach(partition -> partition.addTo(sum, Census.of(partition.table.all())));
        return sum;
    }

    /** Tells whether the total for all keys has a free place. */
    public boolean hasRoom() {
        return budget == null || budget.hasRoom();
    }

    public int places() {
        return budget != null
                ? budget.places()
                : Objects.requireNonNull(all.first()).inventory.places();
    }

    public boolean isClosed() {
        return (mode & Gate.CLOSED) != 0;
    }

    public List<Monitor.Watch> watches() {
        return all().stream().map(partition -> partition.watch).toList();
    }

    List<Partition<T>> all() {
        return all.toList();
    }
}
