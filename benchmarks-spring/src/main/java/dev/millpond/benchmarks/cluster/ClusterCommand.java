package dev.millpond.benchmarks.cluster;

import dev.millpond.benchmarks.drill.Contender;
import dev.millpond.benchmarks.load.Jvm;
import dev.millpond.benchmarks.report.Figures;
import dev.millpond.benchmarks.report.Series;
import dev.millpond.benchmarks.report.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.logging.LogManager;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Prints the table of drills on replicas, and what routing costs. */
@Command(
        name = "scripts/bench cluster",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = {
            "Puts Millpond, and two HikariCP pools behind Spring's lazy proxy, through faults of a primary and two"
                    + " standbys, and measures what routing adds to a borrow, in under 3 minutes.",
            "Millpond has its default settings. HikariCP has the drivers' multi-host URLs, with 2 s to connect and a"
                    + " socket timeout of 30 s."
        })
public final class ClusterCommand implements Callable<Integer> {
    @Option(names = "--runs", description = "How often to run each drill; every run is printed.")
    private int runs = 1;

    @Option(names = "--only", split = ",", description = "The drills to run, without the cost of routing.")
    private List<Drill> drills = List.of(Drill.values());

    @Option(names = "--cost", description = "Measure only the cost of routing.")
    private boolean costOnly;

    @Option(names = "--servers", split = ",", description = "The servers to run on.")
    private List<Vendor> vendors = List.of(Vendor.values());

    @Option(names = "--no-peers", description = "Run Millpond alone.")
    private boolean noPeers;

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli fills it.
    private CommandSpec spec;

    /** The figures of each drill and measure, by lane. */
    private final Map<List<String>, Map<Lane, Series>> rows = new LinkedHashMap<>();

    public static void main(String[] arguments) {
        LogManager.getLogManager().reset(); // Each server's change of state would be logged among the figures.
        System.exit(new CommandLine(new ClusterCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        boolean drillsOnly = spec.commandLine().getParseResult().hasMatchedOption("--only");
        if (runs < 1) {
            throw new ParameterException(spec.commandLine(), "--runs must be 1 or more");
        }
        if (drillsOnly && costOnly) {
            throw new ParameterException(spec.commandLine(), "--only and --cost exclude each other");
        }
        StringJoiner report = new StringJoiner("\n").add("\n" + Jvm.describe() + "\n");
        if (!costOnly) {
            report.add(runDrills());
        }
        if (!drillsOnly) {
            report.add(measureCost());
        }
        System.out.print(report);
        return 0;
    }

    private List<Contender> contenders() {
        return noPeers ? List.of(Contender.MILLPOND) : List.of(Contender.values());
    }

    /** The drills mostly wait, so the lanes run side by side. They keep step, so that none starts servers in another's drill. */
    private String runDrills() throws IOException {
        List<Lane> lanes = new ArrayList<>();
        try {
            for (Vendor vendor : vendors) {
                for (Contender contender : contenders()) {
                    lanes.add(new Lane(contender, vendor));
                }
            }
            for (int run = 1; run <= runs; run++) {
                for (Drill drill : drills) {
                    List<Lane> taking = lanes.stream()
                            .filter(lane -> drill.appliesTo(lane.contender))
                            .toList();
                    ask(taking, Lane.MEND);
                    for (var answer : ask(taking, drill.name()).entrySet()) {
                        note(run, drill, answer.getKey(), answer.getValue());
                    }
                }
            }
            return table(lanes);
        } finally {
            lanes.forEach(Lane::close);
        }
    }

    private static Map<Lane, Figures> ask(List<Lane> lanes, String order) throws IOException {
        for (Lane lane : lanes) {
            lane.order(order);
        }
        Map<Lane, Figures> answers = new LinkedHashMap<>();
        for (Lane lane : lanes) {
            answers.put(lane, lane.awaitAnswer());
        }
        return answers;
    }

    private void note(int run, Drill drill, Lane lane, Figures figures) {
        StringJoiner line = new StringJoiner("; ", "Run " + run + ", " + drill + ", " + lane.title + ". ", "");
        figures.byTitle().forEach((title, figure) -> {
            Map<Lane, Series> row = rows.computeIfAbsent(List.of(drill.title, title), labels -> new LinkedHashMap<>());
            if (!figure.isNaN()) {
                row.computeIfAbsent(lane, column -> new Series()).add(figure);
                line.add(title + ": " + Series.write(figure));
            }
        });
        System.out.println(line);
    }

    private String table(List<Lane> lanes) {
        StringBuilder text =
                new StringBuilder("Under %d reads and %d writes a second. ∞ means not while the drill watched.\n\n"
                        .formatted(Stage.READS_A_SECOND, Stage.WRITES_A_SECOND));
        List<String> titles = new ArrayList<>(List.of("Drill", "Measure"));
        lanes.forEach(lane -> titles.add(lane.title));
        text.append(Table.line(titles)).append("|---|---|" + "--:|".repeat(lanes.size()) + "\n");
        String above = "";
        for (var row : rows.entrySet()) {
            String drill = row.getKey().get(0);
            List<String> cells = new ArrayList<>(
                    List.of(drill.equals(above) ? "" : drill, row.getKey().get(1)));
            above = drill;
            for (Lane lane : lanes) {
                Series series = row.getValue().get(lane);
                cells.add(series == null ? "" : runs == 1 ? Series.write(series.median()) : series.withSpread());
            }
            text.append(Table.line(cells));
        }
        return text.toString();
    }

    private String measureCost() throws Exception {
        RoutingCost cost = new RoutingCost();
        for (Vendor vendor : vendors) {
            try (Servers servers = new Servers(vendor)) {
                for (Contender contender : contenders()) {
                    cost.measure(servers, contender);
                }
            }
        }
        return cost.toString();
    }
}
