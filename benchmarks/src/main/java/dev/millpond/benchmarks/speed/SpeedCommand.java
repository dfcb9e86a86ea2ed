package dev.millpond.benchmarks.speed;

import dev.millpond.benchmarks.speed.Results.Cell;
import dev.millpond.testkit.PostgresServer;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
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
        description = "Measures Millpond's hot paths beside its peers, and prints a Markdown table.")
public final class SpeedCommand implements Callable<Integer> {
    @Option(names = "--only", description = "Run only the rows whose title contains this regular expression.")
    private String only = "";

    @Option(names = "--forks", description = "Rounds; each runs every subject once, in a fresh JVM.")
    private int forks = 5;

    @Option(names = "--no-peers", description = "Run Millpond alone, for tuning.")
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
        if (rows.stream().noneMatch(row -> row.workload().benchmark() == PostgresBenchmark.class)) {
            measure(rows, List.of());
            return 0;
        }
        try (PostgresServer server = PostgresServer.launch()) {
            String url = server.jdbcUrl() + "?user=" + server.username() + "&password=" + server.password();
            measure(rows, List.of("-D" + PostgresBenchmark.URL_PROPERTY + "=" + url));
        }
        return 0;
    }

    private List<Comparison> chosenRows() {
        Pattern title = Pattern.compile(only, Pattern.CASE_INSENSITIVE);
        List<Comparison> rows = new ArrayList<>();
        for (Comparison row : Comparison.all()) {
            if (!title.matcher(row.title()).find()) {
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

    private void measure(List<Comparison> rows, List<String> jvmArguments) throws RunnerException {
        Set<Cell> distinct = new LinkedHashSet<>();
        for (Comparison row : rows) {
            distinct.add(new Cell(row.workload(), row.subject()));
            if (!noPeers) {
                row.peers().forEach(peer -> distinct.add(new Cell(row.workload(), peer)));
            }
        }
        List<Cell> cells = new ArrayList<>(distinct);
        Results results = new Results();
        for (int round = 1; round <= forks; round++) {
            for (Cell cell : cells) {
                Workload workload = cell.workload();
                System.err.printf(
                        "%tT  round %d of %d: %s, %d threads, %s%n",
                        LocalTime.now(ZoneId.systemDefault()),
                        round,
                        forks,
                        workload.method(),
                        workload.threads(),
                        cell.subject());
                results.add(cell, workload.fork(cell.subject(), jvmArguments, profilers));
            }
            Collections.reverse(cells); // So that drift in the machine favours nobody.
        }
        int cores = Runtime.getRuntime().availableProcessors();
        System.out.printf("JDK %s, %d cores, %s%n%n", Runtime.version(), cores, System.getProperty("os.arch"));
        System.out.println(Results.HEADER);
        rows.forEach(row -> System.out.println(results.line(row)));
    }
}
