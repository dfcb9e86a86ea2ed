package dev.millpond.benchmarks.speed;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.util.ListStatistics;

/** The runs so far, one for each round, and the tables that they make. */
final class Results {
    private final Map<Cell, List<RunResult>> runs = new HashMap<>();
    private final Build current;

    Results(Build current) {
        this.current = current;
    }

    void add(Cell cell, RunResult run) {
        runs.computeIfAbsent(cell, first -> new ArrayList<>()).add(run);
    }

    /** Compares each row's subject with the best of the others that ran. */
    String peerTable(List<Comparison> rows) {
        StringBuilder table =
                new StringBuilder("| Workload | Millpond | Against | Ratio (spread) |\n|---|--:|---|--:|\n");
        for (Comparison row : rows) {
            Metric metric = row.metric();
            double[] own = figures(row, row.subject(), current);
            List<String> others = row.others().stream()
                    .filter(other -> figures(row, other, current).length > 0)
                    .sorted(Comparator.comparingDouble(
                            other -> metric.advantage(median(own), median(figures(row, other, current)))))
                    .toList();
            String against = others.stream()
                    .map(other -> other + ": " + round(median(figures(row, other, current))))
                    .collect(Collectors.joining(", "));
            String ratio = others.isEmpty() ? "" : ratio(metric, own, figures(row, others.get(0), current));
            table.append(line(row.title(), figure(metric, own), against, ratio));
        }
        return table.toString();
    }

    /** Compares each of Millpond's figures with the baseline's. A scale row has one for each size. */
    String baselineTable(List<Comparison> rows, Build baseline) {
        StringBuilder table =
                new StringBuilder(line("Workload", "Now", "Millpond at " + baseline.name(), "Ratio (spread)"));
        table.append("|---|--:|--:|--:|\n");
        for (Comparison row : rows) {
            Metric metric = row.metric();
            for (String subject : row.millpondSubjects()) {
                double[] now = figures(row, subject, current);
                double[] before = figures(row, subject, baseline);
                String title = subject.equals(row.subject()) ? row.title() : row.title() + ", at " + subject;
                table.append(line(title, figure(metric, now), figure(metric, before), ratio(metric, now, before)));
            }
        }
        return table.toString();
    }

    private double[] figures(Comparison row, String subject, Build build) {
        return runs.getOrDefault(new Cell(row.workload(), subject, build), List.of()).stream()
                .mapToDouble(row.metric()::read)
                .toArray();
    }

    private static String line(String... cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }

    private static String figure(Metric metric, double[] figures) {
        return round(median(figures)) + " " + metric.unit;
    }

    /** Writes the ratio of the medians, then the lowest and highest ratio in any round. */
    private static String ratio(Metric metric, double[] own, double[] other) {
        DoubleSummaryStatistics spread = IntStream.range(0, own.length)
                .mapToDouble(round -> metric.advantage(own[round], other[round]))
                .summaryStatistics();
        double ratio = metric.advantage(median(own), median(other));
        return round(ratio) + "× (" + round(spread.getMin()) + "–" + round(spread.getMax()) + ")";
    }

    private static double median(double[] figures) {
        return new ListStatistics(figures).getPercentile(50);
    }

    private static String round(double figure) {
        if (Double.isInfinite(figure)) {
            return "∞"; // The ratio to a cost of zero.
        }
        return BigDecimal.valueOf(figure)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }
}
