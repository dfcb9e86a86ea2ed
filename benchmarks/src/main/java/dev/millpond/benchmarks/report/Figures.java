package dev.millpond.benchmarks.report;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.LongStream;

/** What one turn measured, by the titles of the columns. NaN stands for a figure that it did not have. */
public final class Figures {
    private final Map<String, Double> byTitle = new LinkedHashMap<>();

    public Figures put(String title, double figure) {
        byTitle.put(title, figure);
        return this;
    }

    /** Puts a percentile of some times, by nearest rank and in milliseconds. */
    public Figures putMillis(String title, int percentile, LongStream nanos) {
        long[] sorted = nanos.sorted().toArray();
        int rank = (int) Math.max(1, ((long) sorted.length * percentile + 99) / 100);
        return put(title, sorted.length == 0 ? Double.NaN : sorted[rank - 1] / 1e6);
    }

    public Map<String, Double> byTitle() {
        return Collections.unmodifiableMap(byTitle);
    }
}
