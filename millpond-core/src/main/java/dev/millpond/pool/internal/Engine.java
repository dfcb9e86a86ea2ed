package dev.millpond.pool.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.config.Setting;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.pool.KeyedPoolSettings;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.internal.state.KeyedPartitions;
import dev.millpond.pool.internal.state.Limits;
import dev.millpond.pool.internal.state.Partition;
import dev.millpond.pool.internal.state.Partitions;
import java.util.function.Function;

/**
 * The one owner of a resource pool's lock. A borrow that finds an idle slot never comes here; everything else does, and
 * always in the same four steps: lock, record what happened, settle, then unlock and start the helpers that were asked for.
 *
 * <pre>
 * Lender             a borrower's thread: searches, screens and waits
 * AsyncBorrow        the same steps, with no thread waiting
 * PartitionEntries   the ways in for one partition: joining, returning, a call's end, a tick
 * PoolOperations     the ways in for the whole pool: resizing, statistics, closing
 * Engine             the lock, behind a Turnstile
 *   Partitions       settle(), and the CallQueue; KeyedPartitions adds the Budget
 *     Partition      a plain pool, or one key; gives orders to its parts:
 *       Status, Admission, Waiters, Inventory, Supply, Watchdog, Sizer, Renewal, SlotUpkeep, Pace
 * </pre>
 *
 * @param <T> the resource
 */
public final class Engine<T> {
    /** What one entry records, at the time {@code now}. It must not wait, run user code or throw. */
    @FunctionalInterface
    interface Step<T> {
        void record(Partitions<T> state, long now);
    }

    /** A question about the state, which changes nothing that needs settling. */
    @FunctionalInterface
    interface Query<T, R> {
        R ask(Partitions<T> state, long now);
    }

    // Threads that complete futures.
    private static final int MOST_DELIVERING = 256;
    private static final int MOST_FAILING = 4;

    final PoolRuntime runtime;
    final Function<Partition.Spec<T>, Partition<T>> maker;
    private final PoolClock clock;
    final Timers timers = new Timers();

    // Asynchronous borrowers hear of a failure on threads of their own, so that callbacks which hold a lease delay no
    // timeout.
    final Completions deliveries;
    final Completions failures;

    /** A monitor, since a stack overflow cannot leave one held. No user code, I/O or wait runs under it. */
    private final Object lock = new Object();

    final Turnstile turnstile = new Turnstile(System::nanoTime);

    @GuardedBy("lock")
    private final Partitions<T> state;

    /**
     * Set while an entry runs. If it is still set as the next begins, a full stack or heap threw the last one out half way,
     * and the state is repaired first. Ticks are entries, so that happens within a second.
     */
    @GuardedBy("lock")
    private boolean torn;

    /** When a tick last looked at the completions. */
    @GuardedBy("lock")
    private long lookedAt;

    /** Written under the lock. */
    private volatile Limits limits;

    Engine(PoolSpec spec, boolean keyed, boolean suspended) {
        this.limits = Limits.of(spec.settings());
        this.runtime = new PoolRuntime(spec, "dev.millpond.pool", lock);
        this.clock = runtime.clock();
        // Enough for each resource to be held by a callback that blocks.
        Setting<Integer> size = keyed ? KeyedPoolSettings.MAX_TOTAL : PoolSettings.MAX_SIZE;
        this.deliveries = new Completions(
                runtime.helpers(),
                () -> Math.min(MOST_DELIVERING, limits.settings().get(size)));
        this.failures = new Completions(runtime.helpers(), () -> MOST_FAILING);
        this.lookedAt = clock.now();
        Partitions<T> partitions =
                keyed ? new KeyedPartitions<>(runtime, spec) : new Partitions<>(runtime, spec, suspended);
        this.state = partitions;
        this.maker = partitions::make;
    }

    /** Records something, settles, and returns the answer to a question about the result. */
    <R> R enter(Step<T> step, Query<T, R> then) {
        boolean hasTurn = turnstile.take();
        try {
            synchronized (lock) {
                long now = clock.now();
                boolean repair = torn;
                torn = true;
                if (repair) {
                    state.recover(now);
                }
                step.record(state, now);
                state.settle(now);
                R answer = then.ask(state, now);
                torn = false;
                return answer;
            }
        } finally {
            if (hasTurn) {
                turnstile.takenAt = Turnstile.FREE;
            }
            runtime.helpers().runDeferred();
        }
    }

    void enter(Step<T> step) {
        boolean unused = enter(step, (partitions, now) -> true);
    }

    /** Does the whole pool's share of a tick, however many keys tick. Call it from inside an entry. */
    @SuppressWarnings("GuardedBy")
    void tick(long now) {
        if (now - lookedAt >= Completions.STANDSTILL_NANOS) {
            deliveries.lookForStandstill();
            failures.lookForStandstill();
            lookedAt = now;
        }
    }

    <R> R ask(Query<T, R> query) {
        return enter((partitions, now) -> {}, query);
    }

    Limits limits() {
        return limits;
    }

    void configure(Limits next) {
        enter((partitions, now) -> {
            limits = next;
            partitions.configure(next, now);
        });
    }
}
