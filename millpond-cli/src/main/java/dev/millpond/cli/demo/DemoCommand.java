package dev.millpond.cli.demo;

import dev.millpond.cli.report.ReportOption;
import dev.millpond.cli.shell.ClasspathOption;
import dev.millpond.cli.shell.Interruption;
import dev.millpond.cli.sql.Access;
import dev.millpond.cli.sql.Database;
import dev.millpond.cli.sql.Query;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code millpond demo}. */
@Command(
        name = "demo",
        description = {
            "Shows a small web service's pools grow, heal and shrink.",
            "It sends the service a wave of traffic, and stops and restarts its embedded database at the peak."
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class DemoCommand implements Callable<Integer> {
    private static final Duration SHORTEST = Duration.ofSeconds(3);
    private static final Duration LONGEST = Duration.ofHours(1);

    @Spec
    private CommandSpec spec;

    @Option(
            names = "--duration",
            defaultValue = "30s",
            paramLabel = "TIME",
            description = "The length of the wave (default: ${DEFAULT-VALUE}). The pools' idle times scale with it.")
    private Duration duration;

    @Option(
            names = "--url",
            paramLabel = "URL",
            description =
                    "Use your own database: read-only, with no outage. The password is read from MILLPOND_PASSWORD.")
    private @Nullable String url;

    @Option(names = "--user", paramLabel = "NAME", description = "The user to log in as, with --url.")
    private @Nullable String user;

    @Option(
            names = "--query",
            paramLabel = "SQL",
            description = "What each request runs (with --url, default: SELECT 1).")
    private @Nullable String sql;

    @Mixin
    private ReportOption report;

    @Mixin
    private ClasspathOption classpath;

    @Override
    public Integer call() throws Exception {
        checkFlags();
        report.checkWritable();
        ClassLoader drivers = classpath.install();
        Query query = new Query(
                Objects.requireNonNullElse(sql, url == null ? EmbeddedDatabase.QUERY : "SELECT 1"), Access.READ_ONLY);
        int seconds = (int) Math.round(duration.toMillis() / 1e3);
        if (url != null) {
            return run(new Demo(Database.fromFlags(url, user, drivers), null, query, seconds));
        }
        try (EmbeddedDatabase embedded = new EmbeddedDatabase()) {
            return run(new Demo(embedded.database(), embedded, query, seconds));
        }
    }

    private void checkFlags() {
        if (duration.compareTo(SHORTEST) < 0 || duration.compareTo(LONGEST) > 0) {
            throw new ParameterException(spec.commandLine(), "--duration must be from 3s to 1h");
        }
        if (user != null && url == null) {
            throw new ParameterException(spec.commandLine(), "--user needs --url");
        }
    }

    private int run(Demo demo) throws IOException, InterruptedException {
        PrintWriter out = spec.commandLine().getOut();
        try (Interruption interruption = Interruption.watch()) {
            interruption.onRequest(demo.query()::cancelRunning);
            Demo.Result result = demo.run(interruption, out);
            report.write(result.page(), out);
            return result.ending() == Run.Ending.SERVING ? ExitCode.OK : ExitCode.SOFTWARE;
        }
    }
}
