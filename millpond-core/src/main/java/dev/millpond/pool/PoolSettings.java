package dev.millpond.pool;

import dev.millpond.config.Setting;
import dev.millpond.config.SettingGroups;
import dev.millpond.config.Settings;
import dev.millpond.config.SettingsException;
import dev.millpond.config.internal.Declarations;
import dev.millpond.monitor.Sizing;
import java.time.Duration;
import java.util.List;

/** The settings of every resource pool. Each has a {@link PoolBuilder} method of the same name. */
public final class PoolSettings {
    private static final Declarations DECLARED = new Declarations();
    private static final int ANY = Integer.MAX_VALUE;

    /** The fewest resources kept. */
    public static final Setting<Integer> MIN_SIZE =
            DECLARED.add(Setting.integer("minSize", 1, 0, ANY, "The fewest resources kept."));

    /** The most resources open at once. */
    public static final Setting<Integer> MAX_SIZE =
            DECLARED.add(Setting.integer("maxSize", 10, 1, ANY, "The most resources open at once."));

    /** Spare idle resources to keep ready. */
    public static final Setting<Integer> MIN_IDLE = DECLARED.add(
            Setting.integer("minIdle", 0, 0, ANY, "Spare idle resources to keep ready, within the maximum."));

    /** How long a borrower waits. */
    public static final Setting<Duration> ACQUIRE_TIMEOUT =
            DECLARED.add(Setting.duration("acquireTimeout", Duration.ofSeconds(30), "How long a borrower waits."));

    /** How long a peak is remembered. */
    public static final Setting<Duration> IDLE_TIMEOUT = DECLARED.add(Setting.duration(
            "idleTimeout", Duration.ofSeconds(90), "How long a peak is remembered before the surplus goes."));

    /** The age at which a resource is renewed. */
    public static final Setting<Duration> MAX_LIFETIME = DECLARED.add(Setting.durationOrZero(
            "maxLifetime",
            Duration.ofMinutes(30),
            "The age at which a resource is renewed, less up to a quarter to spread renewals; 0 means never."));

    /** How long a resource may be idle and still be lent unchecked. */
    public static final Setting<Duration> VALIDATE_AFTER = DECLARED.add(Setting.durationOrZero(
            "validateAfter",
            Duration.ofMillis(500),
            "How long a resource may be idle and still be lent unchecked; 0 means a check before every borrow."));

    /** How often each resource is checked, once it is idle. */
    public static final Setting<Duration> KEEPALIVE_TIME = DECLARED.add(Setting.durationOrZero(
            "keepaliveTime",
            Duration.ofMinutes(2),
            "How often each resource is checked, once it is idle; 0 means never."));

    /** The limit on one check, repair or destruction. */
    public static final Setting<Duration> VALIDATION_TIMEOUT = DECLARED.add(Setting.duration(
            "validationTimeout", Duration.ofSeconds(5), "The limit on one check, repair or destruction."));

    /** The limit on a reset that needs the server. */
    public static final Setting<Duration> RESET_TIMEOUT = DECLARED.add(
            Setting.duration("resetTimeout", Duration.ofSeconds(5), "The limit on a reset that needs the server."));

    /** How long closing waits for holders. */
    public static final Setting<Duration> CLOSE_GRACE = DECLARED.add(
            Setting.durationOrZero("closeGrace", Duration.ofSeconds(10), "How long closing waits for holders."));

    /** The most borrowers that may wait. */
    public static final Setting<Integer> MAX_WAITERS = DECLARED.add(Setting.integer(
            "maxWaiters", ANY, 1, ANY, "The most borrowers that may wait in one queue; more are refused at once."));

    /** Whether borrowers are refused at once while the pool is down. */
    public static final Setting<Boolean> FAIL_FAST = DECLARED.add(
            Setting.flag("failFast", false, "Whether borrowers are refused at once while the pool is down."));

    /** The hold time after which a lease is reported. */
    public static final Setting<Duration> LEAK_THRESHOLD = DECLARED.add(Setting.durationOrZero(
            "leakThreshold",
            Duration.ZERO,
            "The hold time after which a lease is logged with its borrow's stack; 0 means never."));

    /** The hold time after which a resource is taken back. */
    public static final Setting<Duration> RECLAIM_AFTER = DECLARED.add(Setting.durationOrZero(
            "reclaimAfter",
            Duration.ZERO,
            "The hold time after which a lease is ended and its resource destroyed; 0 means never."));

    /** Which idle resource a borrower gets. */
    public static final Setting<LendingOrder> LENDING_ORDER =
            DECLARED.add(Setting.choice("lendingOrder", LendingOrder.WARMEST, "Which idle resource a borrower gets."));

    /** The built-in sizing policy. */
    public static final Setting<Sizing> SIZING =
            DECLARED.add(Setting.choice("sizing", Sizing.DEMAND, "The sizing policy."));

    /** The wait past which borrowers are refused in an overload. */
    public static final Setting<Duration> TARGET_WAIT = DECLARED.add(Setting.durationOrZero(
            "targetWait", Duration.ZERO, "The wait past which borrowers are refused in an overload; 0 means never."));

    /** How long waits must stay past the target to count as an overload. */
    public static final Setting<Duration> OVERLOAD_AFTER = DECLARED.add(Setting.duration(
            "overloadAfter",
            Duration.ofMillis(500),
            "How long waits must stay past the target to count as an overload."));

    /** The pool's {@linkplain Workload workloads}. */
    public static final Setting<SettingGroups> WORKLOADS = DECLARED.add(
            Setting.groups("workloads", WorkloadSettings.ALL, "Named shares of the pool, each with its own queue."));

    /** All of them, in the order of the reference page. */
    public static final List<Setting<?>> ALL = DECLARED.all();

    private PoolSettings() {}

    /**
     * Checks the rules between settings.
     *
     * @throws SettingsException naming the settings that contradict each other
     */
    public static void check(Settings settings) {
        int max = settings.get(MAX_SIZE);
        for (Setting<Integer> floor : List.of(MIN_SIZE, MIN_IDLE)) {
            if (settings.get(floor) > max) {
                throw new SettingsException(
                        floor, " (", settings.get(floor), ") must not exceed ", MAX_SIZE, " (", max, ")");
            }
        }
        WorkloadSettings.check(settings);
    }
}
