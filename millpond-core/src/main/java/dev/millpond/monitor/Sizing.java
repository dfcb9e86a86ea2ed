package dev.millpond.monitor;

/** The built-in sizing policies, as a setting. */
public enum Sizing {
    /** Always the maximum. */
    FIXED,
    /** Grows while work waits, and shrinks once the peak is forgotten. */
    DEMAND,
    /** As demand, but holds the pool at the size past which more would be no faster. */
    THROUGHPUT
}
