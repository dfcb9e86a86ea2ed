package dev.millpond.thread.internal;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.Sizing;
import dev.millpond.monitor.SizingPolicy;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.SizingControl;
import dev.millpond.monitor.internal.sizing.BuiltInPolicy;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Says how many workers there should be, and how many may be awake. It follows the sizing policy, except where that would
 * break a promise: below the minimum, when the queue overflows, and at a standstill. Guarded by the engine's lock.
 */
final class Growth {
    /** Tasks that wait for this long while nothing completes are at a standstill. */
    static final long STANDSTILL_NANOS = 100_000_000;

    /** Workers to add or, if negative, to dismiss. */
    record Change(int by, String reason) {
        Change orMore(int other, String why) {
            return other > by ? new Change(other, why) : this;
        }
    }

    private final SizingControl control;
    private int limit;

    // Noted for the next review.
    private int sizeToEndStandstill;
    private boolean limitsChanged;

    Growth(PoolRuntime runtime, @Nullable Supplier<? extends SizingPolicy> own, Limits limits, Runnable onAnswer) {
        control =
                new SizingControl(runtime, runtime.events(), own, BuiltInPolicy::forThreads, limits.sizing(), onAnswer);
        presumeLimit(limits);
        limit = limitFor(limits, 0);
    }

    /** The throughput policy starts at one worker for each core, even before its first sample. */
    private void presumeLimit(Limits limits) {
        if (!control.hasUsersPolicy() && limits.sizing() == Sizing.THROUGHPUT) {
            control.presume(PoolRuntime.CORES);
        }
    }

    /** Returns how many workers may be awake: from 1 to the maximum, as of the last review. */
    int limit() {
        return limit;
    }

    void limitsChanged() {
        limitsChanged = true;
    }

    void observe(LoadSample sample, int queued, long elapsed) {
        if (control.noteProgress(sample.completions(), queued > 0, elapsed, STANDSTILL_NANOS)) {
            sizeToEndStandstill = (int) Math.min(sample.maxSize(), (long) sample.busy() + queued);
        }
        control.offer(sample);
    }

    /**
     * Sets the limit, and says how the size should change.
     *
     * @param coming workers that are not yet part of {@code size}
     * @param held the tasks that are running or queued; 0 will do while the queue is within its capacity
     */
    Change review(Limits limits, int size, int coming, long held) {
        SizingControl.Answer answer = control.take();
        if (control.choose(limits.sizing())) {
            presumeLimit(limits);
            answer = null;
        }
        int sizeForOverflow = (int) Math.max(0, Math.min(limits.max(), held - limits.capacity()));
        limit = limitFor(limits, sizeForOverflow);
        int expected = size + coming;
        Change change = new Change(0, "")
                .orMore(Math.min(limit, sizeToEndStandstill) - expected, "tasks are waiting and nothing completes")
                .orMore(limits.min() - expected, limitsChanged ? "its limits were changed" : "below the minimum")
                .orMore(sizeForOverflow - expected, "the queue is full");
        sizeToEndStandstill = 0;
        limitsChanged = false;
        if (size > limits.max()) {
            return new Change(limits.max() - size, "its limits were changed");
        }
        if (answer == null) {
            return change;
        }
        int target = Math.max(limits.min(), answer.decision().target());
        String reason = answer.decision().reason();
        int surplus = answer.surplus(size, target);
        return surplus > 0 && change.by == 0
                ? new Change(-surplus, reason)
                : change.orMore(Math.min(limit, target) - expected, reason);
    }

    private int limitFor(Limits limits, int sizeForOverflow) {
        return Math.max(control.limit(limits.max()), Math.max(limits.min(), sizeForOverflow));
    }
}
