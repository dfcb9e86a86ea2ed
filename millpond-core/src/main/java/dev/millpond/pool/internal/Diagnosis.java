package dev.millpond.pool.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.pool.internal.slot.Shortage;
import dev.millpond.pool.internal.slot.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Says why a pool could not lend. It runs outside the lock. */
final class Diagnosis {
    private static final int HOLDERS_NAMED = 5;

    private record Holder(Slot<?> slot, long heldNanos) {}

    private Diagnosis() {}

    /** Explains a shortage; {@code blocker} is what threads that wait for this pool are parked on. */
    static String explain(Shortage shortage, Iterable<? extends Slot<?>> slots, Object blocker, long now) {
        List<Holder> longest = new ArrayList<>();
        int inUse = 0;
        Shortage.Share share = shortage.share();
        // At its own maximum, a workload waits for its own holders alone.
        String atMax = share != null && share.isAtMax() ? share.workload() : null;
        boolean allWaiting = true;
        for (Slot<?> slot : slots) {
            if (slot.isOut()) {
                inUse++;
            }
            if (slot.isOut() && (atMax == null || slot.isChargedTo(atMax))) {
                Thread thread = slot.holder;
                allWaiting &= thread == Thread.currentThread()
                        || (thread != null && LockSupport.getBlocker(thread) == blocker);
                keepIfLong(longest, new Holder(slot, slot.unchangedFor(now)));
            }
        }
        StringBuilder text = new StringBuilder(reason(shortage, !longest.isEmpty() && allWaiting))
                .append(" (size " + shortage.size() + " of " + shortage.max() + ", " + inUse + " in use, ")
                .append(Math.max(0, shortage.size() - inUse) + " idle, " + shortage.waiting() + " waiting).");
        if (share != null) {
            text.append(describe(share, shortage.size() - inUse));
        }
        text.append(shortage.note().isEmpty() ? "" : " " + shortage.note());
        if (shortage.overdue() > 0) {
            text.append(" Overdue calls that have not returned: " + shortage.overdue())
                    .append(shortage.capped() ? ", which is the cap, so it probes slowly." : ".");
        }
        String separator = " Longest holders: ";
        for (Holder holder : longest) {
            text.append(separator)
                    .append(holder.slot.describeHolder())
                    .append(" for ")
                    .append(PoolClock.describe(holder.heldNanos));
            separator = ", ";
        }
        return text.append(longest.isEmpty() ? "" : ".").toString();
    }

    private static String describe(Shortage.Share share, int idle) {
        String text =
                " Workload " + share.workload() + " holds " + share.held() + ", with " + share.waiting() + " waiting";
        if (share.reserve() < share.terms().reserve()) {
            text += "; its reserve has shrunk to " + share.reserve() + ", since the pool cannot reach its maximum";
        }
        int kept = Math.min(idle, share.keptForOthers());
        return text + (kept > 0 ? "; other workloads have " + kept + " in reserve." : ".");
    }

    private static void keepIfLong(List<Holder> longest, Holder holder) {
        int at = longest.size();
        while (at > 0 && longest.get(at - 1).heldNanos < holder.heldNanos) {
            at--;
        }
        longest.add(at, holder);
        if (longest.size() > HOLDERS_NAMED) {
            longest.remove(HOLDERS_NAMED);
        }
    }

    private static String reason(Shortage shortage, boolean deadlocked) {
        Shortage.Share share = shortage.share();
        if (share != null && share.isAtMax()) {
            return "the workload is at its maximum of " + share.terms().max()
                    + (deadlocked ? ", in a deadlock: each of its holders is waiting for a second resource" : "");
        }
        if (shortage.reason() != null) {
            return shortage.cause() == null ? shortage.reason() : shortage.reason() + ": " + describe(shortage.cause());
        }
        if (deadlocked) {
            return "it is exhausted by a deadlock: every holder is waiting for a second resource from it";
        }
        String reserves = share != null && share.keptForOthers() > 0 ? ", but for the reserves of other workloads" : "";
        return shortage.limit() < shortage.max()
                ? "it is exhausted at the limit of " + shortage.limit() + " that its sizing policy set" + reserves
                : "it is exhausted" + reserves;
    }

    private static String describe(Throwable failure) {
        try {
            return failure.toString();
        } catch (RuntimeException unreadable) {
            return failure.getClass().getName();
        }
    }
}
