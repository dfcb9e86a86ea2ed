package dev.millpond.benchmarks.app;

import dev.millpond.benchmarks.load.Rounds;
import dev.millpond.benchmarks.load.SlowLink;
import dev.millpond.testkit.DatabaseServer;
import dev.millpond.testkit.MariaDbServer;
import dev.millpond.testkit.PostgresServer;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import org.springframework.boot.SpringBootVersion;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Prints what an application's requests gain or lose by its pool. */
@Command(
        name = "scripts/bench app",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = "Measures a Spring Boot application with JPA and meters on Millpond, HikariCP and Agroal, on"
                + " loopback and with 1 ms added to a round trip, in about 7 minutes.")
public final class AppCommand implements Callable<Integer> {
    enum Server {
        POSTGRESQL,
        MARIADB
    }

    @Option(names = "--only", split = ",", description = "The servers to run on: ${COMPLETION-CANDIDATES}.")
    private Set<Server> only = EnumSet.allOf(Server.class);

    @Option(names = "--rounds", description = "Measured rounds; in each, every pool has a turn at every request.")
    private int rounds = 6;

    @Option(names = "--warm-ups", description = "Rounds that come first and are not counted.")
    private int warmUps = 4;

    @Option(names = "--turn-millis", description = "How long a turn lasts.")
    private int turnMillis = 1500;

    @Option(names = "--clients", description = "Threads that send requests. Each pool has at most 10 connections.")
    private int clients = 4;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new AppCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (rounds < 1 || turnMillis < 1 || clients < 1 || warmUps < 0) {
            throw new ParameterException(
                    new CommandLine(this),
                    "--rounds, --turn-millis and --clients must be 1 or more, and --warm-ups 0 or more");
        }
        System.out.printf(
                "JDK %s, %d cores, %s, Spring Boot %s. %d clients call the service bean, in %d rounds of %d ms turns.%n",
                Runtime.version(),
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.arch"),
                SpringBootVersion.getVersion(),
                clients,
                rounds,
                turnMillis);
        System.out.println(
                "A figure is the median (every round). A ratio is of the medians (lowest–highest in a round).");
        for (Server server : only) {
            switch (server) {
                case POSTGRESQL -> measure("PostgreSQL", PostgresServer.launch());
                case MARIADB -> measure("MariaDB", MariaDbServer.launch());
            }
        }
        return 0;
    }

    private void measure(String title, DatabaseServer server) throws Exception {
        try (server;
                SlowLink slow = new SlowLink(server.port(), Duration.ofMillis(1));
                Experiment experiment = new Experiment(server)) {
            experiment.addLink("loopback", server.port());
            experiment.addLink("delayed", slow.port());
            experiment.run(new Rounds(warmUps, rounds, Duration.ofMillis(turnMillis), clients));
            experiment.print(title);
        }
    }
}
