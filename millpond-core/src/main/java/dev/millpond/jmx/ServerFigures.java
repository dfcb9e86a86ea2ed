package dev.millpond.jmx;

/**
 * One server of a data source that has replicas, as JMX shows it. A later release may add components.
 *
 * @param role {@code PRIMARY}, {@code REPLICA} or {@code UNKNOWN}
 * @param state {@code SERVING}, or a word for why it gets no work
 * @param lagMillis how far it is behind the primary; -1 if it is no replica, or that is not known
 * @param inUse its connections that are lent
 * @param idle its connections that are not lent
 * @param waiting the borrowers that wait for it
 * @param reads the read-only connections that it has lent
 * @param writes the other connections that it has lent
 */
public record ServerFigures(
        String role, String state, long lagMillis, int inUse, int idle, int waiting, long reads, long writes) {}
