package dev.millpond.jdbc.internal.cluster;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.WorkloadStats;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Adds up the statistics of several pools.
 *
 * @param listed the pools in service, which alone count towards the limits
 * @param others the pools that are leaving, and the counts of those that have gone
 */
record Tally(List<PoolStats> listed, List<PoolStats> others) {
    /** Returns the sum, with the borrowers that waited or failed before they came to any pool. */
    PoolStats sum(String name, Health health, boolean suspended, int waiting, long timeouts, long refused) {
        return new PoolStats(
                name,
                health,
                limit(PoolStats::minSize),
                limit(PoolStats::maxSize),
                limit(PoolStats::limit),
                (int) total(PoolStats::size),
                (int) total(PoolStats::inUse),
                (int) total(PoolStats::idle),
                (int) total(PoolStats::waiting) + waiting,
                (int) total(PoolStats::creating),
                (int) total(PoolStats::overdue),
                suspended,
                total(PoolStats::borrows),
                total(PoolStats::timeouts) + timeouts,
                total(PoolStats::refused) + refused,
                total(PoolStats::created),
                total(PoolStats::destroyed),
                total(PoolStats::broken),
                total(PoolStats::createFailures),
                all().map(PoolStats::totalWait).reduce(Duration.ZERO, Duration::plus),
                first(PoolStats::lastFailure),
                first(PoolStats::lastSizeChange),
                total(PoolStats::shed),
                (listed.isEmpty() ? others : listed)
                        .stream()
                                .flatMap(pool -> pool.workloads().stream())
                                .map(WorkloadStats::name)
                                .distinct()
                                .map(this::workload)
                                .toList());
    }

    private Stream<PoolStats> all() {
        return Stream.concat(listed.stream(), others.stream());
    }

    private long total(ToLongFunction<PoolStats> count) {
        return all().mapToLong(count).sum();
    }

    private int limit(ToLongFunction<PoolStats> limit) {
        return saturated(listed.stream().mapToLong(limit).sum());
    }

    private static int saturated(long sum) {
        return (int) Math.min(sum, Integer.MAX_VALUE);
    }

    private <T> Optional<T> first(Function<PoolStats, Optional<T>> part) {
        return listed.stream().flatMap(pool -> part.apply(pool).stream()).findFirst();
    }

    private WorkloadStats workload(String name) {
        List<WorkloadStats> shares = sharesOf(name, all());
        List<WorkloadStats> inService = sharesOf(name, listed.stream());
        return new WorkloadStats(
                name,
                saturated(total(inService, WorkloadStats::reserve)),
                saturated(total(inService, WorkloadStats::max)),
                (int) total(shares, WorkloadStats::inUse),
                (int) total(shares, WorkloadStats::waiting),
                total(shares, WorkloadStats::borrows),
                total(shares, WorkloadStats::timeouts),
                total(shares, WorkloadStats::refused),
                total(shares, WorkloadStats::shed),
                shares.stream().map(WorkloadStats::totalWait).reduce(Duration.ZERO, Duration::plus));
    }

    private static List<WorkloadStats> sharesOf(String name, Stream<PoolStats> pools) {
        return pools.flatMap(pool -> pool.workloads().stream())
                .filter(share -> Objects.equals(share.name(), name))
                .toList();
    }

    private static long total(List<WorkloadStats> shares, ToLongFunction<WorkloadStats> count) {
        return shares.stream().mapToLong(count).sum();
    }
}
