package dev.millpond.jdbc.internal.cluster;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a server says of itself.
 *
 * @param identity what tells it from every other server
 * @param database the database that the connection has reached, whatever its URL calls it; empty if none
 * @param lineage marks of which it shares at least one with the other servers of its cluster
 * @param writable whether it is a primary
 * @param timeline PostgreSQL's count of promotions, which a standby may learn minutes late; 0 on MariaDB
 * @param era for a primary, what positions must share to be comparable
 * @param position a primary's covers every commit so far; a replica's is what its readers see
 * @param shipped how far a primary has offered its log to replicas, or a replica has received it
 * @param logsWrites whether its position moves when it is written to
 * @param snapshot for a PostgreSQL primary, the transactions that had ended before its position was read
 */
record Report(
        String identity,
        String database,
        Set<String> lineage,
        boolean writable,
        long timeline,
        String era,
        Position position,
        Position shipped,
        boolean logsWrites,
        @Nullable String snapshot) {

    Report(
            String identity,
            String database,
            Set<String> lineage,
            boolean writable,
            long timeline,
            String era,
            Position position,
            Position shipped,
            boolean logsWrites) {
        this(identity, database, lineage, writable, timeline, era, position, shipped, logsWrites, null);
    }
}
