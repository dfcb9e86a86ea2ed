package dev.millpond.cli.demo;

import dev.millpond.cli.report.Fact;
import dev.millpond.cli.shell.Figures;
import dev.millpond.monitor.PoolStats;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** What a run came to, in words and as the chart's data. */
record Summary(
        Run.Ending ending,
        List<Sample> samples,
        Traffic.Totals requests,
        PoolStats pool,
        @Nullable Incident incident) {
    String verdict() {
        return switch (ending) {
            case INTERRUPTED -> "Interrupted before the wave's end.";
            case NOT_SERVING -> "Service did not resume: requests were still failing at the end.";
            case SERVING -> incident == null ? "The service came through the wave." : incident.verdict();
        };
    }

    List<Fact> facts() {
        List<Fact> facts = new ArrayList<>();
        String unanswered =
                requests.outstanding() == 0 ? "" : ", " + Figures.count(requests.outstanding()) + " unanswered";
        facts.add(new Fact(
                "Requests",
                Figures.count(requests.sent()) + " sent: " + Figures.count(requests.served()) + " served, "
                        + Figures.count(requests.failed()) + " failed" + unanswered));
        facts.add(new Fact("Threads", course(Sample::threads)));
        facts.add(new Fact(
                "Connections",
                course(Sample::connections) + "; " + pool.created() + " opened, " + pool.broken() + " found broken"));
        if (incident != null) {
            facts.addAll(incident.facts());
        }
        return facts;
    }

    Map<String, Object> chart() {
        List<Incident.Span> spans = incident == null ? List.of() : incident.spans();
        return Map.of(
                "samples",
                samples,
                "spans",
                spans.stream().map(span -> span.endedBy(last().second())).toList());
    }

    private String course(ToIntFunction<Sample> size) {
        return size.applyAsInt(samples.get(0)) + " at the start, "
                + samples.stream().mapToInt(size).max().orElseThrow() + " at most, "
                + size.applyAsInt(last()) + " at the end";
    }

    private Sample last() {
        return samples.get(samples.size() - 1);
    }
}
