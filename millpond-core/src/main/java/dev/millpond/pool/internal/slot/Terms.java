package dev.millpond.pool.internal.slot;

/**
 * A workload's settings, with the pool's filled in. Times are in nanoseconds.
 *
 * @param targetWait 0 if it is never shed
 */
public record Terms(int reserve, int max, long timeout, long targetWait) {}
