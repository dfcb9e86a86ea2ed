package dev.millpond.pool.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.pool.PoolSettings;
import java.lang.System.Logger.Level;
import java.time.Duration;

/** Reports and reclaims leases that are held too long. Called under the engine's lock. */
final class Leaks {
    private Leaks() {}

    /** Looks at the lease with this stamp, which began no later than {@code slot.seenAt}. */
    static <T> void watch(Engine<T> engine, Slot<T> slot, long stamp, long now) {
        long held = now - slot.seenAt;
        long threshold = engine.settings().nanos(PoolSettings.LEAK_THRESHOLD);
        long reclaimAfter = engine.settings().nanos(PoolSettings.RECLAIM_AFTER);
        if (reclaimAfter > 0 && held >= reclaimAfter && slot.tryRevoke(stamp)) {
            report(engine, slot, held, "so the pool takes it back and destroys it");
            engine.stock.replace(slot, "it was held past reclaimAfter", true);
        } else if (threshold > 0 && held >= threshold && slot.leakReportedFor != stamp && slot.isLent(stamp)) {
            slot.leakReportedFor = stamp;
            report(engine, slot, held, "which may be a leak");
        }
    }

    private static void report(Engine<?> engine, Slot<?> slot, long held, String outcome) {
        String holder = Diagnosis.holderOf(slot);
        Throwable stack = slot.borrowStack;
        String message = holder + " has held a resource for " + PoolClock.describe(held) + ", " + outcome;
        engine.host.events.log(Level.WARNING, message, stack);
        engine.host.events.fire(listener -> listener.onLeak(
                engine.name(),
                holder,
                Duration.ofNanos(held),
                stack == null ? new StackTraceElement[0] : stack.getStackTrace()));
    }
}
