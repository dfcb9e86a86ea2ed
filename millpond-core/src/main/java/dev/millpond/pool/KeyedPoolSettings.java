package dev.millpond.pool;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import java.util.List;
import java.util.stream.Stream;

/** The settings of a keyed pool: its total, and the {@link PoolSettings}, which apply to each key. */
public final class KeyedPoolSettings {
    /** The most resources open at once for all keys. */
    public static final Setting<Integer> MAX_TOTAL =
            Setting.integer("maxTotal", 100, 1, Integer.MAX_VALUE, "The most resources open at once for all keys.");

    /** All of them. */
    public static final List<Setting<?>> ALL =
            Stream.concat(Stream.of(MAX_TOTAL), PoolSettings.ALL.stream()).toList();

    private KeyedPoolSettings() {}

    /**
     * Checks the rules between settings.
     *
     * @throws IllegalArgumentException naming the settings that contradict each other
     */
    public static void check(Settings settings) {
        int min = settings.get(PoolSettings.MIN_SIZE);
        int perKey = settings.get(PoolSettings.MAX_SIZE);
        int total = settings.get(MAX_TOTAL);
        if (min > Math.min(perKey, total)) {
            throw new IllegalArgumentException(
                    "minPerKey (" + min + ") must not exceed maxPerKey (" + perKey + ") or maxTotal (" + total + ")");
        }
        PoolSettings.check(settings);
    }
}
