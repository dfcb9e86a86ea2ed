package dev.millpond.jdbc;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.pool.PoolSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The store behind the properties of a {@link MillpondDataSource}. Thread-safe; its monitor guards all properties. */
public abstract sealed class SettingsBean permits ConnectionProperties {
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

    /** Sets, in one step, every one of {@link PoolSettings} and {@link JdbcSettings} that is set in {@code values}. */
    public synchronized void setSettings(Settings values) {
        replace(settings.with(values));
    }

    final synchronized void replace(Settings next) {
        Settings before = settings;
        settings = next;
        try {
            apply();
        } catch (RuntimeException refused) {
            settings = before;
            throw refused;
        }
    }

    /** Sets a setting, or unsets it if the value is null. */
    final synchronized <T> void put(Setting<T> setting, @Nullable T value) {
        replace(with(settings, setting, value));
    }

    final synchronized <T> void putSealed(Setting<T> setting, @Nullable T value) {
        checkNotSealed(setting.name());
        put(setting, value);
    }

    final void checkNotSealed(String property) {
        if (isSealed()) {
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
        if (value != null) {
            return from.with(setting, value);
        }
        Settings rest = Settings.defaults();
        for (List<Setting<?>> group : List.of(JdbcSettings.ALL, PoolSettings.ALL)) {
            for (Setting<?> other : group) {
                rest = other.equals(setting) ? rest : copy(from, other, rest);
            }
        }
        return rest;
    }

    private static <T> Settings copy(Settings from, Setting<T> setting, Settings to) {
        return from.isSet(setting) ? to.with(setting, from.get(setting)) : to;
    }
}
