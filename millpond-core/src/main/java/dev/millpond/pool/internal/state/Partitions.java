package dev.millpond.pool.internal.state;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.Chain;
import dev.millpond.monitor.internal.Monitor;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.pool.Workload;
import dev.millpond.pool.internal.slot.Gate;
import dev.millpond.pool.internal.slot.Slot;
import dev.millpond.pool.internal.slot.Waiter.Patience;
import dev.millpond.pool.internal.slot.Waiter.Verdict;
import dev.millpond.pool.internal.state.FactoryCall.Kind;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/**
 * All that the engine's lock guards: the one partition of a plain pool, and the queue of its calls. An entry
 * {@linkplain #touch touches} the partitions that it changes, and {@link #settle} then does whatever follows.
 */
public sealed class Partitions<T> permits KeyedPartitions {
    final PoolRuntime runtime;
    final PoolSpec spec;
    final CallQueue calls;
    final Chain<Partition<T>> all = new Chain<>();
    private final Chain<Partition<T>> unsettled = new Chain<>();
    Limits limits;

    /** The gate's bits for the whole pool: CLOSED, SUSPENDED and TIMED. */
    int mode;

    static {
        // A class that is first used on a full heap or stack stays unusable for the whole process.
        List<Object> unused = List.of(
                Kind.CREATE,
                Refusal.BUSY,
                Patience.FULL,
                Verdict.CLOSED,
                Slot.Outcome.CLEAN,
                Budget.Standing.EMPTY,
                Budget.Reach.NONE,
                ThreadLocalRandom.current());
    }

    public Partitions(PoolRuntime runtime, PoolSpec spec, boolean suspended) {
        this.runtime = runtime;
        this.spec = spec;
        this.calls = new CallQueue(runtime::execute);
        this.limits = Limits.of(spec.settings());
        this.mode = suspended ? Gate.SUSPENDED : 0;
    }

    /** Returns the statistics of a pool that has not started. */
    public static PoolStats blankStats(String name, Health health, Limits limits, boolean suspended) {
        return new Counts().toStats(name, null, health, limits, limits.max(), limits.max(), suspended);
    }

    /** Makes a partition, which does nothing until it is added. Call it without the lock, as it may run user code. */
    public Partition<T> make(Partition.Spec<T> own) {
        return new Partition<>(own, runtime, spec, calls, null);
    }

    /** Starts a partition, unless the pool has closed. */
    public final void add(Partition<T> partition, long now) {
        if (!isClosed()) {
            all.add(partition.link);
            touch(partition).configure(limits, mode, now);
            partition.watch.start();
        }
    }

    /** Returns the partition, which will be settled before the lock is released. */
    public final Partition<T> touch(Partition<T> partition) {
        if (partition.link.chain() != null) {
            unsettled.add(partition.unsettled);
        }
        return partition;
    }

    /** Returns all partitions, touched. */
    public final List<Partition<T>> touchAll() {
        List<Partition<T>> partitions = all.toList();
        partitions.forEach(this::touch);
        return partitions;
    }

    public void setMode(int bit, boolean on, long now) {
        mode = on ? mode | bit : mode & ~bit;
        touchAll().forEach(partition -> partition.setMode(mode, now));
    }

    public void configure(Limits next, long now) {
        for (String name : limits.workloads().keySet()) {
            if (!next.workloads().containsKey(name) && !name.equals(Workload.DEFAULT)) {
                runtime.events()
                        .log(
                                Level.INFO,
                                "workload " + name + " was removed, so its borrowers count as plain ones",
                                null);
            }
        }
        limits = next;
        touchAll().forEach(partition -> partition.configure(next, mode, now));
    }

    /** Does all that follows from what has been recorded: serves, checks, makes room, creates, and begins the calls. */
    public final void settle(long now) {
        do {
            for (Partition<T> partition; (partition = unsettled.poll()) != null; ) {
                settle(partition, now);
            }
        } while (shareOut(now));
        calls.begin(now);
    }

    void settle(Partition<T> partition, long now) {
        partition.settle(now);
        while (partition.wantsCreation(now)) {
            partition.create(now);
        }
        partition.publish(now);
    }

    /** Moves one place between partitions, touching them. Returns false when there is nothing to move. */
    boolean shareOut(long now) {
        return false;
    }

    /** Finishes whatever an entry left half done when an error threw it out. */
    public final void recover(long now) {
        for (Partition<T> partition : touchAll()) {
            partition.recover(now);
            partition.watch.start();
        }
        configure(limits, now);
    }

    /** Reports the health of a partition that has been ticked and settled, and returns the time to its next tick. */
    public long endTick(Partition<T> partition, long now) {
        partition.events.noteHealth(partition.status.health());
        return partition.nextTick(now);
    }

    private Partition<T> only() {
        return Objects.requireNonNull(all.first());
    }

    public Health health(long now) {
        return only().status.health();
    }

    public PoolStats stats() {
        return only().stats();
    }

    /** Returns {@link #stats()}, or an earlier answer of it that is recent enough for a user. */
    public PoolStats recentStats(long now) {
        return stats();
    }

    public int places() {
        return only().inventory.places();
    }

    public final boolean isClosed() {
        return (mode & Gate.CLOSED) != 0;
    }

    public final List<Monitor.Watch> watches() {
        return all.toList().stream().map(partition -> partition.watch).toList();
    }
}
