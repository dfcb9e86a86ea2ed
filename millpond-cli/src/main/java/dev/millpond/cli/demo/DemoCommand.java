package dev.millpond.cli.demo;

import dev.millpond.cli.report.ReportOption;
import dev.millpond.cli.shell.ClasspathOption;
import dev.millpond.cli.shell.CommandFailure;
import dev.millpond.cli.shell.Interruption;
import dev.millpond.cli.sql.Access;
import dev.millpond.cli.sql.Database;
import dev.millpond.cli.sql.Query;
import dev.millpond.testkit.PostgresServer;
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
    private static final Duration SIGNAL_DELAY = Duration.ofMillis(200);

    @Spec
    private CommandSpec spec;

    @Option(
            names = "--duration",
            defaultValue = "30s",
            paramLabel = "TIME",
            description = "The length of the wave (default: ${DEFAULT-VALUE}). The pools' idle times scale with it.")
    private Duration duration;

    @Option(
            names = "--cluster",
            description = "Use a throwaway PostgreSQL primary with two standbys, and show a lagging replica and a"
                    + " promotion. PostgreSQL must be installed.")
    private boolean withCluster;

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
        try (Interruption interruption = Interruption.watch()) {
            if (url != null) {
                return run(new Demo(Database.fromFlags(url, user, drivers), null, null, query, seconds), interruption);
            }
            if (withCluster) {
                return runOnCluster(query, seconds, interruption);
            }
            try (EmbeddedDatabase embedded = new EmbeddedDatabase()) {
                return run(new Demo(embedded.database(), embedded, null, query, seconds), interruption);
            }
        }
    }

    private int runOnCluster(Query query, int seconds, Interruption interruption)
            throws IOException, InterruptedException {
        try (Cluster cluster = new Cluster()) {
            cluster.start(PostgresServer::launchPrimary);
            return run(new Demo(cluster.database(), null, cluster, query, seconds), interruption);
        } catch (CommandFailure failure) {
            // A terminal sends Ctrl-C to the servers too, which may end before this process has heard of it.
            throw interruption.pause(SIGNAL_DELAY) ? failure : new CommandFailure("interrupted");
        }
    }

    private void checkFlags() {
        if (duration.compareTo(SHORTEST) < 0 || duration.compareTo(LONGEST) > 0) {
            throw new ParameterException(spec.commandLine(), "--duration must be from 3s to 1h");
        }
        if (withCluster && (url != null || user != null)) {
            throw new ParameterException(
                    spec.commandLine(), "--cluster starts its own servers, so it takes no --url or --user");
        }
        if (user != null && url == null) {
            throw new ParameterException(spec.commandLine(), "--user needs --url");
        }
    }

    private int run(Demo demo, Interruption interruption) throws IOException, InterruptedException {
        PrintWriter out = spec.commandLine().getOut();
        interruption.onRequest(demo.query()::cancelRunning);
        Demo.Result result = demo.run(interruption, out);
        report.write(result.page(), out);
        return result.ending() == Run.Ending.SERVING ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
