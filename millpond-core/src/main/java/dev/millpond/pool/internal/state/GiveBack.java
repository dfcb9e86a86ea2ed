package dev.millpond.pool.internal.state;

/**
 * When a partition whose server is full closes a resource for the sake of other clients, which might otherwise never get
 * one. A larger pool does so more often, so those that want more drift towards even shares.
 */
final class GiveBack {
    static final String REASON = "the server is full, and another client may need its place";

    /** A pool of this size gives nothing back, since a nested borrow needs two resources. */
    private static final int KEPT = 2;

    /** A pool of n resources gives one back every 16/n seconds, which costs it about 3% of its capacity. */
    private static final long PERIOD_FOR_ONE = 16 * Limits.SECOND;

    /** Longer than the back-off from a full server, so that a place which nobody takes is filled before the next one goes. */
    private static final long SHORTEST_PERIOD = 3 * Limits.SECOND / 2;

    /** When it last gave one back, or had no reason to. */
    private long lastAt;

    private boolean due;

    GiveBack(long now) {
        lastAt = now;
    }

    void tick(boolean serverIsFull, int size, long now) {
        boolean able = serverIsFull && size > KEPT;
        lastAt = able ? lastAt : now;
        due = able && now - lastAt >= Math.max(SHORTEST_PERIOD, PERIOD_FOR_ONE / size);
    }

    /** Tells whether the next idle resource must go. */
    boolean isDue() {
        return due;
    }

    void done(long now) {
        due = false;
        lastAt = now;
    }
}
