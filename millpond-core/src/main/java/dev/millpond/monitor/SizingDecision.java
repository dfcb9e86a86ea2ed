package dev.millpond.monitor;

/**
 * A policy's answer to one sample. The pool keeps both numbers within its minimum and maximum.
 *
 * @param target how many units to have, counting creations in flight. Above {@code size + creating} the pool grows;
 *     below {@code size} it retires that many idle units. Whatever the target, a pool under its limit keeps one
 *     creation in flight while work waits.
 * @param limit the most units that may be busy at once; the pool does not grow past it
 * @param reason why, for a person to read in statistics and events
 */
public record SizingDecision(int target, int limit, String reason) {
    /** Aims at a size, with no limit but the pool's maximum. */
    public static SizingDecision of(int target, String reason) {
        return new SizingDecision(target, Integer.MAX_VALUE, reason);
    }
}
