package dev.millpond.benchmarks.workloads;

import dev.millpond.benchmarks.load.Arrivals;
import dev.millpond.benchmarks.load.Jvm;
import dev.millpond.benchmarks.load.Pools;
import dev.millpond.benchmarks.load.Rounds;
import dev.millpond.benchmarks.report.Series;
import dev.millpond.benchmarks.report.Table;
import dev.millpond.testkit.PostgresServer;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Prints how long one workload waits while another floods the pool. */
@Command(
        name = "scripts/bench workloads",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = "Measures web requests in a flood of batch work, and the reverse, on Millpond and HikariCP, in"
                + " under 2.5 minutes. For the cost of a borrow, run: scripts/bench speed --only workloads")
public final class WorkloadsCommand implements Callable<Integer> {
    /** A longer flood would run its own borrowers into the pools' default timeout of 30 s. */
    private static final int LONGEST_TURN_MILLIS = 25_000;

    private static final long WARM_UP_NANOS = 700_000_000;

    @Option(names = "--rounds", description = "Rounds; in each, every pool has a turn at every load.")
    private int rounds = 3;

    @Option(names = "--turn-millis", description = "How long a turn lasts.")
    private int turnMillis = 3500;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new WorkloadsCommand()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (rounds < 1 || turnMillis < 1 || turnMillis > LONGEST_TURN_MILLIS) {
            throw new ParameterException(
                    new CommandLine(this),
                    "--rounds must be 1 or more, and --turn-millis from 1 to " + LONGEST_TURN_MILLIS);
        }
        System.out.printf(
                "%s. %d connections to PostgreSQL, in %d rounds of %d ms turns.%n",
                Jvm.describe(), Layout.SIZE, rounds, turnMillis);
        List.of(Scenario.values()).forEach(scenario -> System.out.println(scenario.describe()));
        try (PostgresServer server = PostgresServer.launch();
                Pools pools = new Pools();
                Arrivals arrivals = new Arrivals()) {
            List<Layout> layouts = Layout.all(pools, Pools.url(server, server.port()));
            for (Layout layout : layouts) {
                Scenario.WEB_FLOOD.takeTurn(layout, arrivals, WARM_UP_NANOS);
            }
            Table table = new Table("Load", "Pool");
            for (int round = 0; round < rounds; round++) {
                for (Scenario scenario : Scenario.values()) {
                    for (Layout layout : Rounds.inOrderOf(round, layouts)) {
                        table.add(
                                round,
                                List.of(scenario.title, layout.title()),
                                scenario.takeTurn(layout, arrivals, turnMillis * 1_000_000L));
                    }
                }
            }
            print(table, layouts);
        }
        return 0;
    }

    private static void print(Table table, List<Layout> layouts) {
        System.out.printf(
                "%nMedians (lowest–highest round). A wait runs from when the request was due. The flood stops with the turn,"
                        + " so no wait is much longer than that.%n%n%s%n",
                table);
        System.out.printf("| Pool | What the batch flood adds to web's p99 wait, ms |%n|---|--:|%n");
        for (Layout layout : layouts) {
            Series flooded = table.series(List.of(Scenario.BATCH_FLOOD.title, layout.title()), Scenario.P99);
            Series alone = table.series(List.of(Scenario.WEB_ALONE.title, layout.title()), Scenario.P99);
            System.out.print(
                    Table.line(List.of(layout.title(), flooded.minus(alone).withSpread())));
        }
    }
}
