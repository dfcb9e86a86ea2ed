package dev.millpond.monitor;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A snapshot of a resource pool. Counts of events run from the pool's start. A later release may add components, so read it
 * by its accessors.
 *
 * @param name the pool's name
 * @param health how well it can serve
 * @param minSize the least it keeps
 * @param maxSize the most it opens
 * @param limit the most it lends at once, which a sizing policy may hold below {@code maxSize}
 * @param size resources in the pool: {@code inUse + idle}
 * @param inUse resources lent
 * @param idle resources not lent, including those being checked
 * @param waiting borrowers waiting
 * @param creating creations in flight that are not overdue
 * @param overdue calls to the factory that the pool has stopped waiting for
 * @param suspended whether lending is suspended
 * @param borrows leases given out
 * @param timeouts borrows that reached their deadline
 * @param refused borrows refused before their deadline
 * @param created resources created
 * @param destroyed resources destroyed
 * @param broken resources reported broken, or that failed a check or a reset
 * @param createFailures creations that failed
 * @param totalWait the time that served borrowers spent waiting
 * @param lastFailure why creation is failing, while it is
 * @param lastSizeChange the latest decision to grow or shrink
 * @param shed those of the refused borrows that were shed in an overload
 * @param workloads each workload, the default first; empty if none has been declared
 */
public record PoolStats(
        String name,
        Health health,
        int minSize,
        int maxSize,
        int limit,
        int size,
        int inUse,
        int idle,
        int waiting,
        int creating,
        int overdue,
        boolean suspended,
        long borrows,
        long timeouts,
        long refused,
        long created,
        long destroyed,
        long broken,
        long createFailures,
        Duration totalWait,
        Optional<Throwable> lastFailure,
        Optional<SizeChange> lastSizeChange,
        long shed,
        List<WorkloadStats> workloads) {}
