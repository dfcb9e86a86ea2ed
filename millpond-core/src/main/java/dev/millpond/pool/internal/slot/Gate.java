package dev.millpond.pool.internal.slot;

/** The bits that send borrowers off the fastest path. The engine writes them under its lock, and anyone reads them. */
public abstract class Gate {
    /** Never cleared once it is set. */
    public static final int CLOSED = 1;

    public static final int SUSPENDED = 1 << 1;

    /** Newcomers must queue: a waiter may not be overtaken, or workloads count every lease. */
    public static final int IN_ORDER = 1 << 2;

    public static final int ROTATING = 1 << 3;

    /** Borrows are timed, or their stacks kept. */
    public static final int TIMED = 1 << 4;

    /** Each borrow reads the clock, so that a late monitor or a frozen process lends nothing that is due for a check. */
    public static final int FREEZE_CHECK = 1 << 5;

    /** The key is on its way out of a keyed pool. */
    public static final int EVICTED = 1 << 6;

    /** The factory takes a last look at each resource before it is lent. */
    public static final int SCREENED = 1 << 7;

    /** Some borrower has asked for a label, so all search by label. Never cleared once it is set. */
    public static final int LABELLED = 1 << 8;

    private volatile int gate;

    /** Tells whether any of these bits is set. */
    public final boolean gateHas(int bits) {
        return (gate & bits) != 0;
    }

    public final int gate() {
        return gate;
    }

    public final void setGate(int bits) {
        if (bits != gate) { // Every borrower reads this cache line.
            gate = bits;
        }
    }
}
