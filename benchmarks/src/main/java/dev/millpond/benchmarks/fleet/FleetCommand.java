package dev.millpond.benchmarks.fleet;

import dev.millpond.benchmarks.load.Jvm;
import dev.millpond.benchmarks.report.Table;
import dev.millpond.testkit.DatabaseEngine;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.MariaDbServer;
import dev.millpond.testkit.PostgresServer;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Prints how processes share one user's connection limit, and what coordinating them costs the server. */
@Command(
        name = "scripts/bench fleet",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description =
                "Runs four busy processes on a limit of 34 connections, with HikariCP and with Millpond, through a"
                        + " rolling deploy. Then measures and simulates the load of coordination. It takes under 3 minutes.")
public final class FleetCommand implements Callable<Integer> {
    private static final String PASSWORD = "fleet-secret";
    private static final int MOST_MEMBERS = 100;

    enum Server {
        POSTGRES,
        MARIADB
    }

    @Option(names = "--server", description = "One of ${COMPLETION-CANDIDATES}.")
    private Server server = Server.POSTGRES;

    @Option(names = "--setups", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
    private List<Setup> setups = List.of(Setup.values());

    @Option(names = "--members", split = ",", description = "The sizes of fleet whose load is measured.")
    private List<Integer> members = List.of(10, 50);

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new FleetCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (!members.stream().allMatch(count -> count >= 2 && count <= MOST_MEMBERS)) {
            throw new ParameterException(new CommandLine(this), "--members must be from 2 to " + MOST_MEMBERS);
        }
        String room = "max_connections=" + 2 * MOST_MEMBERS * Crowd.EACH;
        try (DatabaseEngine engine =
                server == Server.POSTGRES ? PostgresServer.launch(room) : MariaDbServer.launch(room)) {
            System.out.println(server + ", " + Jvm.describe() + "\n");
            compare(engine);
            measureLoad(engine);
        }
        System.out.println("\n| Members, simulated | Readings a second | Sessions read a second | Even after a join |");
        System.out.println("|--:|--:|--:|--:|");
        for (int count : List.of(10, 50, 100, 250, 1_000)) {
            SimulatedFleet.Cost cost = SimulatedFleet.costOf(count);
            System.out.print(Table.line(List.of(
                    Integer.toString(count),
                    Long.toString(cost.readings()),
                    Long.toString(cost.sessionsRead()),
                    Settling.write(cost.joinSeconds()))));
        }
        return 0;
    }

    private void compare(DatabaseEngine engine) throws Exception {
        boolean postgres = server == Server.POSTGRES;
        String settling = "";
        System.out.println(
                "| Pool | Requests of each in 3 s | Connections | Failed in a rolling deploy | Longest wait |");
        System.out.println("|---|---|---|--:|--:|");
        for (Setup setup : setups) {
            String user = setup.name().toLowerCase(Locale.ROOT);
            engine.createLogin(user, PASSWORD);
            engine.execute("ALTER USER " + user + (postgres ? " CONNECTION LIMIT " : " WITH MAX_USER_CONNECTIONS ")
                    + Setup.LIMIT);
            try (Deployment deployment = new Deployment(
                    setup,
                    url(engine, engine.port(), user),
                    postgres ? "SELECT pg_sleep(0.05)" : "SELECT sleep(0.05)")) {
                System.out.print(deployment.joinAndRoll());
                if (setup == Setup.BUDGET) {
                    settling = "\n| Even after a join | A leave | A kill |\n|--:|--:|--:|\n" + deployment.settle();
                }
            }
        }
        System.out.print(settling);
    }

    private void measureLoad(DatabaseEngine engine) throws Exception {
        engine.createLogin("crowd", PASSWORD);
        System.out.println(
                "\n| Members | Sessions | Statements a second | Server's CPU, of one core | Even after a join |");
        System.out.println("|--:|--:|--:|--:|--:|");
        for (int count : members) {
            try (FaultProxy proxy = FaultProxy.to(engine.port())) {
                System.out.print(Crowd.measure(count, url(engine, proxy.port(), "crowd"), proxy));
            }
        }
    }

    private static String url(DatabaseEngine engine, int port, String user) {
        return engine.jdbcUrl(port) + "?user=" + user + "&password=" + PASSWORD;
    }
}
