package dev.millpond.spring;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.MonitoredPool;
import dev.millpond.monitor.PoolStats;
import dev.millpond.pool.PoolControl;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;

/** A pool's health in Actuator's terms: the code of a status, and details that hold no secret. */
record Verdict(String status, Map<String, Object> details) {
    static Verdict of(MonitoredPool pool) {
        return pool instanceof PoolControl resources ? of(resources.stats()) : of(pool.health());
    }

    /** A busy pool is up: taking its instance out of service would only load the others more. */
    private static Verdict of(Health health) {
        return new Verdict(health == Health.DOWN ? "DOWN" : "UP", new LinkedHashMap<>(Map.of("state", health.name())));
    }

    private static Verdict of(PoolStats stats) {
        Verdict verdict = of(stats.health());
        verdict.details.put("inUse", stats.inUse());
        verdict.details.put("idle", stats.idle());
        verdict.details.put("waiting", stats.waiting());
        verdict.details.put("max", stats.maxSize());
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
