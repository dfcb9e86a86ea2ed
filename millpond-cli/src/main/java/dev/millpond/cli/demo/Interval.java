package dev.millpond.cli.demo;

import dev.millpond.cli.shell.Latencies;
import dev.millpond.jdbc.ServerStats;
import dev.millpond.monitor.PoolStats;
import java.util.List;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Gathers the traffic from one sample to the next. */
final class Interval {
    private final Histogram responses = new Histogram(Latencies.DIGITS);
    private final Histogram waits = new Histogram(Latencies.DIGITS);
    private Traffic.Totals before = new Traffic.Totals(0, 0, 0);
    private List<ServerStats> serversBefore;
    private double began;

    Interval(List<ServerStats> servers) {
        serversBefore = servers;
    }

    void add(Histogram moreResponses, Histogram moreWaits) {
        responses.add(moreResponses);
        waits.add(moreWaits);
    }

    /** Ends this interval and begins the next. */
    Sample end(double second, Traffic.Totals totals, int threads, PoolStats pool, List<ServerStats> servers) {
        double length = second - began;
        long errors = totals.failed() - before.failed();
        Sample sample = new Sample(
                second,
                (totals.sent() - before.sent()) / length,
                errors,
                errors / length,
                threads,
                pool.inUse(),
                pool.idle(),
                pool.waiting(),
                p99(responses),
                p99(waits),
                IntStream.range(0, servers.size())
                        .mapToObj(i ->
                                ServerSample.between(Cluster.letter(i), serversBefore.get(i), servers.get(i), length))
                        .toList());
        began = second;
        before = totals;
        serversBefore = servers;
        responses.reset();
        waits.reset();
        return sample;
    }

    private static @Nullable Double p99(Histogram times) {
        return times.getTotalCount() == 0 ? null : Latencies.millisAt(99, times);
    }
}
