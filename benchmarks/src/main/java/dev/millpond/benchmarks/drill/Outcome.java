package dev.millpond.benchmarks.drill;

import java.util.Comparator;

/**
 * What one drill showed.
 *
 * @param cost the drill's main figure, by which the worst of several runs is chosen
 */
record Outcome(boolean passed, double cost, String text) {
    static final Comparator<Outcome> BEST_FIRST =
            Comparator.comparing((Outcome outcome) -> !outcome.passed).thenComparingDouble(Outcome::cost);

    static Outcome parse(String line) {
        String[] parts = line.split("\t", 3);
        return new Outcome(Boolean.parseBoolean(parts[0]), Double.parseDouble(parts[1]), parts[2]);
    }

    String line() {
        return passed + "\t" + cost + "\t" + text;
    }

    String cell() {
        return (passed ? "pass: " : "**miss**: ") + text;
    }
}
