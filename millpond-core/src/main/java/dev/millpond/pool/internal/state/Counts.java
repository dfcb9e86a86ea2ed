package dev.millpond.pool.internal.state;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.SizeChange;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.internal.slot.Tally;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Figures for the statistics. None is touched by a borrow that finds an idle slot. */
final class Counts {
    /** The lendings of slots that have gone, less those that a borrower handed straight back. */
    long borrows;

    long timeouts;
    long refused;
    long shed;
    long created;
    long destroyed;
    long broken;
    long createFailures;
    long waitNanos;

    // Filled in only for a snapshot.
    int size;
    int inUse;
    int waiting;
    int creating;
    int overdue;

    @Nullable
    Throwable lastFailure;

    /** By workload. A partition's own are in its lanes. */
    private Map<String, Tally> workloads = Map.of();

    Tally workload(String name) {
        workloads = workloads.isEmpty() ? new HashMap<>() : workloads;
        return workloads.computeIfAbsent(name, absent -> new Tally());
    }

    /** Drops the figures of the workloads that are no longer among these. */
    void keepWorkloads(Set<String> names) {
        if (!workloads.isEmpty()) {
            workloads.keySet().retainAll(names);
        }
    }

    void add(Counts other) {
        borrows += other.borrows;
        timeouts += other.timeouts;
        refused += other.refused;
        shed += other.shed;
        created += other.created;
        destroyed += other.destroyed;
        broken += other.broken;
        createFailures += other.createFailures;
        waitNanos += other.waitNanos;
        other.workloads.forEach((name, tally) -> workload(name).add(tally));
    }

    PoolStats toStats(
            String name,
            @Nullable SizeChange lastChange,
            Health health,
            Limits limits,
            int max,
            int limit,
            boolean suspended) {
        return new PoolStats(
                name,
                health,
                limits.settings().get(PoolSettings.MIN_SIZE),
                max,
                limit,
                size,
                inUse,
                size - inUse,
                waiting,
                creating,
                overdue,
                suspended,
                borrows,
                timeouts,
                refused,
                created,
                destroyed,
                broken,
                createFailures,
                Duration.ofNanos(waitNanos),
                Optional.ofNullable(lastFailure),
                Optional.ofNullable(lastChange),
                shed,
                limits.workloads().entrySet().stream()
                        .map(each ->
                                workload(each.getKey()).toStats(each.getKey(), each.getValue(), limits.declaredMax()))
                        .toList());
    }
}
