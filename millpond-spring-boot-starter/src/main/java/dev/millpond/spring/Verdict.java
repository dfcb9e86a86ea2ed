package dev.millpond.spring;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.ServerStats;
import dev.millpond.jdbc.ServerStats.Role;
import dev.millpond.jdbc.ServerStats.State;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.MonitoredPool;
import dev.millpond.monitor.PoolStats;
import dev.millpond.pool.PoolControl;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/** A pool's health in Actuator's terms: the code of a status, and details that hold no secret. */
record Verdict(String status, Map<String, Object> details) {
    static Verdict of(MonitoredPool pool) {
        return pool instanceof PoolControl resources ? of(resources.stats()) : of(pool.health());
    }

    static Verdict of(MillpondDataSource pool) {
        Verdict verdict = of(pool.stats());
        List<ServerStats> servers = pool.servers();
        if (servers.isEmpty()) {
            return verdict;
        }
        Map<String, Object> byName = new LinkedHashMap<>();
        servers.forEach(server -> byName.put(server.name(), detailsOf(server)));
        verdict.details.put("servers", byName);
        boolean writesWait = primary(servers, State.SERVING).isEmpty()
                && primary(servers, State.DRAINED).isPresent();
        return writesWait && verdict.status.equals("UP") ? new Verdict("OUT_OF_SERVICE", verdict.details) : verdict;
    }

    /** Finds a server in that state which last said that it is the primary. */
    static Optional<ServerStats> primary(List<ServerStats> servers, State state) {
        return servers.stream()
                .filter(server -> server.role() == Role.PRIMARY && server.state() == state)
                .findFirst();
    }

    private static Map<String, Object> detailsOf(ServerStats server) {
        Map<String, Object> details = new LinkedHashMap<>();
        details.put("role", server.role().name());
        details.put("state", server.state().name());
        if (server.state() != State.DOWN) { // That reason quotes the driver.
            server.reason().ifPresent(reason -> details.put("reason", reason));
        }
        server.lag().ifPresent(lag -> details.put("lagMillis", lag.toMillis()));
        putLoad(server.pool(), details);
        return details;
    }

    private static void putLoad(PoolStats stats, Map<String, Object> details) {
        details.put("inUse", stats.inUse());
        details.put("idle", stats.idle());
        details.put("waiting", stats.waiting());
        details.put("max", stats.maxSize());
    }

    /** A busy pool is up: taking its instance out of service would only load the others more. */
    private static Verdict of(Health health) {
        return new Verdict(health == Health.DOWN ? "DOWN" : "UP", new LinkedHashMap<>(Map.of("state", health.name())));
    }

    private static Verdict of(PoolStats stats) {
        Verdict verdict = of(stats.health());
        putLoad(stats, verdict.details);
        stats.lastFailure().ifPresent(failure -> verdict.details.put("error", describe(failure)));
        return stats.suspended() && stats.health() != Health.DOWN
                ? new Verdict("OUT_OF_SERVICE", verdict.details)
                : verdict;
    }

    <H> H as(BiFunction<String, Map<String, Object>, H> health) {
        return health.apply(status, details);
    }

    Verdict failed(Throwable failure) {
        details.putIfAbsent("error", describe(failure));
        return new Verdict("DOWN", details);
    }

    /** Messages are left to the log, since a factory's could quote a password. */
    private static String describe(Throwable failure) {
        String type = failure.getClass().getName();
        return failure instanceof SQLException sql && sql.getSQLState() != null
                ? type + " (SQLState " + sql.getSQLState() + ")"
                : type;
    }
}
