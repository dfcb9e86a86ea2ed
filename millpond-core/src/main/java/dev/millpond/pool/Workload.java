package dev.millpond.pool;

import dev.millpond.config.Setting;
import dev.millpond.config.SettingGroups;
import dev.millpond.config.Settings;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A named share of a pool, such as web requests or batch jobs, with a queue of its own. Immutable.
 *
 * <pre>{@code
 * pool.addWorkload(Workload.named("web").withReserve(3));
 * pool.addWorkload(Workload.named("batch").withMax(6));
 * }</pre>
 */
public final class Workload {
    /** The name of the workload that a plain borrow belongs to. It always exists, and may be given limits like any other. */
    public static final String DEFAULT = "default";

    private final String name;
    private final Settings settings;

    private Workload(String name, Settings settings) {
        this.name = name;
        this.settings = settings;
    }

    /**
     * Returns a workload with no reserve, no maximum of its own, and the pool's times.
     *
     * @throws IllegalArgumentException if the name is blank, has a control character, or is over 64 characters long
     */
    public static Workload named(String name) {
        WorkloadSettings.checkName(name);
        return new Workload(name, Settings.defaults());
    }

    /** Returns a copy with this {@link WorkloadSettings#RESERVE}. */
    public Workload withReserve(int count) {
        return with(WorkloadSettings.RESERVE, count);
    }

    /** Returns a copy with this {@link WorkloadSettings#MAX}. */
    public Workload withMax(int count) {
        return with(WorkloadSettings.MAX, count);
    }

    /** Returns a copy with this {@link WorkloadSettings#TIMEOUT}. */
    public Workload withTimeout(Duration time) {
        return with(WorkloadSettings.TIMEOUT, time);
    }

    /** Returns a copy with this {@link WorkloadSettings#TARGET_WAIT}. */
    public Workload withTargetWait(Duration time) {
        return with(WorkloadSettings.TARGET_WAIT, time);
    }

    private <V> Workload with(Setting<V> setting, V value) {
        return new Workload(name, settings.with(setting, value));
    }

    /** Returns its name. */
    public String name() {
        return name;
    }

    /** Returns the {@link WorkloadSettings} that it has been given. */
    public Settings settings() {
        return settings;
    }

    /** Returns a copy of a pool's settings that has this workload, in place of any of the same name. */
    public Settings addTo(Settings pool) {
        SettingGroups workloads = pool.get(PoolSettings.WORKLOADS);
        return pool.with(PoolSettings.WORKLOADS, workloads.with(name, settings));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Workload that && name.equals(that.name) && settings.equals(that.settings);
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, settings);
    }

    @Override
    public String toString() {
        return "Workload " + name + " " + settings;
    }
}
