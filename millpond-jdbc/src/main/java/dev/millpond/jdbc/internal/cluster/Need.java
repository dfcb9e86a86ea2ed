package dev.millpond.jdbc.internal.cluster;

import java.util.List;

/**
 * What a connection needs of its server.
 *
 * @param takesReplica whether a replica would do
 * @param round the first probe whose sample covers the reader's own writes
 */
record Need(boolean readOnly, boolean takesReplica, long round, List<Token> tokens) {
    static final Need WRITE = new Need(false, false, 0, List.of());

    static final Need READ_ON_PRIMARY = new Need(true, false, 0, List.of());
}
