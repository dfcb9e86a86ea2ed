package dev.millpond.benchmarks.sizing;

import dev.millpond.benchmarks.load.Clients;
import dev.millpond.benchmarks.report.Series;
import dev.millpond.monitor.Sizing;
import dev.millpond.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Many clients update a few rows, so that past some size the server gets slower: does the policy find that size? */
final class Contention {
    private static final int CLIENTS = 200;
    private static final int MAX = 90;
    private static final int[] SWEEP = {1, 2, 3, 4, 6, 8, 16, 32, MAX};
    private static final long SETTLE_MILLIS = 300;
    private static final long SWEEP_MILLIS = 1200;
    private static final long MEASURE_MILLIS = 4000;

    private final int rows;
    private final Trace trace;

    Contention(int rows, Trace trace) {
        this.rows = rows;
        this.trace = trace;
    }

    void run(int rounds) throws SQLException, InterruptedException {
        try (PostgresServer server = PostgresServer.launch("max_connections=250")) {
            Subject.Opener open = new Subject.Opener(server, server.port(), Duration.ofSeconds(90), trace);
            rate(server, open.millpond(Sizing.FIXED, 4), MEASURE_MILLIS); // Warms the JVM up.
            int best = sweep(server, open);
            Series fixed = new Series();
            Series starting = new Series();
            Series settled = new Series();
            Series limit = new Series();
            Series hikariAtBest = new Series();
            Series hikariAtMax = new Series();
            for (int round = 0; round < rounds; round++) {
                fixed.add(rate(server, open.millpond(Sizing.FIXED, best), MEASURE_MILLIS));
                try (Subject subject = open.millpond(Sizing.THROUGHPUT, MAX);
                        Clients clients = load(server, subject)) {
                    starting.add(clients.meter.perSecondOver(MEASURE_MILLIS));
                    settled.add(clients.meter.perSecondOver(MEASURE_MILLIS));
                    limit.add(subject.limit().getAsInt());
                }
                hikariAtBest.add(rate(server, open.hikari(best, best), SWEEP_MILLIS));
                hikariAtMax.add(rate(server, open.hikari(MAX, MAX), SWEEP_MILLIS));
            }
            System.out.printf(
                    "%n| Contention | Transactions a second | Against the best fixed size |%n|---|--:|--:|%n");
            print("Millpond, fixed at " + best, fixed, fixed);
            print("Millpond, throughput, first 4 s", starting, fixed);
            print("Millpond, throughput, next 4 s; limit " + limit, settled, fixed);
            print("HikariCP, fixed at " + best, hikariAtBest, fixed);
            print("HikariCP, fixed at " + MAX, hikariAtMax, fixed);
        }
    }

    private static void print(String name, Series rate, Series best) {
        System.out.printf("| %s | %s | %s |%n", name, rate, rate.ratioTo(best));
    }

    private int sweep(PostgresServer server, Subject.Opener open) throws SQLException, InterruptedException {
        System.out.printf("%n| Fixed size | Transactions a second |%n|--:|--:|%n");
        int best = 0;
        double bestRate = -1;
        for (int size : SWEEP) {
            double rate = rate(server, open.millpond(Sizing.FIXED, size), SWEEP_MILLIS);
            System.out.printf("| %d | %,.0f |%n", size, rate);
            if (rate > bestRate) {
                best = size;
                bestRate = rate;
            }
        }
        return best;
    }

    /** Measures a pool, and closes it. */
    private double rate(PostgresServer server, Subject subject, long millis) throws SQLException, InterruptedException {
        try (subject;
                Clients clients = load(server, subject)) {
            Thread.sleep(SETTLE_MILLIS);
            return clients.meter.perSecondOver(millis);
        }
    }

    /** Starts the clients on a new table, so that no run inherits another's dead rows. */
    private Clients load(PostgresServer server, Subject subject) throws SQLException {
        server.execute(
                "DROP TABLE IF EXISTS stock",
                "CREATE TABLE stock (id int PRIMARY KEY, sold bigint NOT NULL)",
                "INSERT INTO stock SELECT id, 0 FROM generate_series(1, " + rows + ") id");
        return new Clients(CLIENTS, () -> sell(subject));
    }

    private void sell(Subject subject) throws SQLException {
        try (Connection connection = subject.source().getConnection();
                PreparedStatement update =
                        connection.prepareStatement("UPDATE stock SET sold = sold + 1 WHERE id = ?")) {
            connection.setAutoCommit(false);
            update.setInt(1, 1 + ThreadLocalRandom.current().nextInt(rows));
            update.executeUpdate();
            connection.commit();
        }
    }
}
