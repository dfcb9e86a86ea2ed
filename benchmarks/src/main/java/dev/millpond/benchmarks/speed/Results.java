package dev.millpond.benchmarks.speed;

import dev.millpond.benchmarks.report.Series;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.openjdk.jmh.results.RunResult;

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
            Series own = figures(row, row.subject(), current);
            List<String> others = row.others().stream()
                    .filter(other -> !figures(row, other, current).isEmpty())
                    .sorted(Comparator.comparingDouble(other -> metric.advantage(
                            own.median(), figures(row, other, current).median())))
                    .toList();
            String against = others.stream()
                    .map(other -> other + ": "
                            + Series.write(figures(row, other, current).median()))
                    .collect(Collectors.joining(", "));
            String ratio = others.isEmpty() ? "" : own.ratioTo(figures(row, others.get(0), current), metric::advantage);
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
            for (String subject : row.baselineSubjects()) {
                Series now = figures(row, subject, current);
                Series before = figures(row, subject, baseline);
                String title = subject.equals(row.subject()) ? row.title() : row.title() + ", at " + subject;
                table.append(line(
                        title, figure(metric, now), figure(metric, before), now.ratioTo(before, metric::advantage)));
            }
        }
        return table.toString();
    }

    private Series figures(Comparison row, String subject, Build build) {
        Series figures = new Series();
        runs.getOrDefault(new Cell(row.workload(), subject, build), List.of())
                .forEach(run -> figures.add(row.metric().read(run)));
        return figures;
    }

    private static String line(String... cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }

    private static String figure(Metric metric, Series figures) {
        return Series.write(figures.median()) + " " + metric.unit;
    }
}
