package dev.millpond.pool.internal.state;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.Events;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Figures for the statistics. None is touched by a borrow that finds an idle slot. */
final class Counts {
    /** The lendings of slots that have gone, less those that a borrower handed straight back. */
    long borrows;

    long timeouts;
    long refused;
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

    void add(Counts other) {
        borrows += other.borrows;
        timeouts += other.timeouts;
        refused += other.refused;
        created += other.created;
        destroyed += other.destroyed;
        broken += other.broken;
        createFailures += other.createFailures;
        waitNanos += other.waitNanos;
    }

    PoolStats toStats(Events events, Health health, int min, int max, int limit, boolean suspended) {
        return new PoolStats(
                events.name(),
                health,
                min,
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
                Optional.ofNullable(events.lastSizeChange()));
    }
}
