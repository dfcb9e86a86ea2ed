package dev.millpond.config;

import dev.millpond.config.internal.Conversions;
import dev.millpond.config.internal.Redaction;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Spells values as a configuration file would, with the secrets inside them masked. */
final class Display {
    private Display() {}

    static String of(Object value) {
        if (value instanceof Duration time) {
            return Durations.format(time);
        }
        if (value instanceof Enum<?> constant) {
            return Conversions.spell(constant);
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Display::of).collect(Collectors.joining(", ", "[", "]"));
        }
        if (value instanceof SettingGroups groups) {
            return groups.byName().entrySet().stream()
                    .map(group -> group.getKey() + ": " + group.getValue().spell())
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream().map(Display::entry).collect(Collectors.joining(", ", "{", "}"));
        }
        return Redaction.maskAddress(value.toString());
    }

    private static String entry(Map.Entry<?, ?> entry) {
        String key = String.valueOf(entry.getKey());
        String value = String.valueOf(entry.getValue());
        return key + ": " + (Redaction.isHarmless(key, value) ? value : Redaction.MASK);
    }
}
