package dev.millpond.jdbc.internal.cluster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.WorkloadStats;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps reads from crowding writes out of the primary's pool. A workload's reads may have its reserve, and beyond their reserves
 * all reads share half of what is not reserved. A read that its workload's maximum would keep waiting gets no permit, so it
 * holds up no other workload. Thread-safe.
 *
 * <p>Whenever the lock is free, no read that waits could be admitted. So a newcomer overtakes nobody who could have its place.
 */
final class ReadPermits {
    /** One read's place: in the queue, and then among the holders. */
    static final class Permit {
        private final Thread thread = Thread.currentThread();
        private final Share share;
        private final long sequence;
        private volatile boolean granted;

        private Permit(Share share, long sequence) {
            this.share = share;
            this.sequence = sequence;
        }

        boolean isGranted() {
            return granted;
        }
    }

    /** One workload's reads. Guarded by the lock. */
    private static final class Share {
        final Set<Permit> queue = new LinkedHashSet<>();
        int reserve;
        int max = Integer.MAX_VALUE;
        int held;
    }

    @GuardedBy("this")
    private final Map<String, Share> shares = new HashMap<>();

    /** How many permits each thread holds. */
    @GuardedBy("this")
    private final Map<Thread, Integer> holders = new HashMap<>();

    /** How many permits there are beyond the reserves. */
    @GuardedBy("this")
    private int common;

    @GuardedBy("this")
    private int waiting;

    @GuardedBy("this")
    private long sequence;

    /** Divides the connections that the pool can have now, which may be fewer than its maximum. */
    synchronized void fit(PoolStats pool, int size) {
        shares.values().removeIf(share -> share.held == 0 && share.queue.isEmpty());
        for (Share share : shares.values()) {
            share.reserve = 0;
            share.max = Integer.MAX_VALUE;
        }
        int unreserved = size;
        for (WorkloadStats workload : pool.workloads()) {
            Share share = shareOf(workload.name());
            share.reserve = (int) ((long) workload.reserve() * size / pool.maxSize());
            share.max = workload.max();
            unreserved -= share.reserve;
        }
        common = Math.max(1, unreserved / 2);
        admitWaiters();
    }

    /**
     * Returns a permit, or a place in the queue, whose thread is unparked when that becomes one. A thread that holds a permit
     * never waits, since it would wait for itself.
     */
    synchronized Permit request(String workload) {
        Permit permit = new Permit(shareOf(workload), sequence++);
        if (admits(permit.share) || holders.containsKey(permit.thread)) {
            grant(permit);
        } else {
            permit.share.queue.add(permit);
            waiting++;
        }
        return permit;
    }

    /** Counts a read that has its connection already, even beyond the limit. */
    synchronized Permit take(String workload) {
        Permit permit = new Permit(shareOf(workload), sequence++);
        grant(permit);
        return permit;
    }

    /** Gives up a permit or a place in the queue. Call it once. */
    synchronized void release(Permit permit) {
        if (permit.granted) {
            permit.share.held--;
            holders.computeIfPresent(permit.thread, (thread, count) -> count == 1 ? null : count - 1);
            admitWaiters();
        } else {
            permit.share.queue.remove(permit);
            waiting--;
        }
    }

    /** Returns the size of a pool whose half would admit every read. */
    synchronized int neededSize() {
        return 2
                * shares.values().stream()
                        .mapToInt(share -> Math.min(share.max, share.held + share.queue.size()))
                        .sum();
    }

    /** Says why a workload's read waits. */
    synchronized String explain(String workload) {
        Share share = shareOf(workload);
        return share.held >= share.max
                ? "reads of workload " + workload + " hold its maximum of " + share.max + " on the primary"
                : "reads hold the " + (common + share.reserve) + " connections that they may have of the primary";
    }

    @GuardedBy("this")
    private Share shareOf(String workload) {
        return shares.computeIfAbsent(workload, name -> new Share());
    }

    @GuardedBy("this")
    private boolean admits(Share share) {
        int beyondReserves = 0;
        for (Share each : shares.values()) {
            beyondReserves += Math.max(0, each.held - each.reserve);
        }
        return share.held < share.max && (share.held < share.reserve || beyondReserves < common);
    }

    @GuardedBy("this")
    private void grant(Permit permit) {
        permit.share.held++;
        holders.merge(permit.thread, 1, Integer::sum);
        permit.granted = true;
    }

    @GuardedBy("this")
    private void admitWaiters() {
        for (Permit next; waiting > 0 && (next = oldestAdmissible()) != null; waiting--) {
            next.share.queue.remove(next);
            grant(next);
            LockSupport.unpark(next.thread);
        }
    }

    @GuardedBy("this")
    private @Nullable Permit oldestAdmissible() {
        Permit oldest = null;
        for (Share share : shares.values()) {
            if (!share.queue.isEmpty() && admits(share)) {
                Permit first = share.queue.iterator().next();
                oldest = oldest == null || first.sequence < oldest.sequence ? first : oldest;
            }
        }
        return oldest;
    }
}
