package dev.millpond.config;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Values for some settings; the rest have their defaults. Immutable. */
public final class Settings {
    private static final Settings DEFAULTS = new Settings(Map.of());

    private final Map<Setting<?>, Object> values;

    private Settings(Map<Setting<?>, Object> values) {
        this.values = values;
    }

    /** Returns the settings in which nothing is set. */
    public static Settings defaults() {
        return DEFAULTS;
    }

    /**
     * Returns a copy with one more value.
     *
     * @throws IllegalArgumentException if the value is out of the setting's range
     */
    public <T> Settings with(Setting<T> setting, T value) {
        Map<Setting<?>, Object> copy = new HashMap<>(values);
        copy.put(setting, setting.check(value));
        return new Settings(copy);
    }

    /** Returns a copy in which everything that is set in {@code overrides} has that value. */
    public Settings with(Settings overrides) {
        Map<Setting<?>, Object> copy = new HashMap<>(values);
        copy.putAll(overrides.values);
        return new Settings(copy);
    }

    /** Tells whether the setting was given a value. */
    public boolean isSet(Setting<?> setting) {
        return values.containsKey(setting);
    }

    /**
     * Returns the setting's value, or else its default.
     *
     * @throws IllegalArgumentException if it has neither
     */
    public <T> T get(Setting<T> setting) {
        Object value = values.get(setting);
        return value != null
                ? setting.type().cast(value)
                : setting.defaultValue().orElseThrow(() -> new IllegalArgumentException(setting + " is required"));
    }

    /** Returns a time setting in nanoseconds; see {@link Setting#nanos}. */
    public long nanos(Setting<Duration> setting) {
        return Setting.nanos(get(setting));
    }
}
