package dev.millpond.cli.demo;

import dev.millpond.cli.report.Table;
import dev.millpond.cli.shell.Figures;
import dev.millpond.jdbc.ServerStats;
import dev.millpond.monitor.PoolStats;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** Records the run: several samples a second for the chart, and one a second for the table, which it prints live. */
final class Timeline {
    private static final List<String> HEADINGS =
            List.of("second", "phase", "load/s", "threads", "in use", "idle", "waiters", "p99 ms", "errors");
    private static final List<String> CLUSTER_HEADINGS = List.of(
            "second", "phase", "load/s", "p99 ms", "errors", "A: reads/writes", "B: reads/writes", "C: reads/writes");
    private static final double SAMPLES_A_SECOND = 4;

    private final Pools pools;
    private final Traffic traffic;
    private final QueryService service;
    private final PrintWriter out;
    private final boolean showsServers;
    private final Interval sinceSample;
    private final Interval sinceRow;
    private final List<Sample> samples = new ArrayList<>();
    private final List<List<String>> rows = new ArrayList<>();
    private double nextSample = 1 / SAMPLES_A_SECOND;
    private int lastRow;

    Timeline(Pools pools, Traffic traffic, QueryService service, PrintWriter out) {
        this.pools = pools;
        this.traffic = traffic;
        this.service = service;
        this.out = out;
        List<ServerStats> servers = pools.servers();
        showsServers = !servers.isEmpty();
        sinceSample = new Interval(servers);
        sinceRow = new Interval(servers);
    }

    void printHeadings() {
        out.println(Table.line(headings(), headings()) + (showsServers ? "" : "  connections"));
    }

    private List<String> headings() {
        return showsServers ? CLUSTER_HEADINGS : HEADINGS;
    }

    /** Takes a sample, and prints a row, if they are due. */
    void advance(double second, String phase) {
        if (second < nextSample) {
            return;
        }
        // After a pause of the process, skip what was missed, and never sample a sliver of an interval.
        nextSample = (Math.floor(second * SAMPLES_A_SECOND + 0.5) + 1) / SAMPLES_A_SECOND;
        nextSample = Math.min(nextSample, Math.floor(second) + 1);
        Histogram responses = traffic.responses().take();
        Histogram waits = service.waits().take();
        sinceSample.add(responses, waits);
        sinceRow.add(responses, waits);
        Traffic.Totals totals = traffic.totals();
        int threads = pools.threadCount();
        PoolStats connections = pools.connectionStats();
        List<ServerStats> servers = pools.servers();
        samples.add(sinceSample.end(second, totals, threads, connections, servers));
        if ((int) second > lastRow) {
            lastRow = (int) second;
            printRow(phase, sinceRow.end(second, totals, threads, connections, servers));
        }
    }

    private void printRow(String phase, Sample sample) {
        Double p99 = sample.p99Millis();
        List<String> row =
                new ArrayList<>(List.of(String.valueOf(lastRow), phase, Figures.count(Math.round(sample.load()))));
        if (!showsServers) {
            IntStream.of(sample.threads(), sample.inUse(), sample.idle(), sample.waiters())
                    .forEach(count -> row.add(Figures.count(count)));
        }
        row.add(p99 == null ? "-" : Figures.count(Math.round(p99)));
        row.add(Figures.count(sample.errors()));
        sample.servers().forEach(server -> row.add(server.cell()));
        rows.add(row);
        String bar = showsServers ? "" : "#".repeat(sample.inUse()) + ".".repeat(sample.idle());
        out.println((Table.line(headings(), row) + "  " + bar).stripTrailing());
    }

    List<Sample> samples() {
        return samples;
    }

    Table table() {
        return new Table(headings(), rows);
    }
}
