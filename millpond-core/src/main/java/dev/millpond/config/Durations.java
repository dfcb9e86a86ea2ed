package dev.millpond.config;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes times as people do: {@code 500ms}, {@code 30 s}, {@code 2min}, {@code 1h30m}, {@code PT30S}. */
public final class Durations {
    /** A unit, whose first name is the one written. */
    private record Unit(Duration length, List<String> names) {
        Unit(Duration length, String... names) {
            this(length, List.of(names));
        }
    }

    private static final List<Unit> UNITS = List.of(
            new Unit(Duration.ofDays(1), "d", "day", "days"),
            new Unit(Duration.ofHours(1), "h", "hr", "hrs", "hour", "hours"),
            new Unit(Duration.ofMinutes(1), "min", "m", "mins", "minute", "minutes"),
            new Unit(Duration.ofSeconds(1), "s", "sec", "secs", "second", "seconds"),
            new Unit(Duration.ofMillis(1), "ms", "msec", "milli", "millis", "millisecond", "milliseconds"));

    private static final Pattern PART =
            Pattern.compile("\\h*+(\\d{1,18}+(?:\\.\\d{1,9}+)?|\\.\\d{1,9}+)\\h*+([a-z]++)");
    private static final Pattern BARE = Pattern.compile("[\\d._]++");
    private static final BigInteger NANOS_IN_A_SECOND = BigInteger.valueOf(1_000_000_000);

    private Durations() {}

    /**
     * Reads a time. A number with no unit is refused as ambiguous, unless it is 0.
     *
     * @throws IllegalArgumentException saying what is wrong, without repeating the text
     */
    public static Duration parse(String text) {
        String time = text.strip().toLowerCase(Locale.ROOT);
        if (time.equals("0")) {
            return Duration.ZERO;
        }
        if (BARE.matcher(time).matches()) {
            throw new IllegalArgumentException("a number with no unit is ambiguous; add ms, s, min, h or d");
        }
        try {
            return time.startsWith("p") ? Duration.parse(time) : sumOfParts(time);
        } catch (DateTimeParseException | ArithmeticException unreadable) {
            throw notATime();
        }
    }

    private static Duration sumOfParts(String time) {
        Matcher part = PART.matcher(time);
        BigDecimal nanos = BigDecimal.ZERO;
        int end = 0;
        do {
            if (!part.region(end, time.length()).lookingAt()) {
                throw notATime();
            }
            Unit unit = UNITS.stream()
                    .filter(each -> each.names.contains(part.group(2)))
                    .findFirst()
                    .orElseThrow(Durations::notATime);
            nanos = nanos.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit.length.toNanos())));
            end = part.end();
        } while (end < time.length());
        BigInteger[] split = nanos.toBigInteger().divideAndRemainder(NANOS_IN_A_SECOND);
        return Duration.ofSeconds(split[0].longValueExact(), split[1].longValue());
    }

    private static IllegalArgumentException notATime() {
        return new IllegalArgumentException("expected a time such as 500ms, 30 s, 2min, 1h or PT30S");
    }

    /** Writes a time in the largest unit that holds it exactly. */
    public static String format(Duration time) {
        if (time.isZero()) {
            return "0";
        }
        if (time.toNanosPart() % 1_000_000 == 0 && Math.abs(time.toDays()) < Integer.MAX_VALUE) {
            for (Unit unit : UNITS) {
                if (time.toMillis() % unit.length.toMillis() == 0) {
                    return time.toMillis() / unit.length.toMillis() + unit.names.get(0);
                }
            }
        }
        return time.toString();
    }
}
