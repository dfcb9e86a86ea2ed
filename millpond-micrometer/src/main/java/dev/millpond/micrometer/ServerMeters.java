package dev.millpond.micrometer;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.ServerStats;
import dev.millpond.jdbc.ServerStats.Role;
import dev.millpond.jdbc.ServerStats.State;
import dev.millpond.micrometer.Meters.Group;
import java.util.List;

/** The meters of each server of a data source that has replicas. A role is a value and no tag, so a series outlasts a promotion. */
final class ServerMeters extends PartMeters<ServerStats> {
    private final MillpondDataSource pool;

    ServerMeters(MillpondDataSource pool, Group ofPool) {
        super(ofPool, "server");
        this.pool = pool;
    }

    @Override
    List<ServerStats> read() {
        return pool.servers();
    }

    @Override
    String nameOf(ServerStats server) {
        return server.name();
    }

    @Override
    void declare(Group group, Series series) {
        group.gauge(
                ".server.primary",
                null,
                "1 if a server last said that it takes writes",
                series.of(server -> server.role() == Role.PRIMARY ? 1 : 0));
        group.gauge(
                ".server.serving",
                null,
                "1 while a server gets work",
                series.of(server -> server.state() == State.SERVING ? 1 : 0));
        group.gauge(".server.lag", "seconds", "How far a replica is behind the primary", series.of(ServerMeters::lag));
        group.gauge(
                ".server.active",
                null,
                "A server's connections lent",
                series.of(server -> server.pool().inUse()));
        group.gauge(
                ".server.idle",
                null,
                "A server's connections not lent",
                series.of(server -> server.pool().idle()));
        group.gauge(
                ".server.waiting",
                null,
                "Borrowers waiting for a server",
                series.of(server -> server.pool().waiting()));
        group.counter(".server.reads", null, "Read-only connections that a server lent", series.of(server ->
                (double) server.reads()));
        group.counter(".server.writes", null, "Other connections that a server lent", series.of(server ->
                (double) server.writes()));
    }

    private static double lag(ServerStats server) {
        return server.lag().map(lag -> (double) lag.toMillis() / 1000).orElse(Double.NaN);
    }
}
