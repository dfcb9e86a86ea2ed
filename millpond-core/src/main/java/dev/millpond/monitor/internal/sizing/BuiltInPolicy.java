package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.Sizing;
import dev.millpond.monitor.SizingPolicy;

/** A policy that never blocks or throws, and so may run on the monitor's thread. */
public interface BuiltInPolicy extends SizingPolicy {
    /** The limit of a decision that leaves only the pool's maximum. */
    int NO_LIMIT = Integer.MAX_VALUE;

    /** Returns a new policy for a resource pool. */
    static SizingPolicy forResources(Sizing sizing) {
        return switch (sizing) {
            case FIXED -> new FixedPolicy();
            case DEMAND -> new DemandPolicy();
            case THROUGHPUT -> new TrialPolicy();
        };
    }

    /** Returns a new policy for a thread pool. */
    static SizingPolicy forThreads(Sizing sizing) {
        return sizing == Sizing.THROUGHPUT ? new CpuPolicy() : forResources(sizing);
    }
}
