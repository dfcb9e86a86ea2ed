package dev.millpond.benchmarks.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One figure from each round, in the order of the rounds. Figures are written with three significant digits. */
public final class Series {
    private final List<Double> values = new ArrayList<>();

    public void add(double value) {
        values.add(value);
    }

    public boolean isEmpty() {
        return values.isEmpty();
    }

    public double median() {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** Writes the median, then the lowest and highest figure. */
    public String withSpread() {
        double lowest = Collections.min(values);
        String to = lowest < 0 ? " to " : "–"; // A dash would be lost among minus signs.
        return write(median()) + " (" + write(lowest) + to + write(Collections.max(values)) + ")";
    }

    /** Returns by how much this exceeds the other in each round. */
    public Series minus(Series other) {
        Series differences = new Series();
        IntStream.range(0, values.size())
                .forEach(round -> differences.add(values.get(round) - other.values.get(round)));
        return differences;
    }

    /** Writes this median over the other's, then the lowest and highest ratio in any round. */
    public String ratioTo(Series other) {
        return ratioTo(other, (own, theirs) -> own / theirs);
    }

    /** Writes the given ratio of the medians, then its lowest and highest value in any round. */
    public String ratioTo(Series other, DoubleBinaryOperator ratio) {
        DoubleSummaryStatistics spread = IntStream.range(0, values.size())
                .mapToDouble(round -> ratio.applyAsDouble(values.get(round), other.values.get(round)))
                .summaryStatistics();
        return write(ratio.applyAsDouble(median(), other.median())) + "× (" + write(spread.getMin()) + "–"
                + write(spread.getMax()) + ")";
    }

    /** Writes the median, then every round. */
    @Override
    public String toString() {
        return values.stream().map(Series::write).collect(Collectors.joining(", ", write(median()) + " (", ")"));
    }

    public static String write(double figure) {
        if (Double.isInfinite(figure)) {
            return "∞"; // The ratio to a cost of zero.
        }
        return BigDecimal.valueOf(figure)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }
}
