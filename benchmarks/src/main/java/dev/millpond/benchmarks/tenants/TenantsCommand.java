package dev.millpond.benchmarks.tenants;

import dev.millpond.benchmarks.load.Jvm;
import dev.millpond.benchmarks.load.Pools;
import dev.millpond.benchmarks.load.Rounds;
import dev.millpond.benchmarks.load.SlowLink;
import dev.millpond.benchmarks.tenants.Match.Case;
import dev.millpond.testkit.DatabaseServer;
import dev.millpond.testkit.MariaDbServer;
import dev.millpond.testkit.PostgresServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Prints what a borrower gains by declaring its tenant. */
@Command(
        name = "scripts/bench tenants",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description =
                "Measures getConnection(state) beside HikariCP with a SET or setCatalog on each borrow, on PostgreSQL"
                        + " and MariaDB, in under 2.5 minutes.")
public final class TenantsCommand implements Callable<Integer> {
    private static final List<Integer> TENANTS = List.of(3, 200);
    private static final int FEW_THREADS = 4;
    private static final int MANY_THREADS = 16;

    @Option(names = "--only", split = ",", description = "How to keep tenants apart: ${COMPLETION-CANDIDATES}.")
    private Set<Tenancy> only = EnumSet.allOf(Tenancy.class);

    @Option(names = "--rounds", description = "Measured rounds; in each, both pools have a turn at every row.")
    private int rounds = 6;

    @Option(names = "--warm-ups", description = "Rounds that come first and are not counted.")
    private int warmUps = 3;

    @Option(names = "--turn-millis", description = "How long a turn lasts.")
    private int turnMillis = 500;

    @Option(names = "--seed", description = "Seeds each thread's choice of tenants and keys.")
    private long seed = 1;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new TenantsCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (rounds < 1 || turnMillis < 1 || warmUps < 0) {
            throw new ParameterException(
                    new CommandLine(this), "--rounds and --turn-millis must be 1 or more, and --warm-ups 0 or more");
        }
        System.out.printf(
                "%s. Pools fixed at %d connections, in %d rounds of %d ms turns, with seed %d.%n"
                        + "Requests a second, as the median (every round):%n",
                Jvm.describe(), Match.SIZE, rounds, turnMillis, seed);
        StringBuilder table = new StringBuilder(Match.HEAD);
        try (PostgresServer postgres = PostgresServer.launch("max_connections=200");
                MariaDbServer mariaDb = MariaDbServer.launch();
                SlowLink slow = new SlowLink(postgres.port(), Duration.ofMillis(1))) {
            List<Case> cases = new ArrayList<>();
            for (Tenancy tenancy : only) {
                DatabaseServer server = tenancy == Tenancy.CATALOG ? mariaDb : postgres;
                tenancy.create(server, Collections.max(TENANTS));
                for (int tenants : TENANTS) {
                    String url = Pools.url(server, server.port());
                    cases.add(new Case(tenancy, "loopback", url, tenants, FEW_THREADS));
                    cases.add(new Case(tenancy, "loopback", url, tenants, MANY_THREADS));
                    if (tenancy == Tenancy.POLICY) {
                        cases.add(
                                new Case(tenancy, "1 ms added", Pools.url(server, slow.port()), tenants, FEW_THREADS));
                    }
                }
            }
            for (int threads : List.of(FEW_THREADS, MANY_THREADS)) {
                for (Match match : measure(cases, threads)) {
                    System.out.println(match.everyRound());
                    table.append(match.row());
                }
            }
        }
        System.out.printf("%nMedians (lowest–highest round).%n%n%s", table);
        return 0;
    }

    /** Measures the cases that have this many threads. */
    private List<Match> measure(List<Case> cases, int threads) throws Exception {
        List<Match> matches = new ArrayList<>();
        try (Pools pools = new Pools()) {
            for (Case each : cases) {
                if (each.threads() == threads) {
                    matches.add(new Match(each, pools, seed));
                }
            }
            new Rounds(warmUps, rounds, Duration.ofMillis(turnMillis), threads)
                    .run(matches.stream().map(Match::trials).toList());
        }
        return matches;
    }
}
