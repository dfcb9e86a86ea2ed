package dev.millpond.pool.internal;

import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.Monitor;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.pool.PoolClosedException;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.ResourceFactory;
import dev.millpond.pool.internal.slot.Gate;
import dev.millpond.pool.internal.slot.Slot;
import dev.millpond.pool.internal.slot.SlotTable;
import dev.millpond.pool.internal.slot.UserFactory;
import dev.millpond.pool.internal.slot.Waiter;
import dev.millpond.pool.internal.state.FactoryCall;
import dev.millpond.pool.internal.state.Partition;
import dev.millpond.pool.internal.state.Pooled;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The ways into the engine for one partition: from its borrowers, its helpers, the monitor and its kind. It has no state.
 *
 * @param <T> the resource
 */
public final class PartitionEntries<T> implements Partition.Owner<T> {
    private final Engine<T> engine;
    private final PoolClock clock;
    private final String name;
    private final Runnable whenForgotten;

    /** Only its table, its watch and its queue's joinCrowd are used outside an entry. */
    final Partition<T> partition;

    PartitionEntries(
            Engine<T> engine,
            SlotTable<Pooled<T>> table,
            Events events,
            ResourceFactory<T> factory,
            Runnable whenForgotten) {
        this.engine = engine;
        this.clock = engine.runtime.clock();
        this.name = events.name();
        this.whenForgotten = whenForgotten;
        this.partition = engine.maker.apply(
                new Partition.Spec<>(this, table, new UserFactory<>(factory), events, engine.limits()));
    }

    /** Puts the partition into its pool. */
    void start() {
        if (!engine.enter((state, now) -> state.add(partition, now), (state, now) -> !state.isClosed())) {
            throw new PoolClosedException(engine.runtime.events().name());
        }
    }

    @Override
    public String name() {
        return name;
    }

    void join(Waiter<T> waiter, Waiter.@Nullable Rejected<T> rejected) {
        if (rejected == null && partition.waiters.joinCrowd(waiter)) {
            return;
        }
        engine.enter((state, now) -> {
            if (rejected != null || !partition.joinStampede(waiter, now)) {
                state.touch(partition).join(waiter, rejected, now);
            }
        });
    }

    void leave(Waiter<T> waiter, boolean timedOut) {
        engine.enter((state, now) -> state.touch(partition).leave(waiter, timedOut, now));
    }

    /** Has waiters served from the slots that are idle. */
    void serve() {
        engine.enter((state, now) -> state.touch(partition));
    }

    void useLabels() {
        engine.enter((state, now) -> state.touch(partition).useLabels(now));
    }

    void provedFit() {
        engine.enter((state, now) -> state.touch(partition).provedFit());
    }

    @Override
    public void offer(Waiter<?> head) {
        if (partition.table.gateHas(Gate.IN_ORDER) || head.isDue(clock.now())) {
            serve();
        } else {
            head.signal(); // If it has left the queue meanwhile, its leaving signals the next.
        }
    }

    @Override
    public void timeReturn(Slot<T> slot) {
        engine.timers.returned(clock.now() - slot.timedFrom);
    }

    @Override
    public void takeBack(Slot<T> slot, Slot.Outcome outcome, String reason, @Nullable Throwable cause) {
        engine.enter((state, now) -> state.touch(partition).takeBack(slot, outcome, reason, cause));
    }

    @Override
    public void finishLater(Slot<T> slot, Slot.Reset<T> reset) {
        engine.enter((state, now) -> state.touch(partition).reset(slot, reset));
    }

    /** The monitor ends a reset that takes too long, since only it can tell a hang from a freeze of the process. */
    @Override
    public void finishAfter(Slot<T> slot, Slot.Reset<T> reset) {
        long stamp = slot.stamp();
        finishLater(slot, reset);
        long deadline = clock.now() + engine.limits().nanos(PoolSettings.RESET_TIMEOUT);
        boolean interrupted = false;
        while (slot.isReturning(stamp)) {
            long left = deadline - clock.now();
            if (left <= 0) {
                partition.watch.wake();
            }
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(clock.sleepFor(left > 0 ? Math.min(left, Watched.QUIET_TICK) : Watched.URGENT_TICK));
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void retire(Slot<T> slot, String reason) {
        engine.enter((state, now) -> state.touch(partition).retire(slot, reason));
    }

    @Override
    public void suspectAll() {
        engine.enter((state, now) -> state.touch(partition).suspectAll());
    }

    /** Ends any back-off, and disregards how creations in flight fail, for when the login has changed. */
    public void retryNow() {
        engine.enter((state, now) -> state.touch(partition).retryNow());
    }

    /**
     * Has another factory make all further resources. Each resource stays in the care of the one that made it.
     *
     * @param whenFormerIsUnused runs on a helper once the last of those has gone, unless the pool closes first
     */
    public void replaceFactory(ResourceFactory<T> factory, @Nullable Runnable whenFormerIsUnused) {
        UserFactory<T> next = new UserFactory<>(factory);
        engine.enter((state, now) -> state.touch(partition).replaceFactory(next, whenFormerIsUnused, now));
    }

    void renew() {
        engine.enter((state, now) -> state.touch(partition).renew("its key was renewed"));
    }

    void evict() {
        engine.enter((state, now) -> state.touch(partition).evict());
    }

    PoolStats stats() {
        return engine.ask((state, now) -> partition.stats());
    }

    @Override
    public void callEnded(FactoryCall<T> call) {
        try {
            engine.enter((state, now) -> state.touch(partition).callEnded(call, now));
        } catch (OutOfMemoryError full) {
            // The call is marked as finished, so a later tick records it.
        }
    }

    @Override
    public void policyAnswered() {
        engine.enter((state, now) -> state.touch(partition).resize(now));
    }

    @Override
    public long tick(long calledAt, long pausedNanos) {
        return engine.enter(
                (state, now) -> state.touch(partition)
                        .tick(pausedNanos, clock.isReal() && now - calledAt >= Monitor.PAUSE_NANOS, now),
                (state, now) -> {
                    engine.tick(now);
                    return state.endTick(partition, now);
                });
    }

    @Override
    public void forgotten() {
        partition.watch.cancel();
        whenForgotten.run();
    }
}
