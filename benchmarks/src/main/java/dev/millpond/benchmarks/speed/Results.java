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

/** The runs so far, one for each round, and the table that they make. */
final class Results {
    static final String HEADER = """
            | Workload | Millpond | Against | Ratio (spread) | Target |
            |---|--:|---|--:|---|""";

    /** What one fork runs. */
    record Cell(Workload workload, String subject) {}

    private final Map<Cell, List<RunResult>> runs = new HashMap<>();

    void add(Cell cell, RunResult run) {
        runs.computeIfAbsent(cell, first -> new ArrayList<>()).add(run);
    }

    /** Writes the row: medians, and the ratio to the best peer with its lowest and highest value in any round. */
    String line(Comparison row) {
        double[] own = figures(row, row.subject());
        String start = "| " + row.title() + " | " + round(median(own)) + " " + row.metric().unit + " | ";
        List<String> peers = row.peers().stream()
                .filter(peer -> figures(row, peer).length > 0)
                .sorted(Comparator.comparingDouble(peer -> advantage(row, own, peer)))
                .toList();
        if (peers.isEmpty()) {
            boolean limited = row.peers().isEmpty();
            return start + "| | "
                    + (limited ? verdict("at most " + round(row.target()), median(own) <= row.target()) : "") + " |";
        }
        double[] best = figures(row, peers.get(0));
        double ratio = advantage(row, own, peers.get(0));
        DoubleSummaryStatistics spread = IntStream.range(0, own.length)
                .mapToDouble(round -> row.metric().advantage(own[round], best[round]))
                .summaryStatistics();
        // A target near 1 means "no slower beyond the spread".
        boolean parity = row.target() >= 0.9 && row.target() <= 1.1;
        boolean met = ratio >= row.target() || (parity && ratio >= 0.9 && spread.getMax() >= row.target());
        return start
                + peers.stream()
                        .map(peer -> peer + ": " + round(median(figures(row, peer))))
                        .collect(Collectors.joining(", "))
                + " | " + round(ratio) + "× (" + round(spread.getMin()) + "–" + round(spread.getMax()) + ") | "
                + (row.target() == 0 ? "" : verdict(round(row.target()) + "×", met)) + " |";
    }

    private static String verdict(String target, boolean met) {
        return target + (met ? ", met" : ", **missed**");
    }

    private double advantage(Comparison row, double[] own, String peer) {
        return row.metric().advantage(median(own), median(figures(row, peer)));
    }

    private double[] figures(Comparison row, String subject) {
        return runs.getOrDefault(new Cell(row.workload(), subject), List.of()).stream()
                .mapToDouble(row.metric()::read)
                .toArray();
    }

    private static double median(double[] figures) {
        return new ListStatistics(figures).getPercentile(50);
    }

    private static String round(double figure) {
        return BigDecimal.valueOf(figure)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }
}
