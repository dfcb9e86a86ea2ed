package dev.millpond.jdbc.internal.cluster;

/** A place in a server's log of changes. Each method compares a replica's with a primary's. */
sealed interface Position permits Lsn, Gtids {
    /** Tells whether this has every change up to the primary's position. */
    boolean reaches(Position primarys);

    /** Tells whether this has a change that the primary's position lacks. */
    boolean exceeds(Position primarys);

    /** Tells whether this has a change that a later primary must have made. */
    default boolean showsSuccessorOf(Position primarys) {
        return false;
    }

    /** Returns what a token holds of a primary's position. */
    String text();
}
