package dev.millpond.pool.internal.slot;

/**
 * Tells an overload of one queue from a burst. It begins once the first waiter has been past the target wait for a whole
 * interval without a break. It ends with the first interval in which few are shed, and not as soon as waits are short, since
 * shedding keeps them short.
 */
final class Overload {
    /** With more than this many served for each that is shed, the queue would probably clear by itself. */
    private static final int SERVED_FOR_EACH_SHED = 20;

    private boolean on;

    /** While it is off: how long the first waiter has been late. */
    private long lateNanos;

    // While it is on: when the present interval began, and the counts at that time.
    private long intervalAt;
    private long servedBefore;
    private long shedBefore;

    boolean isOn() {
        return on;
    }

    /**
     * Looks at the queue, and returns true if an overload has just begun.
     *
     * @param excessNanos how far the first waiter is past the target; negative if it is not, or if nobody waits
     * @param stepNanos how much of the time since the last look counts
     * @param served how many have been served, in all
     * @param shed how many have been shed, in all
     */
    boolean look(long excessNanos, long stepNanos, long served, long shed, long interval, long now) {
        boolean begins = false;
        if (!on) {
            lateNanos = excessNanos < 0 ? 0 : lateNanos > 0 ? lateNanos + stepNanos : Math.min(stepNanos, excessNanos);
            begins = lateNanos >= interval;
            on = begins;
        } else if (now - intervalAt >= interval) {
            on = (shed - shedBefore) * SERVED_FOR_EACH_SHED > served - servedBefore;
            lateNanos = 0;
        } else {
            return false;
        }
        intervalAt = now;
        servedBefore = served;
        shedBefore = shed;
        return begins;
    }

    void end() {
        on = false;
        lateNanos = 0;
    }
}
