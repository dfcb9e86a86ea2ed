package dev.millpond.benchmarks.workloads;

import dev.millpond.benchmarks.drill.Traffic.Request;
import dev.millpond.benchmarks.load.Arrivals;
import dev.millpond.benchmarks.load.Arrivals.Arrival;
import dev.millpond.benchmarks.load.Clients;
import dev.millpond.benchmarks.report.Figures;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import javax.sql.DataSource;

/** One workload arrives at a steady rate, while threads of the other borrow again as soon as they have returned. */
enum Scenario {
    WEB_ALONE("Web alone", 200, 0.005, 0, 0),
    BATCH_FLOOD("Web, in a batch flood", 200, 0.005, 20, 2),
    WEB_FLOOD("Batch, in a web flood", 40, 0.05, 64, 0.005);

    static final String P99 = "p99 wait, ms";

    /** The flood's head start, in which it takes what it can. */
    private static final long LEAD_NANOS = 100_000_000;

    final String title;
    private final int perSecond;
    private final double holdSeconds;
    private final int floodThreads;
    private final double floodHoldSeconds;

    Scenario(String title, int perSecond, double holdSeconds, int floodThreads, double floodHoldSeconds) {
        this.title = title;
        this.perSecond = perSecond;
        this.holdSeconds = holdSeconds;
        this.floodThreads = floodThreads;
        this.floodHoldSeconds = floodHoldSeconds;
    }

    String describe() {
        String steady = "%s: %d a second that hold for %.0f ms".formatted(title, perSecond, holdSeconds * 1000);
        return floodThreads == 0
                ? steady + "."
                : steady
                        + ", beside %d threads that hold for %.0f ms.".formatted(floodThreads, floodHoldSeconds * 1000);
    }

    Figures takeTurn(Layout layout, Arrivals arrivals, long turnNanos) throws InterruptedException, ExecutionException {
        DataSource steadyPool = this == WEB_FLOOD ? layout.batch() : layout.web();
        DataSource floodPool = this == WEB_FLOOD ? layout.web() : layout.batch();
        long start = System.nanoTime() + LEAD_NANOS;
        long end = start + turnNanos;
        Queue<Request> flood = new ConcurrentLinkedQueue<>();
        String hold = holdUntil(end);
        try (Clients clients = new Clients(
                floodThreads, () -> flood.add(Request.make(floodPool, hold).orThrow()))) {
            arrivals.send(steadyPool, "SELECT pg_sleep(" + holdSeconds + ")", perSecond, start, due -> due - end < 0);
        }
        List<Arrival> steady = arrivals.collect();
        long served = steady.stream()
                .filter(each -> !each.refused() && each.request().borrowed() - end < 0)
                .count();
        long heldNanos = flood.stream()
                .mapToLong(each ->
                        Math.max(0, Math.min(each.ended() - start, turnNanos) - Math.max(each.borrowed() - start, 0)))
                .sum();
        return new Figures()
                .put("Served a second", served * 1e9 / turnNanos)
                .putMillis("p50 wait, ms", 50, steady.stream().mapToLong(Arrival::waitNanos))
                .putMillis(P99, 99, steady.stream().mapToLong(Arrival::waitNanos))
                .put(
                        "Connections that the flood holds",
                        floodThreads == 0 ? Double.NaN : (double) heldNanos / turnNanos);
    }

    /** Returns SQL for a hold that stops with the turn. The server works out the time left, since the borrow may wait first. */
    private String holdUntil(long end) {
        long endMillis = System.currentTimeMillis() + (end - System.nanoTime()) / 1_000_000;
        String left = endMillis + " / 1000.0 - extract(epoch FROM now())";
        return "SELECT pg_sleep(least(" + floodHoldSeconds + ", " + left + "))";
    }
}
