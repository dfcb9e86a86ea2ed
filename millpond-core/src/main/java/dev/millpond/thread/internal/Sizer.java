package dev.millpond.thread.internal;

import dev.millpond.config.Settings;
import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.Sizing;
import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.SizingPolicy;
import dev.millpond.monitor.internal.PolicyRunner;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.monitor.internal.sizing.BuiltInPolicy;
import dev.millpond.thread.ThreadPoolSettings;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the sizing policy's decisions, and overrules its limit where that would break a promise: when the queue
 * overflows, and at a standstill, when tasks wait and nothing completes. Its lock comes before the crew's.
 */
final class Sizer {
    /** The most that one tick adds to a standstill, so that a pause for garbage collection does not look like one. */
    private static final long MAX_STEP_NANOS = 3 * Watched.URGENT_TICK;

    private final Parts pool;
    private final boolean builtIn;

    // Guarded by this.
    private PolicyRunner policy;
    private int policyLimit;
    private long completions;
    private boolean tasksWaited;
    private long standstillNanos;

    /** Set by a standstill, until something completes. */
    private boolean limitLifted;

    Sizer(Parts pool, @Nullable SizingPolicy own) {
        this.pool = pool;
        this.builtIn = own == null;
        this.policy = runner(own != null ? own : BuiltInPolicy.forThreads(sizing()));
        this.policyLimit = firstLimit();
    }

    private Sizing sizing() {
        return pool.limits.settings().get(ThreadPoolSettings.SIZING);
    }

    private PolicyRunner runner(SizingPolicy sizing) {
        return new PolicyRunner(sizing, pool.helpers, pool.events);
    }

    private int firstLimit() {
        return builtIn && sizing() == Sizing.THROUGHPUT ? Parts.CORES : Integer.MAX_VALUE;
    }

    /** Changes the settings in one step. */
    synchronized void reconfigure(UnaryOperator<Settings> change) {
        Sizing before = sizing();
        Limits limits = Limits.of(change.apply(pool.limits.settings()));
        pool.limits = limits;
        if (builtIn && before != sizing()) {
            policy = runner(BuiltInPolicy.forThreads(sizing()));
            policyLimit = firstLimit();
        }
        updateLimit();
        pool.crew.shrinkTo(limits.max(), "its limits were changed");
        pool.crew.growTo(limits.min(), "its limits were changed");
        pool.crew.wakeForQueue();
    }

    /** Finds workers for the tasks that are in the queue beyond its capacity. */
    synchronized void relieveQueue() {
        pool.crew.growTo(updateLimit(), "the queue is full");
        pool.crew.wakeForQueue();
    }

    /** Tells the crew its limit, and returns how many workers it takes to keep the queue within its capacity. */
    synchronized int updateLimit() {
        Limits limits = pool.limits;
        int needed = 0;
        if (pool.queue.size() > limits.capacity()) {
            long held = pool.queue.tail() - pool.crew.census().ended() - pool.ledger.removed.sum();
            needed = (int) Math.min(limits.max(), held - limits.capacity());
        }
        int floor = Math.max(Math.max(1, limits.min()), needed);
        pool.crew.limit(limitLifted ? limits.max() : Math.min(limits.max(), Math.max(floor, policyLimit)));
        return needed;
    }

    synchronized void tick(LoadSample sample, long elapsed) {
        int queued = pool.queue.size();
        boolean progress = sample.completions() != completions;
        completions = sample.completions();
        limitLifted &= !progress;
        long step = pool.clock == MonotonicClock.SYSTEM ? Math.min(elapsed, MAX_STEP_NANOS) : elapsed;
        standstillNanos = progress || queued == 0 || !tasksWaited ? 0 : standstillNanos + step;
        tasksWaited = queued > 0;
        if (standstillNanos >= Sampler.STALL_NANOS) {
            standstillNanos = 0;
            limitLifted = true;
            updateLimit();
            if (sample.busy() < pool.limits.max()) {
                int wanted = (int) Math.min(Integer.MAX_VALUE, (long) sample.busy() + queued);
                pool.crew.rescue(wanted, "tasks are waiting and nothing completes");
            }
        }
        pool.crew.growTo(pool.limits.min(), "below the minimum");
        relieveQueue();
        policy.decide(sample, this::apply);
    }

    private synchronized void apply(LoadSample sample, SizingDecision decision) {
        policyLimit = decision.limit();
        updateLimit();
        int target = Math.max(pool.limits.min(), decision.target());
        if (target >= sample.size()) {
            pool.crew.growTo(target, decision.reason());
        } else {
            // The sample may be older than the pool's size; what has grown since then was needed.
            int grown = Math.max(0, pool.crew.census().workers().size() - sample.size());
            pool.crew.shrinkTo(target + grown, decision.reason());
        }
        pool.crew.wakeForQueue();
    }
}
