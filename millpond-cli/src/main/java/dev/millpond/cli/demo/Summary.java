package dev.millpond.cli.demo;

import dev.millpond.cli.report.Fact;
import dev.millpond.cli.shell.Figures;
import dev.millpond.monitor.PoolStats;
import java.util.ArrayList;
import java.util.HashMap;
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
        @Nullable Outage outage) {
    String verdict() {
        return switch (ending) {
            case INTERRUPTED -> "Interrupted before the wave's end.";
            case NOT_SERVING -> "Service did not resume: requests were still failing at the end.";
            case SERVING ->
                outage == null
                        ? "The service came through the wave."
                        : "Service resumed " + seconds(outage.recoverySeconds()) + " after the database came back.";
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
        if (outage != null && !Double.isNaN(outage.startedAt())) {
            facts.add(new Fact(
                    "Outage", "the database was down for " + seconds(outage.startedAt() - outage.stoppedAt())));
        }
        return facts;
    }

    Map<String, Object> chart() {
        Map<String, Object> chart = new HashMap<>(Map.of("samples", samples));
        if (outage != null && outage.hasBegun()) {
            double to = Double.isNaN(outage.startedAt()) ? last().second() : outage.startedAt();
            chart.put("outage", Map.of("from", outage.stoppedAt(), "to", to));
        }
        return chart;
    }

    private String course(ToIntFunction<Sample> size) {
        return size.applyAsInt(samples.get(0)) + " at the start, "
                + samples.stream().mapToInt(size).max().orElseThrow() + " at most, "
                + size.applyAsInt(last()) + " at the end";
    }

    private Sample last() {
        return samples.get(samples.size() - 1);
    }

    private static String seconds(double seconds) {
        return Figures.number(seconds) + " s";
    }
}
