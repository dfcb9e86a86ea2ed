package dev.millpond.micrometer;

import dev.millpond.jdbc.FleetStats;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.micrometer.Meters.Group;
import java.util.List;

/** A data source's place in its fleet on each server, while it has a budget. */
final class FleetMeters extends PartMeters<FleetStats> {
    private final MillpondDataSource pool;

    FleetMeters(MillpondDataSource pool, Group ofPool) {
        super(ofPool, "server");
        this.pool = pool;
    }

    @Override
    List<FleetStats> read() {
        return pool.fleetStats();
    }

    @Override
    String nameOf(FleetStats fleet) {
        return fleet.server();
    }

    @Override
    void declare(Group group, Series series) {
        group.gauge(".fleet.budget", null, "The budget in force", series.of(FleetStats::budget));
        group.gauge(".fleet.members", null, "Pools that share the budget", series.of(FleetStats::members));
        group.gauge(".fleet.share", null, "This pool's part of the budget", series.of(FleetStats::share));
        group.gauge(".fleet.sessions", null, "The user's sessions on the server", series.of(FleetStats::sessions));
        group.gauge(
                ".fleet.state",
                null,
                "0 sharing, 1 joining, 2 out of contact, 3 refused",
                series.of(FleetMeters::state));
    }

    private static int state(FleetStats fleet) {
        return switch (fleet.state()) {
            case SHARING -> 0;
            case JOINING -> 1;
            case OUT_OF_CONTACT -> 2;
            case REFUSED -> 3;
        };
    }
}
