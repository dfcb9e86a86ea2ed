package dev.millpond.config;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Spells values as a configuration file would, with the secrets inside them masked. */
final class Display {
    private record Unit(String symbol, long millis) {}

    private static final List<Unit> UNITS =
            List.of(new Unit("d", 86_400_000), new Unit("h", 3_600_000), new Unit("min", 60_000), new Unit("s", 1_000));

    private Display() {}

    static String of(Object value) {
        if (value instanceof Duration time) {
            return time(time);
        }
        if (value instanceof Enum<?> constant) {
            return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Display::of).collect(Collectors.joining(", ", "[", "]"));
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream().map(Display::entry).collect(Collectors.joining(", ", "{", "}"));
        }
        return Secrets.mask(value.toString());
    }

    private static String entry(Map.Entry<?, ?> entry) {
        String key = String.valueOf(entry.getKey());
        return key + ": " + (Secrets.isSecretName(key) ? Secrets.MASK : of(String.valueOf(entry.getValue())));
    }

    private static String time(Duration time) {
        if (time.isZero()) {
            return "0";
        }
        if (time.toNanosPart() % 1_000_000 != 0 || Math.abs(time.toDays()) > Integer.MAX_VALUE) {
            return time.toString();
        }
        long millis = time.toMillis();
        for (Unit unit : UNITS) {
            if (millis % unit.millis == 0) {
                return millis / unit.millis + unit.symbol;
            }
        }
        return millis + "ms";
    }
}
