package dev.millpond.pool.internal;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.Monitor;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.pool.LendingOrder;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.ResourceFactory;
import dev.millpond.pool.internal.Waiter.Patience;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The lending engine: the entry to its parts, and the state that they share. A kind of resource supplies a factory,
 * and wraps each {@link Slot} that it borrows in a handle.
 *
 * @param <T> the resource
 */
public final class Engine<T> implements PoolControl {
    // The gate's bits. Any of them sends borrowers off the fastest path.
    /** Final. */
    static final int CLOSED = 1;

    static final int SUSPENDED = 1 << 1;
    /** A waiter has been overtaken long enough, so newcomers queue. */
    static final int IN_ORDER = 1 << 2;

    static final int ROTATING = 1 << 3;
    /** Borrows are timed, or their stacks kept. */
    private static final int OBSERVED = 1 << 4;
    /** The factory looks at each resource before it is lent. */
    private static final int SCREENED = 1 << 5;
    /** Borrows are few enough to afford it, so each makes sure that the monitor has not stood still. */
    static final int WARY = 1 << 6;

    private static final long CHECK_WAIT_NANOS = 100_000_000;

    private final String name;
    final Host host;
    final Object lock;
    final Factory<T> factory;
    final SlotTable<T> table;
    final WaitQueue<T> queue = new WaitQueue<>();
    final Counts counts = new Counts();
    final Lender<T> lender;
    final Returns<T> returns = new Returns<>(this);
    final Calls<T> calls = new Calls<>(this);
    final Stock<T> stock;
    final Supply<T> supply = new Supply<>(this);
    final Outage outage = new Outage(this);
    final Inspector<T> inspector = new Inspector<>(this);
    final Watchdog<T> watchdog = new Watchdog<>(this);
    final Renewal<T> renewal = new Renewal<>(this);
    final Sizer<T> sizer;
    final Upkeep<T> upkeep;
    final Monitor.Watch watch;

    // Written under the lock, read anywhere.
    private volatile int gate;
    private volatile Settings settings;

    // Guarded by the lock.
    long tickNanos;
    long lastDemandAt;

    Engine(String name, ResourceFactory<T> factory, Blueprint blueprint, Host host) {
        this.name = name;
        this.host = host;
        this.lock = host.lock;
        this.factory = new Factory<>(factory);
        this.settings = blueprint.settings();
        this.table = new SlotTable<>(settings.get(PoolSettings.MAX_SIZE));
        this.lender = new Lender<>(this, table, queue);
        this.stock = new Stock<>(this, table);
        var policy = blueprint.policy();
        this.sizer = new Sizer<>(this, policy == null ? null : Objects.requireNonNull(policy.get()), settings);
        this.lastDemandAt = host.clock.nanoTime();
        this.upkeep = new Upkeep<>(this, lastDemandAt);
        this.watch = host.runtime.watch(host.events, upkeep);
    }

    /**
     * Starts an engine, which fills to its minimum in the background.
     *
     * @throws IllegalArgumentException if the settings contradict each other
     */
    public static <T> Engine<T> start(ResourceFactory<T> factory, Blueprint blueprint) {
        PoolSettings.check(blueprint.settings());
        Host host = new Host(blueprint, Quota.NONE);
        Engine<T> engine = new Engine<>(blueprint.name(), factory, blueprint, host);
        engine.begin();
        return engine;
    }

    void begin() {
        synchronized (lock) {
            watch.start();
            updateModes();
            supply.plan();
        }
    }

    /** Borrows as {@link dev.millpond.pool.Pool#acquire()} does, but lends even to an interrupted thread if it can. */
    public Slot<T> acquire() throws InterruptedException {
        Slot<T> slot = gate == 0 ? table.lendHinted(Thread.currentThread()) : null;
        return slot != null ? slot : acquireAfterMiss();
    }

    private Slot<T> acquireAfterMiss() throws InterruptedException {
        Slot<T> slot = gate == 0 ? table.lendLowest(Thread.currentThread()) : null;
        return slot != null ? slot : acquire(settings.nanos(PoolSettings.ACQUIRE_TIMEOUT));
    }

