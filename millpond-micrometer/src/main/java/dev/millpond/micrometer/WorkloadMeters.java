package dev.millpond.micrometer;

import dev.millpond.micrometer.Meters.Group;
import dev.millpond.monitor.WorkloadStats;
import dev.millpond.pool.PoolControl;
import java.util.List;

/** The meters of each workload that a pool has. */
final class WorkloadMeters extends PartMeters<WorkloadStats> {
    private final PoolControl pool;

    WorkloadMeters(PoolControl pool, Group ofPool) {
        super(ofPool, "workload");
        this.pool = pool;
    }

    @Override
    List<WorkloadStats> read() {
        return pool.stats().workloads();
    }

    @Override
    String nameOf(WorkloadStats workload) {
        return workload.name();
    }

    @Override
    void declare(Group group, Series series) {
        group.gauge(".workload.active", null, "Resources that a workload holds", series.of(WorkloadStats::inUse));
        group.gauge(".workload.waiting", null, "A workload's borrowers waiting", series.of(WorkloadStats::waiting));
        group.gauge(".workload.reserve", null, "Resources reserved for a workload", series.of(WorkloadStats::reserve));
        group.gauge(
                ".workload.max", null, "The most resources that a workload may hold", series.of(WorkloadStats::max));
        group.counter(
                ".workload.borrows", null, "Leases given to a workload", series.of(stats -> (double) stats.borrows()));
        group.counter(".workload.timeouts", null, "A workload's borrows that reached their deadline", series.of(stats ->
                (double) stats.timeouts()));
        group.counter(
                ".workload.refused", null, "A workload's borrows refused before their deadline", series.of(stats ->
                        (double) stats.refused()));
        group.counter(".workload.shed", null, "A workload's borrows refused in an overload", series.of(stats ->
                (double) stats.shed()));
        group.counter(
                ".workload.wait",
                "seconds",
                "Time that a workload's served borrowers spent waiting",
                series.of(stats -> (double) stats.totalWait().toMillis() / 1000));
    }
}
