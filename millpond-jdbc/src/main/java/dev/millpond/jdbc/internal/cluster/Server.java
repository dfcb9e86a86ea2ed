package dev.millpond.jdbc.internal.cluster;

import dev.millpond.jdbc.FleetStats;
import dev.millpond.jdbc.internal.ConnectionPool;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.WorkloadStats;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One server's pool, and the borrowers that have been sent to it. Thread-safe. */
final class Server {
    /** The longest that a read waits for a replica whose pool has room and lends nothing. */
    private static final long PATIENCE = 500_000_000;

    /** How long such a replica is then passed over. */
    private static final long STALL = 2_000_000_000;

    final String name;
    final ConnectionPool pool;
    final Schedule schedule = new Schedule();
    final StateLog stateLog = new StateLog();
    final ReadPermits readPermits = new ReadPermits();

    /** Its holders and waiters. */
    final Set<Claim> claims = ConcurrentHashMap.newKeySet();

    final LongAdder reads = new LongAdder();
    final LongAdder writes = new LongAdder();

    /** Null for the one pool of a data source that has no replicas. */
    private final @Nullable Probe probe;

    /** Whether an operator has taken it out. */
    volatile boolean drained;

    private volatile boolean stalled;
    private volatile long stalledAt;

    // Only for the tick.
    private long readsSeen;
    private long readsSeenAt;

    Server(String name, ConnectionPool pool, @Nullable Probe probe, long now) {
        this.name = name;
        this.pool = pool;
        pool.countNeed(readPermits::neededSize);
        this.probe = probe;
        this.readsSeenAt = now;
    }

    boolean hasProbe() {
        return probe != null;
    }

    Probe probe() {
        return Objects.requireNonNull(probe);
    }

    int load() {
        return claims.size();
    }

    /** Tells whether its pool has lately failed to lend, whatever its probe says. */
    boolean isStalled() {
        return stalled;
    }

    void noteStall(long now) {
        stalledAt = now;
        stalled = true;
    }

    void endStall() {
        stalled = false;
    }

    /**
     * A fleet's budget or a full server may hold the pool below its maximum. A sizing policy's limit is not followed, since the
     * policy would never see the reads that it keeps waiting.
     */
    void fitPermits() {
        PoolStats stats = pool.control().stats();
        int most = stats.lastFailure().isPresent() && stats.size() > 0 ? stats.size() : stats.maxSize();
        int share = pool.fleetStats(name).map(FleetStats::share).orElse(most);
        readPermits.fit(stats, Math.min(stats.maxSize(), Math.min(most, share)));
    }

    /** Looks after its claims: forgets those that the pool has ended itself, and notices a stall. */
    void tick(long now) {
        fitPermits();
        long served = reads.sum();
        if (served != readsSeen) {
            readsSeen = served;
            readsSeenAt = now;
        }
        if (stalled && now - stalledAt >= STALL) {
            stalled = false;
        }
        for (Claim claim : claims) {
            claim.forgetIfEnded();
            long patience = Math.min(PATIENCE, claim.timeout / 4);
            if (!stalled
                    && claim.isReplica()
                    && claim.isWaiting()
                    && Math.min(now - claim.since, now - readsSeenAt) >= patience
                    && hasRoomFor(claim.workload)) {
                noteStall(now);
            }
        }
    }

    /** A pool that is merely full is no fault, and its borrowers wait their turn. */
    private boolean hasRoomFor(String workload) {
        PoolStats stats = pool.control().stats();
        int taken = stats.inUse();
        for (WorkloadStats share : stats.workloads()) {
            if (!share.name().equals(workload)) {
                taken += Math.max(0, share.reserve() - share.inUse());
            } else if (share.inUse() >= share.max()) {
                return false;
            }
        }
        return !stats.suspended() && taken < stats.limit();
    }
}
