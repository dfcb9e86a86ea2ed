package dev.millpond.benchmarks.speed;

import dev.millpond.benchmarks.load.Jvm;
import dev.millpond.benchmarks.load.Pools;
import dev.millpond.testkit.PostgresServer;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Runs the JMH benchmarks, with the forks of Millpond and its peers interleaved, and prints ratios. */
@Command(
        name = "scripts/bench speed",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description =
                "Measures Millpond's hot paths beside its peers and an earlier commit, and prints Markdown tables.")
public final class SpeedCommand implements Callable<Integer> {
    private static final Path TARGET = Path.of("benchmarks", "target");

    private final Build current = Build.loaded();

    @Option(names = "--only", description = "Run only the rows whose title contains this regular expression.")
    private String only = "";

    @Option(names = "--forks", description = "Rounds; each runs every subject once, in a fresh JVM.")
    private int forks = 5;

    @Option(
            names = "--baseline",
            paramLabel = "COMMIT",
            description = "Also measure Millpond as it was at this commit.")
    private @Nullable String baselineCommit;

    @Option(names = "--no-peers", description = "Run only Millpond and the baseline.")
    private boolean noPeers;

    @Option(names = "--profile", description = "A JMH profiler to add, such as stack, jfr or perfnorm.")
    private List<String> profilers = new ArrayList<>();

    /** Runs the command. */
    public static void main(String[] arguments) {
        System.exit(new CommandLine(new SpeedCommand()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        List<Comparison> rows = chosenRows();
        if (rows.isEmpty() || forks < 1) {
            throw new ParameterException(new CommandLine(this), "--only and --forks leave nothing to run");
        }
        Build baseline = baselineCommit == null ? null : Build.of(baselineCommit, TARGET);
        if (rows.stream().noneMatch(row -> row.workload().benchmark() == PostgresBenchmark.class)) {
            compare(rows, baseline, List.of());
            return 0;
        }
        try (PostgresServer server = PostgresServer.launch()) {
            String url = Pools.url(server, server.port());
            compare(rows, baseline, List.of("-D" + PostgresBenchmark.URL_PROPERTY + "=" + url));
        }
        return 0;
    }

    private List<Comparison> chosenRows() {
        Pattern title = Pattern.compile(only, Pattern.CASE_INSENSITIVE);
        List<Comparison> rows = new ArrayList<>();
        for (Comparison row : Comparison.all()) {
            if (!title.matcher(row.title()).find()
                    || (noPeers && row.millpondSubjects().isEmpty())) {
                continue;
            }
            if (row.workload().needsVirtualThreads() && Runtime.version().feature() < 21) {
                System.err.println("Left out, since it needs JDK 21 or later in JAVA_HOME: " + row.title());
            } else {
                rows.add(row);
            }
        }
        return rows;
    }

    private void compare(List<Comparison> rows, @Nullable Build baseline, List<String> jvmArguments)
            throws IOException, RunnerException {
        Path readings = TARGET.resolve("speed-" + Instant.now().getEpochSecond() + ".tsv");
        System.err.println("Each round's readings go to " + readings);
        Results results;
        try (Writer log = Files.newBufferedWriter(readings)) {
            results = measure(plan(rows, baseline), jvmArguments, log);
        }
        System.out.printf("%s%n%n", Jvm.describe());
        System.out.println(results.peerTable(rows));
        if (baseline != null) {
            System.out.println(results.baselineTable(rows, baseline));
        }
        System.out.println("Each round's readings are in " + readings);
    }

    /** Lists the forks of one round and what to read from each. A subject's two builds run back to back. */
    private Map<Cell, Set<Metric>> plan(List<Comparison> rows, @Nullable Build baseline) {
        Map<Cell, Set<Metric>> plan = new LinkedHashMap<>();
        for (Comparison row : rows) {
            for (String subject : noPeers ? row.millpondSubjects() : row.subjects()) {
                boolean twice = baseline != null && row.baselineSubjects().contains(subject);
                for (Build build : twice ? List.of(baseline, current) : List.of(current)) {
                    plan.computeIfAbsent(new Cell(row.workload(), subject, build), cell -> EnumSet.noneOf(Metric.class))
                            .add(row.metric());
                }
            }
        }
        return plan;
    }

    private Results measure(Map<Cell, Set<Metric>> plan, List<String> jvmArguments, Writer log)
            throws IOException, RunnerException {
        log.write("round\tworkload\tthreads\tsize\tsubject\tbuild\treading\tunit\tmetric\n");
        List<Map.Entry<Cell, Set<Metric>>> order = new ArrayList<>(plan.entrySet());
        Results results = new Results(current);
        for (int round = 1; round <= forks; round++) {
            for (Map.Entry<Cell, Set<Metric>> entry : order) {
                Cell cell = entry.getKey();
                System.err.printf(
                        "%tT  round %d of %d: %s%n",
                        LocalTime.now(ZoneId.systemDefault()), round, forks, cell.describe());
                RunResult run = cell.workload().fork(cell.subject(), cell.build(), jvmArguments, profilers);
                results.add(cell, run);
                for (Metric metric : entry.getValue()) {
                    log.write(round + "\t" + cell.columns() + "\t" + metric.read(run) + "\t" + metric.unit + "\t"
                            + metric + "\n");
                }
                log.flush(); // A run that is cut short keeps its readings.
            }
            Collections.reverse(order); // So that drift in the machine favours nobody.
        }
        return results;
    }
}
