package dev.millpond.pool.internal;

import dev.millpond.config.Settings;
import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizeChange;
import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.SizingPolicy;
import dev.millpond.monitor.internal.PolicyRunner;
import dev.millpond.monitor.internal.sizing.BuiltInPolicy;
import dev.millpond.pool.PoolSettings;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows the sizing policy the pool's load, and carries out its decisions. Guarded by the engine's lock. */
final class Sizer<T> {
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final int NO_LIMIT = Integer.MAX_VALUE;

    private final Engine<T> engine;
    private final boolean builtIn;
    private PolicyRunner policy;

    private int target;
    private int limit = NO_LIMIT;
    private boolean benching;
    private boolean waited;
    private @Nullable SizeChange lastChange;

    /** The most in use within {@code idleTimeout}; {@code minIdle} is kept above it, so that spares do not churn. */
    private int rememberedBusy;

    private long rememberedAt;

    private long completions;
    private long progressAt;

    /** Set while waiters are held back by the limit and nothing completes: holders may be waiting for a second. */
    private boolean limitLifted;

    Sizer(Engine<T> engine, @Nullable SizingPolicy own, Settings settings) {
        this.engine = engine;
        this.builtIn = own == null;
        this.policy = runner(own != null ? own : BuiltInPolicy.forResources(settings.get(PoolSettings.SIZING)));
    }

    private PolicyRunner runner(SizingPolicy sizing) {
        return new PolicyRunner(sizing, engine.host.threads, engine.host.events);
    }

    void reconfigured(Settings before) {
        Settings after = engine.settings();
        if (builtIn && before.get(PoolSettings.SIZING) != after.get(PoolSettings.SIZING)) {
            policy = runner(BuiltInPolicy.forResources(after.get(PoolSettings.SIZING)));
            limit = NO_LIMIT;
        }
        if (Stream.of(PoolSettings.MIN_SIZE, PoolSettings.MAX_SIZE, PoolSettings.MIN_IDLE)
                .anyMatch(bound -> !before.get(bound).equals(after.get(bound)))) {
            int size = engine.table.size();
            report(size, Math.min(max(), Math.max(floor(), size)), "its limits were changed");
        }
    }

    private int max() {
        return engine.settings().get(PoolSettings.MAX_SIZE);
    }

    private int floor() {
        int spare = engine.settings().get(PoolSettings.MIN_IDLE);
        long withSpares = spare == 0 ? 0 : (long) rememberedBusy + spare;
        return (int) Math.min(max(), Math.max(engine.settings().get(PoolSettings.MIN_SIZE), withSpares));
    }

    /** The most that may be lent at once. */
    int limit() {
        return limitLifted ? max() : Math.min(max(), Math.max(limit, 1));
    }

    /** The size that the pool does not grow past. */
    int ceiling() {
        return Math.max(limit(), floor());
    }

    int target() {
        return Math.max(target, floor());
    }

    @Nullable
    SizeChange lastChange() {
        return lastChange;
    }

    /** A wait for a mere check is no sign of demand. */
    void noteWait(boolean forCapacity) {
        waited |= forCapacity;
    }

    void report(int from, int to, String reason) {
        // A surge that takes several ticks is one decision.
        boolean repeated = lastChange != null
                && lastChange.to() == to
                && lastChange.reason().equals(reason);
        if (from != to && !repeated) {
            SizeChange change = new SizeChange(from, to, reason);
            lastChange = change;
            engine.host.events.fire(listener -> listener.onResize(engine.name(), change));
        }
    }

    /** Takes a sample; {@code used} slots have been lent since the last. */
    void tick(long now, Census census, int used) {
        if (engine.gateHas(Engine.CLOSED | Engine.SUSPENDED)) {
            return;
        }
        Settings settings = engine.settings();
        long memory = settings.nanos(PoolSettings.IDLE_TIMEOUT);
        // Threads spread over slots only as far as they collide, so the slots used show a peak between two ticks.
        int peak = engine.gateHas(Engine.ROTATING) ? census.busy() : Math.max(census.busy(), used);
        if (peak >= rememberedBusy || now - rememberedAt >= memory) {
            rememberedBusy = peak;
            rememberedAt = now;
        }
        int waiting = engine.supply.unservedWaiters();
        long completed = Math.max(completions, census.borrows() - census.busy());
        if (waiting == 0 || completed != completions) {
            progressAt = now;
        }
        completions = completed;
        limitLifted = now - progressAt >= engine.watchdog.patience();
        Waiter<T> oldest = engine.queue.head;
        LoadSample sample = new LoadSample(
                now,
                floor(),
                max(),
                engine.stock.kept(),
                engine.supply.creating(),
                census.busy(),
                peak,
                waiting,
                waited || waiting > 0,
                oldest == null || waiting == 0 ? 0 : Math.max(0, now - oldest.since),
                completed,
                engine.watchdog.usualCreation(),
                settings.nanos(PoolSettings.ACQUIRE_TIMEOUT),
                memory,
                -1,
                CORES,
                0,
                0);
        waited = false;
        policy.decide(sample, this::apply);
        bench();
    }

    private void apply(LoadSample sample, SizingDecision decision) {
        synchronized (engine.lock) {
            if (engine.gateHas(Engine.CLOSED | Engine.SUSPENDED)) {
                return;
            }
            int limitBefore = Math.min(max(), limit);
            limit = Math.max(1, decision.limit());
            target = Math.min(max(), Math.max(floor(), decision.target()));
            int size = engine.stock.kept();
            int coming = size + engine.supply.creating();
            // The sample may be older than the pool's size; what has grown since then was needed.
            int surplus = Math.min(size, sample.size()) - target;
            if (engine.queue.head != null) {
                surplus = Math.min(surplus, size - limit()); // Only what no waiter may have.
            }
            if (surplus > 0) {
                engine.supply.forgiveDebt();
                report(size, size - engine.stock.retireIdle(surplus, decision.reason()), decision.reason());
            } else if (Math.min(target, ceiling()) > coming && !engine.outage.isActive()) {
                report(
                        coming,
                        Math.min(target, ceiling()),
                        target > decision.target() ? "below the minimum" : decision.reason());
            } else if (limitBefore != Math.min(max(), limit)) {
                report(limitBefore, Math.min(max(), limit), decision.reason());
            }
            engine.supply.plan();
        }
    }

    /** Enforces the limit by flagging the slots beyond it, so that borrowers need not count. */
    private void bench() {
        int lendable = limit();
        if (!benching && lendable >= engine.stock.kept()) {
            return;
        }
        benching = false;
        for (Slot<T> slot : engine.table.all()) {
            if (slot.has(SlotState.RETIRING)) {
                continue;
            }
            if (lendable-- <= 0) {
                slot.set(SlotState.BENCHED);
                benching = true;
            } else if (slot.has(SlotState.BENCHED)) {
                slot.clear(SlotState.BENCHED);
                engine.table.announce(slot);
                engine.inspector.noteShelved(slot);
            }
        }
    }
}