    /** Borrows with another time limit; 0 waits only as {@link #tryAcquire()} does. */
    public Slot<T> acquire(long timeoutNanos) throws InterruptedException {
        Slot<T> slot = timeoutNanos > 0 ? borrow(timeoutNanos, Patience.FULL) : tryAcquire();
        if (slot == null) {
            synchronized (lock) {
                throw lender.timeout(timeoutNanos);
            }
        }
        return slot;
    }

    /**
     * Borrows without waiting out an outage: it ends any back-off, and if a creation then fails with nothing else to
     * lend, it throws a {@link dev.millpond.pool.PoolRefusedException} with that cause.
     */
    public Slot<T> acquireOrFail(long timeoutNanos) throws InterruptedException {
        return Objects.requireNonNull(borrow(timeoutNanos, Patience.UNTIL_FAILURE));
    }

    /** Borrows as {@link dev.millpond.pool.Pool#tryAcquire()} does. */
    public @Nullable Slot<T> tryAcquire() {
        try {
            return borrow(CHECK_WAIT_NANOS, Patience.CHECK_ONLY);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return null;
        }
    }

    private @Nullable Slot<T> borrow(long timeoutNanos, Patience patience) throws InterruptedException {
        boolean observed = gateHas(OBSERVED);
        long start = observed ? now() : 0;
        if (gateHas(WARY)) {
            upkeep.suspectAllIfOverdue();
        }
        Slot<T> slot = lender.search();
        if (slot == null || !returns.passesScreening(slot)) {
            long since = now();
            do {
                slot = lender.await(since, timeoutNanos, patience);
            } while (slot != null && !returns.passesScreening(slot));
        }
        if (observed && slot != null) {
            observe(slot, start);
        }
        return slot;
    }

    private void observe(Slot<T> slot, long start) {
        slot.watch(slot.stamp());
        if (!settings.get(PoolSettings.LEAK_THRESHOLD).isZero()) {
            slot.borrowStack = new Throwable("The resource was borrowed here");
        }
        if (!host.timers.isEmpty()) {
            long now = now();
            slot.timed = true;
            slot.timedFrom = now;
            host.tellTimers(timer -> timer.acquired(now - start));
        }
    }

    /** Has every resource, lent ones too, checked before its next use. */
    public void suspectAll() {
        synchronized (lock) {
            inspector.suspectAll();
            supply.plan();
        }
    }

    /** Ends any back-off, for when the cause of failed creations may be gone. */
    public void retryNow() {
        synchronized (lock) {
            outage.retryNow();
            supply.plan();
        }
    }

    /** Returns the settings in force. */
    public Settings settings() {
        return settings;
    }

    /** Replaces all settings in one step; see {@link dev.millpond.pool.Pool#reconfigure}. */
    public void reconfigure(Settings next) {
        PoolSettings.check(next);
        synchronized (lock) {
            Settings before = settings;
            settings = next;
            updateModes();
            sizer.reconfigured(before);
            stock.trimToMaximum();
            supply.plan();
            watch.wake();
        }
    }

    @Override
    public void resize(int min, int max) {
        synchronized (lock) {
            reconfigure(settings.with(PoolSettings.MIN_SIZE, min)
                    .with(PoolSettings.MAX_SIZE, max)
                    .with(PoolSettings.MIN_IDLE, Math.min(max, settings.get(PoolSettings.MIN_IDLE))));
        }
    }

    @Override
    public void renew() {
        synchronized (lock) {
            supply.outdateCreations();
            stock.retireAll("the pool was renewed", true);
            supply.plan();
        }
    }

    @Override
    public void suspend() {
        synchronized (lock) {
            setGate(SUSPENDED, true);
        }
    }

    @Override
    public boolean drain(Duration timeout) throws InterruptedException {
        long start = now();
        synchronized (lock) {
            suspend();
            supply.outdateCreations();
            stock.retireAll("the pool was drained", true);
            while (stock.places() + calls.abandoned() > 0) {
                long left = Setting.nanos(timeout) - (now() - start);
                if (left <= 0) {
                    return false;
                }
                TimeUnit.NANOSECONDS.timedWait(lock, PoolClock.of(host.clock).sleepFor(left));
            }
            return true;
        }
    }

