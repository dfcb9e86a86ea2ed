package dev.millpond.cli.size;

import dev.millpond.cli.report.Fact;
import dev.millpond.cli.report.Page;
import dev.millpond.cli.report.ReportOption;
import dev.millpond.cli.report.Table;
import dev.millpond.cli.shell.ClasspathOption;
import dev.millpond.cli.shell.CommandFailure;
import dev.millpond.cli.shell.Interruption;
import dev.millpond.cli.shell.Redactor;
import dev.millpond.cli.sql.Access;
import dev.millpond.cli.sql.Database;
import dev.millpond.cli.sql.Query;
import dev.millpond.jdbc.MillpondDataSource;
import java.io.Console;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code millpond size}. */
@Command(
        name = "size",
        description = {
            "Finds the best maximum pool size for a query on your database.",
            "It loads the database as hard as each size allows. The password is read from MILLPOND_PASSWORD."
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class SizeCommand implements Callable<Integer> {
    private static final int LARGEST_SIZE = 1_000;
    private static final Duration SHORTEST_STEP = Duration.ofMillis(100);
    private static final Duration LONGEST_STEP = Duration.ofHours(1);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final int BAR_WIDTH = 78;

    @Spec
    private CommandSpec spec;

    @Option(names = "--url", required = true, paramLabel = "URL", description = "The database's JDBC URL.")
    private String url;

    @Option(names = "--user", paramLabel = "NAME", description = "The user to log in as.")
    private @Nullable String user;

    @Option(
            names = "--query",
            required = true,
            paramLabel = "SQL",
            description = "One statement, typical of your load.")
    private String sql;

    @Option(
            names = "--max-size",
            defaultValue = "64",
            paramLabel = "N",
            description = "The largest size to try (default: ${DEFAULT-VALUE}).")
    private int maxSize;

    @Option(
            names = "--step",
            defaultValue = "3s",
            paramLabel = "TIME",
            description = "How long to measure each size (default: ${DEFAULT-VALUE}).")
    private Duration step;

    @Option(names = "--commit", description = "Commit every run of the query. Without this, each is rolled back.")
    private boolean commit;

    @Mixin
    private ReportOption report;

    @Mixin
    private ClasspathOption classpath;

    @Override
    public Integer call() throws Exception {
        checkFlags();
        report.checkWritable();
        Database database = Database.fromFlags(url, user, classpath.install());
        Query query = new Query(sql, commit ? Access.COMMIT : Access.ROLL_BACK);
        Redactor redactor = new Redactor(url);
        List<Fact> setUp = List.of(
                new Fact("Database", database.toString()),
                new Fact("Query", redactor.scrub(sql.strip())),
                new Fact(
                        "Method",
                        "One client for each connection; every query is " + (commit ? "committed." : "rolled back.")));

        try (Interruption interruption = Interruption.watch()) {
            interruption.onRequest(query::cancelRunning);
            Sweep.Result result;
            try (MillpondDataSource pool = openPool(database)) {
                query.rehearse(database, pool);
                setUp.forEach(spec.commandLine().getOut()::println);
                result = sweep(new Sweep(pool, query, interruption, redactor));
            }
            if (result.curve().points().isEmpty()) {
                throw new CommandFailure("no size was measured. " + String.join(" ", result.notes()));
            }
            present(setUp, result);
            return result.curve().knee().isPresent() ? ExitCode.OK : ExitCode.SOFTWARE;
        }
    }

    private void checkFlags() {
        if (maxSize < 1 || maxSize > LARGEST_SIZE) {
            throw new ParameterException(spec.commandLine(), "--max-size must be from 1 to " + LARGEST_SIZE);
        }
        if (step.compareTo(SHORTEST_STEP) < 0 || step.compareTo(LONGEST_STEP) > 0) {
            throw new ParameterException(spec.commandLine(), "--step must be from 100ms to 1h");
        }
    }

    private MillpondDataSource openPool(Database database) {
        MillpondDataSource pool = new MillpondDataSource();
        pool.setPoolName("size");
        pool.setJdbcUrl(database.existingUrl());
        pool.setUsername(database.user());
        pool.setPassword(database.password());
        pool.setAutoCommit(commit);
        pool.setMaximumPoolSize(1);
        pool.setConnectionTimeout(CONNECT_TIMEOUT.toMillis());
        return pool;
    }

    @SuppressWarnings("SystemConsoleNull") // Main makes it null without a terminal on every JDK.
    private Sweep.Result sweep(Sweep sweep) throws InterruptedException {
        List<Integer> sizes = Curve.sizesUpTo(maxSize);
        Console terminal = System.console();
        if (terminal == null) {
            return sweep.run(sizes, step, next -> spec.commandLine().getErr().println("Measuring: " + next));
        }
        try (ProgressBar bar = ProgressBar.builder()
                .setTaskName("Measuring")
                .setInitialMax(sizes.size() + 1L)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(200)
                .setConsumer(new DelegatingProgressBarConsumer(line -> terminal.printf("\r%s", line), BAR_WIDTH))
                .build()) {
            AtomicInteger begun = new AtomicInteger();
            Sweep.Result result =
                    sweep.run(sizes, step, next -> bar.setExtraMessage(next).stepTo(begun.getAndIncrement()));
            bar.setExtraMessage("").stepTo(result.curve().points().size() + 1L);
            return result;
        } finally {
            terminal.printf("%n");
        }
    }

    private void present(List<Fact> setUp, Sweep.Result result) {
        PrintWriter out = spec.commandLine().getOut();
        Curve curve = result.curve();
        Table table = curve.table();
        out.println();
        out.println(Table.line(table.headings(), table.headings()));
        table.rows().forEach(row -> out.println(Table.line(table.headings(), row)));
        out.println();
        out.println(curve.verdict());

        List<Fact> facts = new ArrayList<>();
        curve.knee().ifPresent(knee -> facts.add(new Fact("At size " + knee.size(), curve.reason(knee))));
        curve.noiseNote().ifPresent(note -> facts.add(new Fact("Noise", note)));
        result.notes().forEach(note -> facts.add(new Fact("Note", note)));
        facts.forEach(out::println);
        facts.addAll(setUp);
        Object chart = Map.of(
                "points",
                curve.points(),
                "knee",
                curve.knee().map(Point::size).orElse(0),
                "range",
                curve.range().orElse(""));
        report.write(new Page("size", curve.verdict(), facts, chart, table), out);
    }
}
