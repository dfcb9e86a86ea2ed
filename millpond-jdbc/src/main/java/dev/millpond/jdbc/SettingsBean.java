package dev.millpond.jdbc;

import dev.millpond.config.Setting;
import dev.millpond.config.SettingGroups;
import dev.millpond.config.Settings;
import dev.millpond.config.SettingsException;
import dev.millpond.jdbc.internal.session.Beans;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.WorkloadSettings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The store behind the properties of a {@link MillpondDataSource}. Thread-safe; its monitor guards all properties. */
public abstract sealed class SettingsBean permits ConnectionProperties {
    private static final List<Setting<?>> ALL =
            Stream.concat(JdbcSettings.ALL.stream(), PoolSettings.ALL.stream()).toList();

    /** The only {@link JdbcSettings} that may be set once a connection has been made. */
    private static final List<Setting<?>> LIVE = List.of(
            JdbcSettings.USERNAME,
            JdbcSettings.PASSWORD,
            JdbcSettings.CATALOG,
            JdbcSettings.REPLICAS,
            JdbcSettings.MAX_REPLICA_LAG,
            JdbcSettings.READ_YOUR_WRITES,
            JdbcSettings.FLEET_BUDGET);

    private static final Pattern WORKLOAD_PROPERTY = Pattern.compile("(?is)workloads(?:\\.(.+)\\.([^.]+)|\\..*)?");

    private Settings settings = Settings.defaults();

    SettingsBean() {}

    /** Passes the properties on to the pool, if it has started. */
    abstract void apply();

    /** Tells whether the properties that shape connections are fixed, as they are once one has been made. */
    abstract boolean isSealed();

    /** Returns the {@link PoolSettings} and {@link JdbcSettings} that have been given, by any property. */
    public synchronized Settings getSettings() {
        return settings;
    }

    /**
     * Sets, in one step, every one of {@link PoolSettings} and {@link JdbcSettings} that is set in {@code values}.
     *
     * @throws IllegalArgumentException if they belong to another type of pool, or make the settings contradict each other
     * @throws IllegalStateException if they change a property whose setter would refuse the change
     */
    public synchronized void setSettings(Settings values) {
        Settings next = settings.with(values);
        checkNotSealed(next);
        replace(next);
    }

    /** Replaces all settings in one step, sealed ones included, unless that step makes them contradict each other. */
    final synchronized void replace(Settings next) {
        var unused = next.requireOnly(ALL, "a data source");
        // A minimumIdle from an earlier step is lowered to the maximum when it is used, as HikariCP does.
        boolean setsIdle = next.differs(settings, List.of(PoolSettings.MIN_IDLE));
        try {
            PoolSettings.check(setsIdle ? next : next.with(PoolSettings.MIN_IDLE, 0));
        } catch (SettingsException contradiction) {
            // Setters come in any order, so one that is still to come may resolve what an earlier one left.
            if (next.differs(settings, contradiction.settings())) {
                throw contradiction;
            }
        }
        store(next);
    }

    /** Sets a setting, or unsets it if the value is null. The rules between settings wait until the pool starts. */
    final synchronized <T> void put(Setting<T> setting, @Nullable T value) {
        Settings next = with(settings, setting, value);
        checkNotSealed(next);
        store(next);
    }

    /** Sets a property by name: through its setter, or else as the setting of that name. */
    final void putProperty(String name, Object value) {
        Setting<?> declared = ALL.stream()
                .filter(setting -> setting.name().equalsIgnoreCase(name))
                .findFirst()
                .orElse(null);
        if (declared == null || Beans.has(this, name)) {
            Beans.set(this, name, value, Beans.contextLoader());
        } else {
            putConverted(declared, value);
        }
    }

    private <T> void putConverted(Setting<T> setting, Object value) {
        put(setting, Beans.valueOf(setting, value));
    }

    /** Tells whether a property is one for {@link #putWorkloads}. */
    static boolean isOfWorkloads(String name, Object value) {
        return WORKLOAD_PROPERTY.matcher(name).matches() && !(value instanceof SettingGroups);
    }

    /** Declares workloads, in one step, from properties of the form {@code workloads.NAME.KEY}. */
    final void putWorkloads(Map<Object, Object> properties) {
        if (properties.isEmpty()) {
            return;
        }
        Map<String, Settings> byName = new TreeMap<>();
        properties.forEach((property, value) -> {
            Matcher parts = WORKLOAD_PROPERTY.matcher(property.toString());
            String key = parts.matches() ? parts.group(2) : null;
            Setting<?> setting = WorkloadSettings.ALL.stream()
                    .filter(declared -> declared.name().equalsIgnoreCase(key))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException(property
                            + " must have the form workloads.NAME.KEY, as in workloads.web.reserve, where KEY is one of "
                            + WorkloadSettings.ALL.stream().map(Setting::name).toList()));
            String name = parts.group(1);
            byName.put(name, withConverted(byName.getOrDefault(name, Settings.defaults()), setting, value));
        });
        SettingGroups workloads = getSettings().get(PoolSettings.WORKLOADS);
        for (Map.Entry<String, Settings> workload : byName.entrySet()) {
            workloads = workloads.with(workload.getKey(), workload.getValue());
        }
        replace(getSettings().with(PoolSettings.WORKLOADS, workloads));
    }

    private static <T> Settings withConverted(Settings from, Setting<T> setting, Object value) {
        return from.with(setting, Beans.valueOf(setting, value));
    }

    private void store(Settings next) {
        Settings before = settings;
        settings = next;
        try {
            apply();
        } catch (RuntimeException refused) {
            settings = before;
            throw refused;
        }
    }

    private void checkNotSealed(Settings next) {
        for (Setting<?> setting : JdbcSettings.ALL) {
            if (!LIVE.contains(setting)) {
                checkNotSealed(setting.name(), settings.find(setting), next.find(setting));
            }
        }
    }

    final void checkNotSealed(String property, @Nullable Object value, @Nullable Object next) {
        checkUnchangedIf(isSealed(), property, value, next);
    }

    /** Setting a property to the value that it has is no change, and frameworks do it when they refresh. */
    static void checkUnchangedIf(boolean fixed, String property, @Nullable Object value, @Nullable Object next) {
        if (fixed && !Objects.equals(value, next)) {
            throw new IllegalStateException(property + " cannot be set once the pool has started");
        }
    }

    final @Nullable String text(Setting<String> setting) {
        return getSettings().find(setting).orElse(null);
    }

    static @Nullable String trimmed(@Nullable String text) {
        return text == null || text.isBlank() ? null : text.strip();
    }

    static <T> Settings with(Settings from, Setting<T> setting, @Nullable T value) {
        return value != null
                ? from.with(setting, value)
                : from.only(ALL.stream().filter(other -> !other.equals(setting)).toList());
    }
}
