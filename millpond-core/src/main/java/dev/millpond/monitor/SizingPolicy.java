package dev.millpond.monitor;

import dev.millpond.monitor.internal.sizing.DemandPolicy;

/**
 * Decides a pool's size from samples of its load. An instance serves one pool and is called by one thread at a time,
 * so it may keep state without locks. Your own policy runs on the pool's threads; if it throws or hangs, its last
 * decision stays in force.
 */
@FunctionalInterface
public interface SizingPolicy {
    /** Answers one sample. */
    SizingDecision decide(LoadSample sample);

    /** Returns a policy that grows while work waits, and shrinks once the peak is forgotten. */
    static SizingPolicy demand() {
        return new DemandPolicy();
    }
}
