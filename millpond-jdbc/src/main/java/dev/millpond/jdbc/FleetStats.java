package dev.millpond.jdbc;

import java.util.Optional;

/**
 * A snapshot of one pool's place in its fleet: all the pools that log in to one server as one user, and have a {@code fleetBudget}.
 * It holds no secret. A later release may add components, so read it by its accessors.
 *
 * @param server its server's {@linkplain ServerStats#name() name}; empty if the data source has no replicas
 * @param state whether it takes part
 * @param problem why it is {@link State#OUT_OF_CONTACT} or {@link State#REFUSED}
 * @param budget the budget in force: the smallest that any member has
 * @param members the pools that share the budget, this one included; 0 before it has joined
 * @param share the connections that this pool may have once there is room, beside the one that it coordinates on
 * @param sessions all sessions of the user on the server, at the last reading
 */
public record FleetStats(
        String server, State state, Optional<String> problem, int budget, int members, int share, int sessions) {

    /** Whether a pool takes part in its fleet. It lends connections in each state. */
    public enum State {
        /** It has not read the server yet, or is drained. It does not grow past its floor. */
        JOINING,
        /** It follows its share. */
        SHARING,
        /** It cannot read the server, and keeps its last share. */
        OUT_OF_CONTACT,
        /** A budget cannot work here, as behind PgBouncer. The pool runs as if it had none. */
        REFUSED
    }
}
