package dev.millpond.jdbc.internal.session;

/**
 * Whether a pool must watch its servers' roles. It must once a write has been refused in a pool that has had a writable
 * server; until then a read-only server may be just what was wanted. Thread-safe.
 */
final class Roles {
    private volatile boolean hasBeenWritable;
    private volatile boolean watching;

    /** Notes the role of a new connection, and tells whether it is only a stopgap. */
    boolean noteCreated(boolean writable) {
        if (writable) {
            hasBeenWritable = true;
        }
        return watching && !writable;
    }

    /** Notes a refused write, and tells whether it may mean a failover. */
    boolean noteRefusal() {
        if (hasBeenWritable) {
            watching = true;
        }
        return watching;
    }

    boolean isWatching() {
        return watching;
    }
}
