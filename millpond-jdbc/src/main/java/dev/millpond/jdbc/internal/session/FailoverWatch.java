package dev.millpond.jdbc.internal.session;

/**
 * Tells whether a pool's server may have failed over, so that checks must ask if it still takes writes. That starts with a
 * refused write in a pool that has had a writable server; without one, a read-only server may be intended. Thread-safe.
 */
final class FailoverWatch {
    private volatile boolean hasBeenWritable;
    private volatile boolean suspected;

    /** Notes the role of a new connection, and tells whether it is a stopgap: read-only, where a writable one is wanted. */
    boolean noteCreated(boolean writable) {
        if (writable) {
            hasBeenWritable = true;
        }
        return suspected && !writable;
    }

    /** Notes a refused write, and tells whether it may mean a failover. */
    boolean noteRefusedWrite() {
        if (hasBeenWritable) {
            suspected = true;
        }
        return suspected;
    }

    boolean isSuspected() {
        return suspected;
    }
}
