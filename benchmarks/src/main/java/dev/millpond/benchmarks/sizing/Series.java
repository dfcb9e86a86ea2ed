package dev.millpond.benchmarks.sizing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** One figure from each round. */
final class Series {
    private final List<Double> values = new ArrayList<>();

    void add(double value) {
        values.add(value);
        Collections.sort(values);
    }

    double median() {
        return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
    }

    String shareOf(Series whole) {
        return Math.round(100 * median() / whole.median()) + "%";
    }

    /** Writes the median and the range. */
    @Override
    public String toString() {
        return String.format(
                Locale.ROOT, "%,.0f (%,.0f-%,.0f)", median(), values.get(0), values.get(values.size() - 1));
    }
}
