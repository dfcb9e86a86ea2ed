package dev.millpond.benchmarks.sizing;

import dev.millpond.benchmarks.load.Clients;
import dev.millpond.benchmarks.report.Series;
import dev.millpond.monitor.Sizing;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** A pool of one meets a crowd, and then a trickle: how long does the crowd wait, and how soon is the surplus gone? */
final class Surge {
    private static final int CLIENTS = 32;
    private static final int SMALL = 4;
    private static final Duration HANDSHAKE = Duration.ofMillis(100);
    private static final Duration GRACE = Duration.ofSeconds(10);

    /** A longer surge would hide the growth among later borrows that do not wait. */
    private static final long SURGE_MILLIS = 1000;

    private final Duration idleTimeout;
    private final Trace trace;

    Surge(Duration idleTimeout, Trace trace) {
        this.idleTimeout = idleTimeout;
        this.trace = trace;
    }

    void run(int rounds) throws Exception {
        try (PostgresServer server = PostgresServer.launch();
                FaultProxy proxy = FaultProxy.to(server.port())) {
            proxy.delayHandshakes(HANDSHAKE);
            Subject.Opener open = new Subject.Opener(server, proxy.port(), idleTimeout, trace);
            System.out.printf(
                    "%n| Surge | p99 wait, ms | Longest wait, ms | Queries | Size after | Under a trickle, once |%n");
            System.out.println("|---|--:|--:|--:|--:|---|");
            measure("Millpond, demand", () -> open.millpond(Sizing.DEMAND, CLIENTS), rounds);
            measure("HikariCP", () -> open.hikari(1, CLIENTS), rounds);
        }
    }

    private void measure(String name, Callable<Subject> opener, int rounds) throws Exception {
        try (Subject warmUp = opener.call()) {
            surge(warmUp);
        }
        Series p99 = new Series();
        Series longest = new Series();
        Series queries = new Series();
        Series size = new Series();
        String afterwards = "";
        for (int round = 1; round <= rounds; round++) {
            try (Subject subject = opener.call()) {
                Histogram waits = surge(subject);
                p99.add(waits.getValueAtPercentile(99) / 1e6);
                longest.add(waits.getMaxValue() / 1e6);
                queries.add((double) waits.getTotalCount());
                size.add(subject.size().getAsInt());
                afterwards = round == rounds ? trickle(subject) : "";
            }
        }
        System.out.printf("| %s | %s | %s | %s | %s | %s |%n", name, p99, longest, queries, size, afterwards);
    }

    private static Histogram surge(Subject subject) throws InterruptedException {
        Histogram waits = new ConcurrentHistogram(Duration.ofMinutes(1).toNanos(), 3);
        try (Clients clients = new Clients(CLIENTS, () -> waits.recordValue(query(subject)))) {
            clients.meter.perSecondOver(SURGE_MILLIS);
        }
        return waits;
    }

    /** Two clients each send about four queries a second. */
    private String trickle(Subject subject) throws InterruptedException {
        long startedAt = System.nanoTime();
        long elapsed = 0;
        Clients.Request request = () -> {
            query(subject);
            Thread.sleep(230);
        };
        try (Clients clients = new Clients(2, request)) {
            while (subject.size().getAsInt() > SMALL
                    && elapsed < idleTimeout.plus(GRACE).toNanos()) {
                clients.meter.perSecondOver(50);
                elapsed = System.nanoTime() - startedAt;
            }
            return "%d left after %.1f s".formatted(subject.size().getAsInt(), elapsed / 1e9);
        }
    }

    /** Returns how long the borrow took. */
    private static long query(Subject subject) throws SQLException {
        long askedAt = System.nanoTime();
        try (Connection connection = subject.source().getConnection()) {
            long waited = System.nanoTime() - askedAt;
            try (Statement statement = connection.createStatement()) {
                statement.execute("SELECT pg_sleep(0.02)");
            }
            return waited;
        }
    }
}
