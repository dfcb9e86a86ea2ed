package dev.millpond.cli.report;

import java.util.List;

/** Rows of text under headings, in the terminal or on a page. */
public record Table(List<String> headings, List<List<String>> rows) {
    private static final int NARROWEST = 7;

    /** Lays out one row, or the headings, for a terminal. Widths depend on the headings alone, so rows can stream. */
    public static String line(List<String> headings, List<String> cells) {
        StringBuilder line = new StringBuilder();
        for (int column = 0; column < cells.size(); column++) {
            int width = Math.max(headings.get(column).length(), NARROWEST);
            String cell = cells.get(column);
            line.append(" ".repeat(Math.max(1, width + 1 - cell.length()))).append(cell);
        }
        return line.toString();
    }
}
