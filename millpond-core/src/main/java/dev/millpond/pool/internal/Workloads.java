package dev.millpond.pool.internal;

import dev.millpond.config.Settings;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.Workload;
import dev.millpond.pool.internal.slot.Request;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Finds workloads by name in a pool's settings, which a data source has before its pool starts. */
public final class Workloads {
    private Workloads() {}

    /**
     * Returns the request of a workload's borrowers.
     *
     * @throws IllegalArgumentException if the pool has no such workload
     */
    public static Request request(String pool, Settings settings, String workload) {
        Set<String> known = new LinkedHashSet<>(List.of(Workload.DEFAULT));
        known.addAll(settings.get(PoolSettings.WORKLOADS).byName().keySet());
        if (!known.contains(Objects.requireNonNull(workload, "workload"))) {
            throw new IllegalArgumentException(
                    "Pool " + pool + " has no workload \"" + workload + "\"; it has " + String.join(", ", known));
        }
        return new Request(workload, null);
    }

    /**
     * Returns the settings without a workload.
     *
     * @throws IllegalArgumentException if the pool has no such workload
     */
    public static Settings without(String pool, Settings settings, String workload) {
        String known = request(pool, settings, workload).workload();
        return settings.with(
                PoolSettings.WORKLOADS, settings.get(PoolSettings.WORKLOADS).without(known));
    }
}
