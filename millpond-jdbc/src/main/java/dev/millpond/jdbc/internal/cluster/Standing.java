package dev.millpond.jdbc.internal.cluster;

import dev.millpond.jdbc.ServerStats.Role;
import dev.millpond.jdbc.ServerStats.State;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link Topology} makes of one server.
 *
 * @param why the reason for its state; empty while it serves
 * @param report its last report
 * @param progress for a replica, how far it has come, if there is a primary to measure it by
 */
record Standing(
        String name, State state, String why, @Nullable Report report, History.@Nullable Progress progress) {

    Role role() {
        return report == null ? Role.UNKNOWN : report.writable() ? Role.PRIMARY : Role.REPLICA;
    }

    boolean servesReads() {
        return state == State.SERVING && role() == Role.REPLICA;
    }
}
