package dev.millpond.monitor;

/**
 * Receives the exact times of every borrow, for metrics. It runs on borrowers' threads, so it must be quick and
 * thread-safe; what it throws is ignored.
 */
public interface BorrowTimer {
    /** A borrower got a resource after this long. */
    void acquired(long waitNanos);

    /** A borrower gave a resource back after holding it this long. */
    void returned(long heldNanos);
}
