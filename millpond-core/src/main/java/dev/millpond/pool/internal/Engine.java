package dev.millpond.pool.internal;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.GuardedBy;
import dev.millpond.monitor.internal.Monitor;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.pool.KeyedPoolSettings;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.internal.slot.Gate;
import dev.millpond.pool.internal.state.Limits;
import dev.millpond.pool.internal.state.Partition;
import dev.millpond.pool.internal.state.Partitions;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;

/**
 * The one owner of a resource pool's lock. A borrow that finds an idle slot never comes here; everything else does, and
 * always in the same four steps: lock, record what happened, settle, then unlock and start the helpers that were asked for.
 *
 * <pre>
 * Lender             a borrower's thread: searches, screens and waits
 * PartitionEntries   the ways in for one partition: joining, returning, a call's end, a tick
 * Engine             the lock, and the ways in for the whole pool
 *   Partitions       settle(); the Budget of a keyed pool; the CallQueue
 *     Partition      a plain pool, or one key; gives orders to its parts:
 *       Waiters, Inventory, Supply, Sizer, Renewal, SlotUpkeep, Pace
 * </pre>
 *
 * @param <T> the resource
 */
public final class Engine<T> implements PoolControl {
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

    /** How long a close lets calls in flight end by themselves. */
    private static final long SETTLE_NANOS = 1_000_000_000;

    final PoolRuntime runtime;
    final Partitions.Maker<T> maker;
    private final PoolClock clock;
    private final List<BorrowTimer> timers = new CopyOnWriteArrayList<>();
    private final Consumer<Settings> rules;

    /** A monitor, since a stack overflow cannot leave one held. No user code, I/O or wait runs under it. */
    private final Object lock = new Object();

    @GuardedBy("lock")
    private final Partitions<T> state;

    /**
     * Set while an entry runs. If it is still set as the next begins, a full stack or heap threw the last one out half way,
     * and the state is repaired first. Ticks are entries, so that happens within a second.
     */
    @GuardedBy("lock")
    private boolean torn;

    /** Written under the lock. */
    private volatile Limits limits;

    Engine(PoolSpec spec, boolean keyed, boolean suspended) {
        this.rules = keyed ? KeyedPoolSettings::check : PoolSettings::check;
        rules.accept(spec.settings());
        this.limits = Limits.of(spec.settings());
        this.runtime = new PoolRuntime(spec, "dev.millpond.pool", lock);
        this.clock = runtime.clock();
        this.state = new Partitions<>(runtime, spec, limits, keyed, suspended);
        this.maker = state.maker();
    }

    /** Records something, settles, and returns the answer to a question about the result. */
    <R> R enter(Step<T> step, Query<T, R> then) {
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
            runtime.helpers().runDeferred();
        }
    }

    void enter(Step<T> step) {
        boolean unused = enter(step, (partitions, now) -> true);
    }

    <R> R ask(Query<T, R> query) {
        return enter((partitions, now) -> {}, query);
    }

    Limits limits() {
        return limits;
    }

    /** Returns the settings in force. */
    public Settings settings() {
        return limits.settings();
    }

    /**
     * Changes the settings in one step.
     *
     * @throws IllegalArgumentException if the result contradicts itself; nothing then changes
     */
    public synchronized void reconfigure(UnaryOperator<Settings> change) {
        Settings changed = change.apply(settings());
        rules.accept(changed);
        Limits next = Limits.of(changed);
        enter((partitions, now) -> {
            limits = next;
            partitions.configure(next, now);
        });
    }

    @Override
    public void resize(int min, int max) {
        reconfigure(settings -> resized(settings, min, max));
    }

    static Settings resized(Settings settings, int min, int max) {
        return settings.with(PoolSettings.MIN_SIZE, min)
                .with(PoolSettings.MAX_SIZE, max)
                .with(PoolSettings.MIN_IDLE, Math.min(max, settings.get(PoolSettings.MIN_IDLE)));
    }

    @Override
    public void renew() {
        enter((partitions, now) -> partitions.touchAll().forEach(each -> each.renew("the pool was renewed")));
    }

    @Override
    public void suspend() {
        enter((partitions, now) -> partitions.setMode(Gate.SUSPENDED, true, now));
    }

    @Override
    public void resume() {
        enter((partitions, now) -> partitions.setMode(Gate.SUSPENDED, false, now));
    }

    @Override
    public boolean drain(Duration timeout) throws InterruptedException {
        enter((partitions, now) -> {
            partitions.setMode(Gate.SUSPENDED, true, now);
            partitions.touchAll().forEach(each -> each.renew("the pool was drained"));
        });
        BooleanSupplier empty = () -> places() == 0 && stats().overdue() == 0;
        return Poll.until(clock, empty, Setting.nanos(timeout), () -> 0);
    }

    /** Closes as {@link dev.millpond.pool.Pool#close(Duration)} does. Each wait is bounded, and keeps an interrupt for later. */
    public void close(Duration grace) {
        BooleanSupplier empty = () -> places() == 0;
        enter((partitions, now) -> partitions.setMode(Gate.CLOSED, true, now));
        Poll.uninterruptibly(clock, () -> stats().inUse() == 0, Setting.nanos(grace), () -> 0);
        enter((partitions, now) -> partitions.touchAll().forEach(Partition::revokeLeases));
        Poll.uninterruptibly(clock, empty, SETTLE_NANOS, () -> 0);
        enter((partitions, now) -> partitions.touchAll().forEach(each -> each.abandonCalls(false, now)));
        Poll.uninterruptibly(clock, empty, limits.nanos(PoolSettings.VALIDATION_TIMEOUT), () -> stats().destroyed());
        enter((partitions, now) -> partitions.touchAll().forEach(each -> each.abandonCalls(true, now)));
        if (places() > 0) {
            runtime.events()
                    .log(Level.WARNING, "destructions hang, so close leaves " + places() + " to the background", null);
        }
        ask((partitions, now) -> partitions.watches()).forEach(Monitor.Watch::cancel);
        timers.clear();
        runtime.close();
    }

    boolean isClosed() {
        return ask((partitions, now) -> partitions.isClosed());
    }

    /** Counts the resources that are open, or being opened or closed. */
    int places() {
        return ask((partitions, now) -> partitions.places());
    }

    @Override
    public String name() {
        return runtime.events().name();
    }

    @Override
    public Health health() {
        return ask((partitions, now) -> partitions.health());
    }

    @Override
    public PoolStats stats() {
        return ask((partitions, now) -> partitions.stats());
    }

    @Override
    public void addListener(PoolListener listener) {
        runtime.addListener(listener);
    }

    @Override
    public void removeListener(PoolListener listener) {
        runtime.removeListener(listener);
    }

    @Override
    public void addTimer(BorrowTimer timer) {
        timers.add(Objects.requireNonNull(timer, "timer"));
        enter((partitions, now) -> partitions.setMode(Gate.TIMED, !timers.isEmpty(), now));
    }

    @Override
    public void removeTimer(BorrowTimer timer) {
        timers.remove(timer);
        enter((partitions, now) -> partitions.setMode(Gate.TIMED, !timers.isEmpty(), now));
    }

    boolean hasTimers() {
        return !timers.isEmpty();
    }

    void tellTimers(ObjLongConsumer<BorrowTimer> news, long nanos) {
        for (BorrowTimer timer : timers) {
            try {
                news.accept(timer, nanos);
            } catch (Throwable ignored) {
                // Metrics must not cost a borrower its resource.
            }
        }
    }

    @Override
    public String toString() {
        return "Pool " + name();
    }
}
