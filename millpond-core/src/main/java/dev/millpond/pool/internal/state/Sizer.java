package dev.millpond.pool.internal.state;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizeChange;
import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.SizingControl;
import dev.millpond.pool.PoolSettings;
import org.jspecify.annotations.Nullable;

/** Shows a partition's load to its sizing policy, and turns the answers into a target, a limit and a surplus. */
final class Sizer {
    /** What a tick saw; see {@link LoadSample}. */
    record Load(
            int size,
            int creating,
            int busy,
            int peakBusy,
            int waiting,
            long waitedNanos,
            long completions,
            long creationNanos) {}

    /** Idle resources to destroy. */
    record Surplus(int count, String reason) {}

    final Growth growth = new Growth();
    private final SizingControl control;
    private final Events events;
    private long completions;

    /** Whether anyone has waited for more than a check since the last sample. */
    private boolean waited;

    Sizer(SizingControl control, Events events) {
        this.control = control;
        this.events = events;
    }

    /** The most that may be lent at once. */
    int limit(Limits limits) {
        return control.limit(limits.max());
    }

    void noteWait() {
        waited = true;
    }

    void reconfigured(Limits before, Limits after, int size) {
        control.choose(after.settings().get(PoolSettings.SIZING));
        if (before.min() != after.min() || before.max() != after.max() || before.minIdle() != after.minIdle()) {
            report(size, Math.min(after.max(), Math.max(growth.floor(after), size)), "its limits were changed");
        }
    }

    /** A surge that takes several ticks is one decision, and is reported once. */
    void report(int from, int to, String reason) {
        SizeChange last = events.lastSizeChange();
        if (last == null || last.to() != to || !last.reason().equals(reason)) {
            events.resized(from, to, reason);
        }
    }

    void sample(Load load, Limits limits, long elapsed, long now) {
        growth.tick(load.peakBusy, now, limits);
        completions = Math.max(completions, load.completions);
        control.noteProgress(completions, load.waiting > 0, elapsed, limits.patience());
        control.offer(new LoadSample(
                now,
                growth.floor(limits),
                limits.max(),
                load.size,
                load.creating,
                load.busy,
                load.peakBusy,
                load.waiting,
                waited || load.waiting > 0,
                load.waiting == 0 ? 0 : load.waitedNanos,
                completions,
                load.creationNanos,
                limits.acquireTimeout(),
                limits.idleTimeout(),
                -1,
                PoolRuntime.CORES,
                0,
                0));
        waited = false;
    }

    /** Takes the policy's answer, if there is a new one, and returns the surplus that it leaves. */
    @Nullable
    Surplus decide(int size, int creating, boolean anyWaits, boolean outage, Limits limits) {
        int limitBefore = limit(limits);
        SizingControl.Answer answer = control.take();
        if (answer == null) {
            return null;
        }
        SizingDecision decision = answer.decision();
        growth.aimAt(decision.target());
        int target = growth.target(limits);
        int surplus = answer.surplus(size, target);
        surplus = anyWaits ? Math.min(surplus, size - limit(limits)) : surplus; // Only those beyond the limit.
        if (surplus > 0) {
            return new Surplus(surplus, decision.reason());
        }
        int goal = Math.min(target, growth.ceiling(limit(limits), limits));
        if (goal > size + creating && !outage) {
            report(size + creating, goal, target > decision.target() ? "below the minimum" : decision.reason());
        } else {
            report(limitBefore, limit(limits), decision.reason());
        }
        return null;
    }
}
