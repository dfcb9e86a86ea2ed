package dev.millpond.config;

import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The declaration of one setting: its name, type, default, range and meaning. Immutable.
 *
 * @param <T> the type of its values
 */
public final class Setting<T> {
    /** The longest time that a pool waits or remembers; sums of such times still fit a {@code long} of nanoseconds. */
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private final String name;
    private final Class<T> type;
    private final @Nullable T defaultValue;
    private final String range;
    private final Predicate<T> inRange;
    private final String meaning;

    private Setting(
            String name, Class<T> type, @Nullable T defaultValue, String range, Predicate<T> inRange, String meaning) {
        this.name = name;
        this.type = type;
        this.defaultValue = defaultValue;
        this.range = range;
        this.inRange = inRange;
        this.meaning = meaning;
    }

    /** Declares a whole number from {@code min} to {@code max}. */
    public static Setting<Integer> integer(String name, int defaultValue, int min, int max, String meaning) {
        String range = max == Integer.MAX_VALUE ? min + " or more" : min + " to " + max;
        return new Setting<>(name, Integer.class, defaultValue, range, n -> n >= min && n <= max, meaning);
    }

    /** Declares a time of 1 ms or more. */
    public static Setting<Duration> duration(String name, Duration defaultValue, String meaning) {
        return new Setting<>(name, Duration.class, defaultValue, "1 ms or more", Setting::isMillisOrMore, meaning);
    }

    /** Declares a time of 1 ms or more, for which zero is allowed too. */
    public static Setting<Duration> durationOrZero(String name, Duration defaultValue, String meaning) {
        return new Setting<>(
                name,
                Duration.class,
                defaultValue,
                "0, or 1 ms or more",
                d -> d.isZero() || isMillisOrMore(d),
                meaning);
    }

    /** Declares a switch. */
    public static Setting<Boolean> flag(String name, boolean defaultValue, String meaning) {
        return new Setting<>(name, Boolean.class, defaultValue, "true or false", value -> true, meaning);
    }

    /** Declares a choice among the constants of an enum. */
    public static <E extends Enum<E>> Setting<E> choice(String name, E defaultValue, String meaning) {
        Class<E> type = defaultValue.getDeclaringClass();
        String range = Arrays.stream(type.getEnumConstants())
                .map(constant -> constant.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .collect(Collectors.joining(", "));
        return new Setting<>(name, type, defaultValue, range, value -> true, meaning);
    }

    /** Converts a time to nanoseconds, treating anything past a century as a century so that it cannot overflow. */
    public static long nanos(Duration time) {
        return time.isNegative() ? 0 : (time.compareTo(LONGEST) > 0 ? LONGEST : time).toNanos();
    }

    private static boolean isMillisOrMore(Duration time) {
        return time.compareTo(Duration.ofMillis(1)) >= 0;
    }

    /** Returns the name, in camel case. */
    public String name() {
        return name;
    }

    /** Returns the type of its values. */
    public Class<T> type() {
        return type;
    }

    /** Returns the value that applies when none is given. */
    public Optional<T> defaultValue() {
        return Optional.ofNullable(defaultValue);
    }

    /** Returns the allowed values, in words. */
    public String range() {
        return range;
    }

    /** Returns what the setting does, in a sentence. */
    public String meaning() {
        return meaning;
    }

    /**
     * Returns the value if it is allowed.
     *
     * @throws IllegalArgumentException naming the setting and its range, if it is not
     */
    public T check(T value) {
        Objects.requireNonNull(value, name);
        if (!inRange.test(value)) {
            throw new IllegalArgumentException(name + " must be " + range + ", but is " + value);
        }
        return value;
    }

    @Override
    public String toString() {
        return name;
    }
}
