package dev.millpond.monitor;

/** How well a pool can serve. */
public enum Health {
    /** It has spare capacity and nothing is failing. */
    HEALTHY,
    /** Nothing is failing, but all its capacity is in use, so new work waits. */
    SATURATED,
    /** It still serves, but some calls fail or hang, or it is suspended. */
    DEGRADED,
    /** It has nothing that works and cannot create anything, or it is closed. */
    DOWN
}
