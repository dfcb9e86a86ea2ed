package dev.millpond.pool.internal.state;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.pool.KeyedPoolSettings;
import dev.millpond.pool.internal.slot.Gate;
import org.jspecify.annotations.Nullable;

/** The state of a keyed pool: a partition for each key, which create and give up resources as the {@link Budget} says. */
public final class KeyedPartitions<T> extends Partitions<T> {
    /** Counting more keys than this holds the lock too long to do it for each gauge of a scrape. */
    private static final int MOST_KEYS_COUNTED_EACH_TIME = 1000;

    final Budget<KeyPartition<T>> budget;

    /** The totals of keys that have been forgotten. */
    private final Counts forgotten = new Counts();

    // Sums over the keys, as each was last counted.
    private int down;
    private int degraded;
    private int busy;

    /** The last count of very many keys, unless the pool's settings or mode have changed since. */
    private @Nullable PoolStats snapshot;

    private long snapshotAt;

    public KeyedPartitions(PoolRuntime runtime, PoolSpec spec) {
        super(runtime, spec, false);
        this.budget = new Budget<>(runtime.clock().now());
        budget.configure(limits.settings().get(KeyedPoolSettings.MAX_TOTAL), limits.patience());
    }

    @Override
    public Partition<T> make(Partition.Spec<T> own) {
        return new KeyPartition<>(own, runtime, spec, calls, budget);
    }

    @Override
    public void configure(Limits next, long now) {
        snapshot = null;
        forgotten.keepWorkloads(next.workloads().keySet());
        int before = budget.max();
        budget.configure(next.settings().get(KeyedPoolSettings.MAX_TOTAL), next.patience());
        super.configure(next, now);
        runtime.events().resized(before, budget.max(), "its total was changed");
        runtime.events().noteHealth(countedHealth());
    }

    @Override
    public void setMode(int bit, boolean on, long now) {
        snapshot = null;
        super.setMode(bit, on, now);
        runtime.events().noteHealth(countedHealth());
    }

    @Override
    void settle(Partition<T> partition, long now) {
        KeyPartition<T> key = (KeyPartition<T>) partition;
        if (key.justReturned && budget.claimsReturned(key, now)) {
            key.giveUpPlace(now);
        }
        key.settle(now);
        budget.update(key, key.standing(now));
        key.publish(now);
        if (!isClosed() && key.closeIfUnused(now)) {
            runtime.execute(key.owner::forgotten);
            count(key, Health.HEALTHY, 0);
            budget.update(key, Budget.Standing.EMPTY);
            key.link.remove();
            forgotten.add(key.inventory.counts);
            key.waiters.lanes.addTo(forgotten::workload);
            runtime.events().noteHealth(countedHealth());
        }
    }

    @Override
    boolean shareOut(long now) {
        KeyPartition<T> granted = budget.grant(now);
        if (granted != null) {
            touch(granted).create(now);
            return true;
        }
        Budget.Search<KeyPartition<T>> search = budget.search(now);
        if (search == null) {
            return false;
        }
        if (search.donor() != null && search.donor().giveUpPlace(now)) {
            touch(search.donor());
            return true;
        }
        search.indebted().forEach(KeyPartition::reportReturns);
        return false;
    }

    @Override
    public long endTick(Partition<T> partition, long now) {
        if (partition.link.chain() == null) {
            return Watched.QUIET_TICK;
        }
        partition.events.noteHealth(recount(partition, Census.of(partition.table)));
        runtime.events().noteHealth(countedHealth());
        return partition.nextTick(now);
    }

    /** Counts a key anew, and returns its health. */
    private Health recount(Partition<T> partition, Census census) {
        Health health = partition.status.health(census);
        count((KeyPartition<T>) partition, health, census.busy());
        return health;
    }

    private void count(KeyPartition<T> key, Health health, int inUse) {
        down += (health == Health.DOWN ? 1 : 0) - (key.countedHealth == Health.DOWN ? 1 : 0);
        degraded += (health == Health.DEGRADED ? 1 : 0) - (key.countedHealth == Health.DEGRADED ? 1 : 0);
        busy += inUse - key.countedBusy;
        key.countedHealth = health;
        key.countedBusy = inUse;
    }

    private Health countedHealth() {
        if (isClosed() || (down > 0 && down == all.size())) {
            return Health.DOWN;
        }
        if (down + degraded > 0 || (mode & Gate.SUSPENDED) != 0) {
            return Health.DEGRADED;
        }
        return busy >= budget.max() ? Health.SATURATED : Health.HEALTHY;
    }

    @Override
    public Health health(long now) {
        return recentStats(now).health();
    }

    @Override
    public PoolStats recentStats(long now) {
        if (all.size() <= MOST_KEYS_COUNTED_EACH_TIME) {
            snapshot = null;
            return stats();
        }
        if (snapshot == null || now - snapshotAt >= Watched.USUAL_TICK) {
            snapshot = stats();
            snapshotAt = now;
        }
        return snapshot;
    }

    @Override
    public PoolStats stats() {
        Counts sum = new Counts();
        sum.add(forgotten);
        for (Partition<T> key = all.first(); key != null; key = key.link.next()) {
            Census census = Census.of(key.table);
            key.status.addTo(sum, census);
            recount(key, census);
        }
        return sum.toStats(
                runtime.events().name(),
                runtime.events().lastSizeChange(),
                countedHealth(),
                limits,
                budget.max(),
                budget.max(),
                (mode & Gate.SUSPENDED) != 0);
    }

    @Override
    public int places() {
        return budget.places();
    }
}
