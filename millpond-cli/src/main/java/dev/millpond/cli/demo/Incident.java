package dev.millpond.cli.demo;

import dev.millpond.cli.report.Fact;
import java.util.List;

/** What the demo does to its own database during the wave. The thread that drives the traffic advances it. */
interface Incident {
    /**
     * A time of trouble.
     *
     * @param phase its word in the table
     * @param label its words in the chart
     * @param from when it began
     * @param to when it ended, or NaN
     */
    record Span(String phase, String label, double from, double to) {
        /** Tells whether it went on at any time between two moments, both past. */
        boolean overlaps(double start, double end) {
            return from < end && !(to <= start);
        }

        Span endedBy(double second) {
            return Double.isNaN(to) ? new Span(phase, label, from, second) : this;
        }
    }

    void advance(double second, Traffic traffic);

    /** Returns those that have begun. */
    List<Span> spans();

    /** Tells whether the service has come through it. */
    boolean isOver();

    /** Returns what is known so far. */
    List<Fact> facts();

    /** Says how it ended, once it is over. */
    String verdict();
}
