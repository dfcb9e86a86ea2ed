package dev.millpond.pool.internal;

/** Totals for the statistics; none is touched by a borrow that finds an idle slot. Guarded by the engine's lock. */
final class Counts {
    long borrowsOfRemoved;
    long timeouts;
    long refused;
    long created;
    long destroyed;
    long broken;
    long createFailures;
    long waitNanos;
}
