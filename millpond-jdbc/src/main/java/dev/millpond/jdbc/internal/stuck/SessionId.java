package dev.millpond.jdbc.internal.stuck;

/**
 * Which session a connection has, and in which run of which server. Times are the server's, in microseconds.
 *
 * @param number what the server calls the session; another run of it gives the same numbers to others
 * @param place what no two servers that run at once should have in common
 * @param files what a restart keeps, for a server whose place is too little to tell it from its siblings
 * @param startedAt when this run began
 * @param seenAt when the session was asked all this
 */
record SessionId(long number, String place, String files, long startedAt, long seenAt) {
    /** MariaDB and MySQL count their uptime in whole seconds. */
    private static final long PRECISION = 1_000_000;

    boolean isInSameRunAs(SessionId other) {
        return place.equals(other.place) && startedAt == other.startedAt;
    }

    /**
     * Tells whether this run began in the other's place after the other's connection fell silent. One that has answered
     * since leads to a look-alike, or has been carried over the restart.
     */
    boolean isInRunAfter(SessionId other, long silentMicros) {
        return place.equals(other.place)
                && files.equals(other.files)
                && startedAt != other.startedAt
                && startedAt >= other.seenAt
                && seenAt - startedAt <= silentMicros + PRECISION;
    }

    /** Tells whether two servers have run at once in what looks like one place, as containers on two hosts can. */
    boolean isTwinOf(SessionId other) {
        return place.equals(other.place)
                && startedAt != other.startedAt
                && startedAt < other.seenAt
                && other.startedAt < seenAt;
    }
}
