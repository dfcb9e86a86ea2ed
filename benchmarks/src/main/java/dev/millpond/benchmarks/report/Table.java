package dev.millpond.benchmarks.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** Gathers the figures of each turn, and writes their medians and spreads. Rows and columns keep the order they came in. */
public final class Table {
    private final List<String> labelTitles;
    private final Set<String> figureTitles = new LinkedHashSet<>();
    private final Map<List<String>, Map<String, Series>> rows = new LinkedHashMap<>();

    /** Takes the titles of the first columns, whose cells name a row. */
    public Table(String... labelTitles) {
        this.labelTitles = List.of(labelTitles);
    }

    /** Adds a turn to a row, and prints it. Rounds count from 0. */
    public void add(int round, List<String> labels, Figures figures) {
        StringJoiner line =
                new StringJoiner("; ", "Round " + (round + 1) + ", " + String.join(", ", labels) + ". ", "");
        figures.byTitle().forEach((title, figure) -> {
            figureTitles.add(title);
            if (!figure.isNaN()) {
                series(labels, title).add(figure);
                line.add(title + ": " + Series.write(figure));
            }
        });
        System.out.println(line);
    }

    public Series series(List<String> labels, String title) {
        return rows.computeIfAbsent(labels, row -> new LinkedHashMap<>())
                .computeIfAbsent(title, column -> new Series());
    }

    /** Writes the table in Markdown. */
    @Override
    public String toString() {
        List<String> titles = new ArrayList<>(labelTitles);
        titles.addAll(figureTitles);
        StringBuilder text = new StringBuilder(line(titles));
        text.append("|" + "---|".repeat(labelTitles.size()) + "--:|".repeat(figureTitles.size()) + "\n");
        for (List<String> labels : rows.keySet()) {
            List<String> cells = new ArrayList<>(labels);
            for (String title : figureTitles) {
                Series series = series(labels, title);
                cells.add(series.isEmpty() ? "" : series.withSpread());
            }
            text.append(line(cells));
        }
        return text.toString();
    }

    /** Writes one line of a Markdown table. */
    public static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}
