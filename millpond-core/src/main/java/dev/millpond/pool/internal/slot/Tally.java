package dev.millpond.pool.internal.slot;

import dev.millpond.monitor.WorkloadStats;
import java.time.Duration;

/** One workload's figures for the statistics. */
public final class Tally {
    long borrows;
    long timeouts;
    long refused;
    long shed;
    long waitNanos;

    // Filled in only for a snapshot.
    int inUse;
    int waiting;

    /** Adds the counts of events. */
    public void add(Tally other) {
        borrows += other.borrows;
        timeouts += other.timeouts;
        refused += other.refused;
        shed += other.shed;
        waitNanos += other.waitNanos;
    }

    public WorkloadStats toStats(String name, Terms terms, int poolMax) {
        return new WorkloadStats(
                name,
                terms.reserve(),
                Math.min(terms.max(), poolMax),
                inUse,
                waiting,
                borrows,
                timeouts,
                refused,
                shed,
                Duration.ofNanos(waitNanos));
    }
}
