package dev.millpond.jdbc;

import dev.millpond.jmx.ServerFigures;
import dev.millpond.monitor.PoolStats;
import java.time.Duration;
import java.util.Optional;

/**
 * A snapshot of one server of a data source that has replicas. It holds no secret. A later release may add components, so read
 * it by its accessors.
 *
 * @param name the host and port of its URL, as in {@code db2:5432}
 * @param role what it last said that it is
 * @param state whether it gets work
 * @param reason why it gets none, unless it is {@link State#SERVING}
 * @param lag how far it is behind the primary, if it is a replica and that is known
 * @param pool its own pool
 * @param reads the read-only connections that it has lent
 * @param writes the other connections that it has lent
 */
public record ServerStats(
        String name,
        Role role,
        State state,
        Optional<String> reason,
        Optional<Duration> lag,
        PoolStats pool,
        long reads,
        long writes) {

    ServerFigures figures() {
        long lagMillis = lag.map(Duration::toMillis).orElse(-1L);
        return new ServerFigures(
                role.name(), state.name(), lagMillis, pool.inUse(), pool.idle(), pool.waiting(), reads, writes);
    }

    /** What a server says that it is. Of several primaries at most one is {@link State#SERVING}. */
    public enum Role {
        /** It takes writes. */
        PRIMARY,
        /** It is read-only. */
        REPLICA,
        /** It has never answered. */
        UNKNOWN
    }

    /** Whether a server gets work. */
    public enum State {
        /** The pool does not know enough about it yet. */
        STARTING,
        /** It gets the work of its role. */
        SERVING,
        /** It is a replica that is too far behind. */
        LAGGING,
        /** It does not answer, or lends no connections. */
        DOWN,
        /** It answers, but must not be used: it is of another cluster, or a second primary, for example. */
        REFUSED,
        /** It was taken out for maintenance. */
        DRAINED
    }
}
