package dev.millpond.config;

import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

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
        copy.put(setting, frozen(setting.check(value)));
        return new Settings(copy);
    }

    private static Object frozen(Object value) {
        if (value instanceof Map<?, ?> map) {
            return Collections.unmodifiableMap(new LinkedHashMap<>(map));
        }
        return value instanceof List<?> list ? List.copyOf(list) : value;
    }

    /** Returns a copy in which everything that is set in {@code overrides} has that value. */
    public Settings with(Settings overrides) {
        Map<Setting<?>, Object> copy = new HashMap<>(values);
        copy.putAll(overrides.values);
        return new Settings(copy);
    }

    /** Returns a copy with only the values of these settings. */
    public Settings only(Collection<? extends Setting<?>> kept) {
        Map<Setting<?>, Object> copy = new HashMap<>(values);
        copy.keySet().retainAll(kept);
        return new Settings(copy);
    }

    /**
     * Returns these settings if nothing but the declared ones is set.
     *
     * @param taker what takes them, such as "a thread pool"
     * @throws IllegalArgumentException naming those that belong to another type of pool
     */
    public Settings requireOnly(Collection<? extends Setting<?>> declared, String taker) {
        List<String> foreign = values.keySet().stream()
                .filter(setting -> !declared.contains(setting))
                .map(Setting::name)
                .sorted()
                .toList();
        if (!foreign.isEmpty()) {
            throw new IllegalArgumentException(
                    "Settings of another type of pool were given to " + taker + ": " + String.join(", ", foreign));
        }
        return this;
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

    /** Returns the setting's value, or else its default, if it has either. */
    public <T> Optional<T> find(Setting<T> setting) {
        return isSet(setting) ? Optional.of(get(setting)) : setting.defaultValue();
    }

    /** Tells whether any of these settings has another value in {@code other}, defaults included. */
    public boolean differs(Settings other, Collection<? extends Setting<?>> among) {
        return among.stream().anyMatch(setting -> !find(setting).equals(other.find(setting)));
    }

    /** Returns the setting's value or default as {@link Setting#show} spells it, if it has either. */
    public <T> Optional<String> show(Setting<T> setting) {
        return find(setting).map(setting::show);
    }

    /** Returns a time setting in nanoseconds; see {@link Setting#nanos}. */
    public long nanos(Setting<Duration> setting) {
        return Setting.nanos(get(setting));
    }

    /** Settings are equal if the same ones have been given the same values. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Settings that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    /** Returns the values that were given as a file would spell them. */
    String spell() {
        return values.keySet().stream()
                .map(setting -> setting.key() + ": " + show(setting).orElseThrow())
                .sorted()
                .collect(Collectors.joining(", ", "{", "}"));
    }

    /** Lists the values that were given, with secrets masked. */
    @Override
    public String toString() {
        return values.keySet().stream()
                .map(setting -> setting + "=" + show(setting).orElseThrow())
                .sorted()
                .collect(Collectors.joining(", ", "{", "}"));
    }
}
