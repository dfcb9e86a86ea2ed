package dev.millpond.cli.report;

/** One labelled line of a summary, in the terminal or on a page. */
public record Fact(String label, String text) {
    @Override
    public String toString() {
        return String.format("%-13s%s", label, text);
    }
}
