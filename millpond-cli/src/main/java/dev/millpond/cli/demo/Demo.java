package dev.millpond.cli.demo;

import dev.millpond.cli.report.Fact;
import dev.millpond.cli.report.Page;
import dev.millpond.cli.shell.CommandFailure;
import dev.millpond.cli.shell.Interruption;
import dev.millpond.cli.shell.Redactor;
import dev.millpond.cli.sql.Access;
import dev.millpond.cli.sql.Database;
import dev.millpond.cli.sql.Query;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Puts the pools, the service and its traffic together, runs them, and prints what happens.
 *
 * @param database what the service queries
 * @param embedded the same database, if it is the demo's own and so may be stopped
 * @param cluster its servers, if it is the demo's own cluster
 * @param query what each request runs
 * @param seconds the length of the wave
 */
record Demo(
        Database database,
        @Nullable EmbeddedDatabase embedded,
        @Nullable Cluster cluster,
        Query query,
        int seconds) {
    /** How the run ended, and its report. */
    record Result(Run.Ending ending, Page page) {}

    /** Short, so that an outage shows as errors. A user's database may be far away, and a cluster's writes wait out a promotion, so they get longer. */
    private static final Duration EMBEDDED_TIMEOUT = Duration.ofMillis(500);

    private static final Duration REMOTE_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration PATIENCE = Duration.ofSeconds(6);

    /** A failover takes seconds, however short the wave is. */
    private static final Duration CLUSTER_PATIENCE = Duration.ofSeconds(20);

    Result run(Interruption interruption, PrintWriter out) throws IOException, InterruptedException {
        Redactor redactor = new Redactor(database.url());
        Duration timeout = embedded == null ? REMOTE_TIMEOUT : EMBEDDED_TIMEOUT;
        List<String> replicas = cluster == null ? List.of() : cluster.replicaUrls();
        Query write = cluster == null ? null : new Query(Cluster.WRITE, Access.COMMIT);
        try (Pools pools = new Pools(database, replicas, Wave.idleTime(seconds), timeout)) {
            pools.awaitFirstAttempt(PATIENCE, interruption);
            // Twice, because the first run's time is mostly the driver's classes being loaded.
            query.rehearse(database, pools.connections());
            Duration requestTime = query.rehearse(database, pools.connections()).plus(QueryService.WORK);
            Wave wave = new Wave(seconds, requestTime);
            Duration patience = PATIENCE.plus(requestTime.multipliedBy(Wave.PEAK_CONNECTIONS));
            try (QueryService service = new QueryService(pools.threads(), pools.connections(), query, write);
                    Traffic traffic = new Traffic(service.address(), patience)) {
                List<Fact> setUp = describe(service, redactor);
                setUp.forEach(out::println);
                out.println();
                // Loads the classes, so that the first second does not show the JVM's start.
                traffic.request();
                service.waits().take();

                Timeline timeline = new Timeline(pools, traffic, service, out);
                Incident incident = incident(pools, wave, event -> out.println("  -- " + event));
                Run.Ending ending = new Run(wave, traffic, timeline, incident, interruption)
                        .play(cluster == null ? patience : patience.plus(CLUSTER_PATIENCE));
                if (timeline.samples().isEmpty()) {
                    throw new CommandFailure("interrupted before the wave began");
                }

                Summary summary =
                        new Summary(ending, timeline.samples(), traffic.totals(), pools.connectionStats(), incident);
                List<Fact> facts = new ArrayList<>(summary.facts());
                if (embedded == null || ending == Run.Ending.NOT_SERVING) {
                    service.lastError().ifPresent(error -> facts.add(new Fact("Last error", redactor.explain(error))));
                }
                out.println();
                facts.forEach(out::println);
                out.println(summary.verdict());
                facts.addAll(setUp);
                return new Result(
                        ending, new Page("demo", summary.verdict(), facts, summary.chart(), timeline.table()));
            }
        }
    }

    private @Nullable Incident incident(Pools pools, Wave wave, Consumer<String> announce) {
        if (cluster != null) {
            return new Failover(cluster, pools, wave, announce);
        }
        return embedded == null ? null : new Outage(embedded, wave, announce);
    }

    private String describeDatabase() {
        if (cluster != null) {
            return "a throwaway PostgreSQL primary, A, with the standbys B and C; one request in "
                    + QueryService.WRITE_EVERY + " writes";
        }
        return database + (embedded == null ? ", read-only" : ", embedded");
    }

    private List<Fact> describe(QueryService service, Redactor redactor) {
        return List.of(
                new Fact("Service", service.address() + ", on a ThreadPool and a MillpondDataSource"),
                new Fact("Database", describeDatabase()),
                new Fact("Query", redactor.scrub(query.sql().strip())),
                new Fact(
                        "Each request",
                        "keeps its connection " + QueryService.WORK.toMillis() + " ms more, in place of real work"));
    }
}
