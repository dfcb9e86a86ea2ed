package dev.millpond.pool.internal.slot;

import java.util.concurrent.locks.LockSupport;

/** Lets any thread end the waits of the borrower that made this, and leaves its interrupt status alone. */
public final class Recall {
    private final Thread borrower = Thread.currentThread();
    private volatile boolean set;

    /** Makes one for the calling thread. */
    public Recall() {}

    /** Ends the present wait, and any later one. */
    public void set() {
        if (!set) {
            set = true;
            LockSupport.unpark(borrower);
        }
    }

    /** The borrower asks this before each time that it parks. */
    public boolean isSet() {
        return set;
    }
}
