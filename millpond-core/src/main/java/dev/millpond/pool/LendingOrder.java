package dev.millpond.pool;

/** Which idle resource a borrower gets. */
public enum LendingOrder {
    /** One that was used recently, by the same thread if possible, so that the surplus goes cold. */
    WARMEST,
    /** Each in turn, which spreads load over the servers behind a balancer. All borrowers then share one counter. */
    ROTATE
}
