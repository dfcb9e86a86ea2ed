package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.Sizing;
import dev.millpond.monitor.SizingPolicy;

/** A policy that never blocks or throws, and so may run on the monitor's thread. */
public interface BuiltInPolicy extends SizingPolicy {
    /** Returns a new policy for a resource pool. */
    static SizingPolicy forResources(Sizing sizing) {
        return new DemandPolicy();
    }

    /** Returns a new policy for a thread pool. */
    static SizingPolicy forThreads(Sizing sizing) {
        return new DemandPolicy();
    }
}
