package dev.millpond.pool.internal.slot;

/**
 * How often borrowers have found a slot with their label. To keep many labels in the pool, its slots must take turns and its
 * waiters be chosen, which costs warm caches and a context switch. With far more labels than slots, that buys nothing.
 *
 * <p>The fields are racy, as they only have to tell a few from many.
 */
public final class LabelRecord {
    /** Labels pay while more than one borrower in five finds its own. */
    private static final int MISSES_PER_HIT = 4;

    private static final int MOST_DEBT = 128;

    /** While labels do not pay, they are tried afresh after so many misses, in case there are fewer now. */
    private static final int TRIAL_INTERVAL = 4096;

    /** The recent misses that hits have not made up for. */
    private int debt;

    private int misses;
    private int missesTaken;

    LabelRecord() {}

    /** Tells whether enough borrowers find their labels. */
    public boolean pays() {
        return debt < MOST_DEBT / 2;
    }

    /** Returns about how many have been lent a slot with another label since the last call. Needs the engine's lock. */
    public int takeMisses() {
        int before = missesTaken;
        missesTaken = misses;
        return missesTaken - before;
    }

    void note(boolean hit) {
        if (!hit) {
            misses++;
            debt = misses % TRIAL_INTERVAL == 0 ? 0 : Math.min(MOST_DEBT, debt + 1);
        } else if (debt > 0) { // A store would cost every borrower the cache line.
            debt = Math.max(0, debt - MISSES_PER_HIT);
        }
    }
}
