package dev.millpond.pool;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.config.SettingsException;
import dev.millpond.config.internal.Declarations;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The settings of one {@link Workload}. */
public final class WorkloadSettings {
    private static final Declarations DECLARED = new Declarations();
    private static final int ANY = Integer.MAX_VALUE;
    private static final int MOST_WORKLOADS = 64;
    private static final int LONGEST_NAME = 64;

    /** Resources that other workloads cannot take, and that are kept ready. */
    public static final Setting<Integer> RESERVE = DECLARED.add(
            Setting.integer("reserve", 0, 0, ANY, "Resources that other workloads cannot take, kept ready."));

    /** The most resources that it holds at once. */
    public static final Setting<Integer> MAX =
            DECLARED.add(Setting.integer("max", ANY, 1, ANY, "The most resources that it holds at once.")
                    .optional());

    /** How long its borrowers wait, in place of the pool's {@code acquireTimeout}. */
    public static final Setting<Duration> TIMEOUT = DECLARED.add(
            Setting.duration("timeout", Duration.ZERO, "How long its borrowers wait, if not the pool's time.")
                    .optional());

    /** Its own {@link PoolSettings#TARGET_WAIT}; 0 means that its borrowers are never shed. */
    public static final Setting<Duration> TARGET_WAIT = DECLARED.add(Setting.durationOrZero(
                    "targetWait", Duration.ZERO, "Its target wait, if not the pool's; 0 means that it is never shed.")
            .optional());

    /** All of them, in the order of the reference page. */
    public static final List<Setting<?>> ALL = DECLARED.all();

    private WorkloadSettings() {}

    static void checkName(String name) {
        if (name.isBlank() || name.length() > LONGEST_NAME || name.chars().anyMatch(Character::isISOControl)) {
            throw new SettingsException(
                    PoolSettings.WORKLOADS, ": a name must have 1 to ", LONGEST_NAME, " printable characters");
        }
    }

    /** Checks a pool's workloads against each other, and against its maximum. */
    static void check(Settings pool) {
        Setting<?> key = PoolSettings.WORKLOADS;
        Map<String, Settings> workloads = pool.get(PoolSettings.WORKLOADS).byName();
        if (workloads.size() > MOST_WORKLOADS) {
            throw new SettingsException(key, ": a pool has at most ", MOST_WORKLOADS, ", not ", workloads.size());
        }
        long reserved = 0;
        for (Map.Entry<String, Settings> workload : workloads.entrySet()) {
            checkName(workload.getKey());
            Settings own = workload.getValue().requireOnly(ALL, "a workload");
            int reserve = own.get(RESERVE);
            int max = own.find(MAX).orElse(ANY);
            if (reserve > max) {
                String name = workload.getKey();
                throw new SettingsException(
                        key, ": the reserve of ", name, " (", reserve, ") must not exceed its max (", max, ")");
            }
            reserved += reserve;
        }
        int room = pool.get(PoolSettings.MAX_SIZE);
        if (reserved > room) {
            throw new SettingsException(
                    key,
                    ": the reserves (",
                    reserved,
                    " in all) must not exceed ",
                    PoolSettings.MAX_SIZE,
                    " (",
                    room,
                    ")");
        }
    }
}