    @Override
    public void resume() {
        synchronized (lock) {
            if (gateHas(SUSPENDED)) {
                // Pools are suspended around failovers.
                inspector.suspectAll();
                outage.retryNow();
                setGate(SUSPENDED, false);
                lender.dispatch(true);
                supply.plan();
                watch.wake();
            }
        }
    }

    /** Closes as {@link dev.millpond.pool.Pool#close(Duration)} does. */
    public void close(Duration grace) {
        new Shutdown(host, List.of(this)).run(grace, settings);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Health health() {
        synchronized (lock) {
            return health(Census.of(this));
        }
    }

    Health health(Census census) {
        if (gateHas(CLOSED)) {
            return Health.DOWN;
        }
        if (gateHas(SUSPENDED)) {
            return Health.DEGRADED;
        }
        int working = census.trusted() + calls.onTime(Call.Kind.CHECK);
        if (outage.needsProbe()) {
            return working == 0 ? Health.DOWN : Health.DEGRADED;
        }
        if (working == 0 && (outage.isHungUpOn() || watchdog.excess() >= 0)) {
            return Health.DEGRADED;
        }
        if (working == 0 && table.size() > 0 && calls.awaited() > 0 && calls.onTime(Call.Kind.REPAIR) == 0) {
            return Health.DEGRADED; // All its checks are late.
        }
        boolean cannotGrow = outage.isBusy() || census.busy() >= sizer.limit();
        return census.ready() == 0 && cannotGrow ? Health.SATURATED : Health.HEALTHY;
    }

    boolean failsFast() {
        return settings.get(PoolSettings.FAIL_FAST) && health() == Health.DOWN;
    }

    @Override
    public PoolStats stats() {
        synchronized (lock) {
            Census census = Census.of(this);
            return new PoolStats(
                    name,
                    health(census),
                    settings.get(PoolSettings.MIN_SIZE),
                    settings.get(PoolSettings.MAX_SIZE),
                    sizer.limit(),
                    table.size(),
                    census.busy(),
                    table.size() - census.busy(),
                    queue.size(),
                    supply.creating(),
                    calls.abandoned(),
                    gateHas(SUSPENDED),
                    census.borrows(),
                    counts.timeouts,
                    counts.refused,
                    counts.created,
                    counts.destroyed,
                    counts.broken,
                    counts.createFailures,
                    Duration.ofNanos(counts.waitNanos),
                    Optional.ofNullable(outage.failure()),
                    Optional.ofNullable(sizer.lastChange()));
        }
    }

    @Override
    public void addListener(PoolListener listener) {
        host.runtime.addListener(listener);
    }

    @Override
    public void removeListener(PoolListener listener) {
        host.runtime.removeListener(listener);
    }

    @Override
    public void addTimer(BorrowTimer timer) {
        host.timers.add(Objects.requireNonNull(timer, "timer"));
        updateModes();
    }

    @Override
    public void removeTimer(BorrowTimer timer) {
        host.timers.remove(timer);
        updateModes();
    }

    private void updateModes() {
        synchronized (lock) {
            setGate(SCREENED, factory.screens);
            setGate(ROTATING, settings.get(PoolSettings.LENDING_ORDER) == LendingOrder.ROTATE);
            setGate(
                    OBSERVED,
                    !host.timers.isEmpty()
                            || !settings.get(PoolSettings.LEAK_THRESHOLD).isZero());
        }
    }

    boolean gateHas(int bits) {
        return (gate & bits) != 0;
    }

    void setGate(int bit, boolean on) {
        int next = on ? gate | bit : gate & ~bit;
        if (next != gate) { // Every borrower reads this cache line.
            gate = next;
        }
    }

    /** Makes sure that ticks come at least this often. */
    void needTicks(long nanos) {
        if (tickNanos > nanos) {
            tickNanos = nanos;
            watch.wake();
        }
    }

    long now() {
        return host.clock.nanoTime();
    }

    @Override
    public String toString() {
        return "Pool " + name;
    }
}
