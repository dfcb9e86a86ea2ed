package dev.millpond.cli.shell;

import java.util.Locale;

/** Spells measurements the same way in every table, page and locale. */
public final class Figures {
    private Figures() {}

    /** Spells a count, with separators. */
    public static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    /** Spells a measurement, with decimals only where they matter. */
    public static String number(double value) {
        return String.format(Locale.ROOT, value < 1 ? "%.2f" : value < 100 ? "%.1f" : "%,.0f", value);
    }

    /** Spells a time in milliseconds. */
    public static String millis(double millis) {
        return number(millis) + " ms";
    }
}
