package dev.millpond.cli.demo;

import dev.millpond.cli.report.Fact;
import dev.millpond.cli.report.Page;
import dev.millpond.cli.shell.CommandFailure;
import dev.millpond.cli.shell.Interruption;
import dev.millpond.cli.shell.Redactor;
import dev.millpond.cli.sql.Database;
import dev.millpond.cli.sql.Query;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts the pools, the service and its traffic together, runs them, and prints what happens.
 *
 * @param database what the service queries
 * @param embedded the same database, if it is the demo's own and so may be stopped
 * @param query what each request runs
 * @param seconds the length of the wave
 */
record Demo(Database database, @Nullable EmbeddedDatabase embedded, Query query, int seconds) {
    /** How the run ended, and its report. */
    record Result(Run.Ending ending, Page page) {}

    /** Short, so that an outage shows as errors. A user's database may be far away, and gets longer. */
    private static final Duration EMBEDDED_TIMEOUT = Duration.ofMillis(500);

    private static final Duration REMOTE_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration PATIENCE = Duration.ofSeconds(6);

    Result run(Interruption interruption, PrintWriter out) throws IOException, InterruptedException {
        Redactor redactor = new Redactor(database.url());
        Duration timeout = embedded == null ? REMOTE_TIMEOUT : EMBEDDED_TIMEOUT;
        try (Pools pools = new Pools(database, Wave.idleTime(seconds), timeout)) {
            pools.awaitFirstAttempt(PATIENCE, interruption);
            // Twice, because the first run's time is mostly the driver's classes being loaded.
            query.rehearse(database, pools.connections());
            Duration requestTime = query.rehearse(database, pools.connections()).plus(QueryService.WORK);
            Wave wave = new Wave(seconds, requestTime);
            Duration patience = PATIENCE.plus(requestTime.multipliedBy(Wave.PEAK_CONNECTIONS));
            try (QueryService service = new QueryService(pools.threads(), pools.connections(), query);
                    Traffic traffic = new Traffic(service.address(), patience)) {
                List<Fact> setUp = describe(service, redactor);
                setUp.forEach(out::println);
                out.println();
                // Loads the classes, so that the first second does not show the JVM's start.
                traffic.request();
                service.waits().take();

                Timeline timeline = new Timeline(pools, traffic, service, out);
                Outage outage =
                        embedded == null ? null : new Outage(embedded, wave, event -> out.println("  -- " + event));
                Run.Ending ending = new Run(wave, traffic, timeline, outage, interruption).play(patience);
                if (timeline.samples().isEmpty()) {
                    throw new CommandFailure("interrupted before the wave began");
                }

                Summary summary =
                        new Summary(ending, timeline.samples(), traffic.totals(), pools.connectionStats(), outage);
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

    private List<Fact> describe(QueryService service, Redactor redactor) {
        return List.of(
                new Fact("Service", service.address() + ", on a ThreadPool and a MillpondDataSource"),
                new Fact("Database", database + (embedded == null ? ", read-only" : ", embedded")),
                new Fact("Query", redactor.scrub(query.sql().strip())),
                new Fact(
                        "Each request",
                        "keeps its connection " + QueryService.WORK.toMillis() + " ms more, in place of real work"));
    }
}
