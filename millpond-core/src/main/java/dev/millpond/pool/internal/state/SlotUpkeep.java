package dev.millpond.pool.internal.state;

import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.pool.internal.slot.Slot;
import dev.millpond.pool.internal.slot.Unclaimed;
import java.lang.System.Logger.Level;
import java.time.Duration;

/** What a tick does for each slot: it notes use, has idle resources checked, and finds leases that are lost or too long. */
final class SlotUpkeep {
    private final Events events;

    SlotUpkeep(Events events) {
        this.events = events;
    }

    /**
     * Returns how many slots have been in use since the last tick.
     *
     * @param horizon a resource is suspected this long before {@code validateAfter} is up
     */
    <T> int tick(Inventory<T> inventory, Limits limits, long horizon, long lastTickAt, long now) {
        int used = 0;
        for (Pooled<T> slot : inventory.table) {
            long stamp = slot.stamp();
            boolean changed = slot.noteActivity(now);
            boolean out = slot.isOut();
            boolean idle = slot.state() == Slot.IDLE;
            used += changed || out ? 1 : 0;
            if (slot.validates && (out || idle)) {
                long usedAt = out ? now : changed ? lastTickAt : slot.freshAt;
                if (usedAt - slot.freshAt > 0) {
                    slot.freshAt = usedAt;
                }
                boolean due = !slot.checkDue && slot.hasLasted(now - slot.checkedAt, limits.keepaliveTime());
                boolean stale = idle && !changed && now + horizon - slot.freshAt >= limits.validateAfter();
                if (due || (stale && !slot.has(Slot.SUSPECT))) {
                    inventory.checks.suspect(slot, due);
                }
            }
            if (out) {
                watchLease(inventory, slot, stamp, limits, now);
            } else if (idle && !changed && slot.holder != null && slot.tryOwn(Slot.IDLE)) {
                slot.holder = null; // An idle slot must not keep a thread alive.
                inventory.makeIdleOrDestroy(slot);
            } else if (idle) {
                inventory.table.announce(slot); // In case an error stopped its last holder from doing so.
            }
        }
        inventory.table.gatherHints();
        return used;
    }

    private <T> void watchLease(Inventory<T> inventory, Pooled<T> slot, long stamp, Limits limits, long now) {
        long held = slot.unchangedFor(now);
        long threshold = limits.leakThreshold();
        long reclaimAfter = limits.reclaimAfter();
        long dropped = slot.dropped == Slot.ANY_LEASE ? slot.stamp() : slot.dropped;
        Unclaimed unclaimed = slot.unclaimed;
        if (dropped != 0 && slot.inCall == 0 && slot.tryRevokeUnfinished(dropped)) {
            inventory.replace(slot, "an error interrupted its lease", true);
            events.log(
                    Level.WARNING, "a full stack or heap kept a lease from ending, so its resource is replaced", null);
        } else if (unclaimed != null && unclaimed.isLost() && unclaimed.takeBack() && slot.tryRevoke(unclaimed.stamp)) {
            events.log(
                    Level.WARNING,
                    "a future delivered a lease that nobody used or closed, so its resource is replaced; cancel the future that you give up, or use callAsync",
                    slot.borrowStack);
            inventory.replace(slot, "its lease was lost", false);
        } else if (reclaimAfter > 0 && held >= reclaimAfter && slot.tryRevoke(stamp)) {
            reportLeak(slot, held, "so the pool takes it back and destroys it");
            inventory.replace(slot, "it was held past reclaimAfter", true);
        } else if (threshold > 0 && held >= threshold && slot.leakReportedFor != stamp && slot.isLent(stamp)) {
            slot.leakReportedFor = stamp;
            reportLeak(slot, held, "which may be a leak");
        }
    }

    private void reportLeak(Pooled<?> slot, long held, String outcome) {
        String holder = slot.describeHolder();
        Throwable stack = slot.borrowStack;
        events.log(
                Level.WARNING, holder + " has held a resource for " + PoolClock.describe(held) + ", " + outcome, stack);
        events.fire(listener -> listener.onLeak(
                events.name(),
                holder,
                Duration.ofNanos(held),
                stack == null ? new StackTraceElement[0] : stack.getStackTrace()));
    }
}
