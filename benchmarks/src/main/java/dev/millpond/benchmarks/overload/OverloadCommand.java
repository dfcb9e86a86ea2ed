package dev.millpond.benchmarks.overload;

import com.zaxxer.hikari.HikariDataSource;
import dev.millpond.benchmarks.drill.Traffic.Request;
import dev.millpond.benchmarks.load.Arrivals;
import dev.millpond.benchmarks.load.Clients;
import dev.millpond.benchmarks.load.Jvm;
import dev.millpond.benchmarks.load.Pools;
import dev.millpond.benchmarks.load.Rounds;
import dev.millpond.benchmarks.report.Series;
import dev.millpond.benchmarks.report.Table;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.testkit.PostgresServer;
import java.sql.SQLException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Prints what becomes of borrowers who arrive faster than they can be served. */
@Command(
        name = "scripts/bench overload",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description =
                "Sends requests at fixed rates to Millpond, with and without targetWait, and to HikariCP, with its"
                        + " default and its shortest timeout, in under 2.5 minutes.")
public final class OverloadCommand implements Callable<Integer> {
    private static final int SIZE = 10;
    private static final String WORK = "SELECT pg_sleep(0.02)";
    private static final int HIKARI_SHORTEST_TIMEOUT_MILLIS = 250;
    private static final double HIGHEST_LOAD = 10;

    /** The load after the drop, as a multiple of the capacity. */
    private static final double LIGHT_LOAD = 0.25;

    /** How long the light load goes on once the backlog has gone, to show that nobody is still refused. */
    private static final long TAIL_NANOS = 200_000_000;

    @Option(names = "--rounds", description = "Rounds; in each, every pool has a turn at every load.")
    private int rounds = 3;

    @Option(names = "--turn-millis", description = "How long a load lasts. Serving its backlog takes further time.")
    private int turnMillis = 2500;

    @Option(names = "--loads", split = ",", description = "The rates of arrival, as multiples of the capacity.")
    private List<Double> loads = List.of(0.8, 1.0, 2.0);

    @Option(names = "--target-millis", description = "Millpond's targetWait.")
    private int targetMillis = 50;

    private record Subject(String title, DataSource pool) {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new OverloadCommand()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (rounds < 1 || targetMillis < 1 || turnMillis < 1200) {
            throw new ParameterException(
                    new CommandLine(this),
                    "--rounds and --target-millis must be 1 or more, and --turn-millis 1200 or more");
        }
        if (!loads.stream().allMatch(load -> load >= LIGHT_LOAD && load <= HIGHEST_LOAD)) {
            throw new ParameterException(
                    new CommandLine(this), "--loads must be from " + LIGHT_LOAD + " to " + HIGHEST_LOAD);
        }
        try (PostgresServer server = PostgresServer.launch();
                Pools pools = new Pools();
                Arrivals arrivals = new Arrivals()) {
            measure(open(pools, Pools.url(server, server.port())), arrivals);
        }
        return 0;
    }

    private List<Subject> open(Pools pools, String url) throws SQLException {
        MillpondDataSource shedding = Pools.millpond(url, SIZE);
        shedding.setTargetWait(targetMillis);
        HikariDataSource impatient = Pools.hikari(url, SIZE);
        impatient.setConnectionTimeout(HIKARI_SHORTEST_TIMEOUT_MILLIS);
        return List.of(
                new Subject("Millpond, target " + targetMillis + " ms", pools.start(shedding, SIZE)),
                new Subject("Millpond", pools.start(Pools.millpond(url, SIZE), SIZE)),
                new Subject(
                        "HikariCP, timeout " + HIKARI_SHORTEST_TIMEOUT_MILLIS + " ms", pools.start(impatient, SIZE)),
                new Subject("HikariCP", pools.start(Pools.hikari(url, SIZE), SIZE)));
    }

    private void measure(List<Subject> subjects, Arrivals arrivals) throws InterruptedException, ExecutionException {
        double capacity = 0;
        for (Subject subject : subjects) {
            capacity = Math.max(capacity, capacityOf(subject.pool));
        }
        System.out.printf(
                "%s. %d connections to PostgreSQL serve %s a second of %s. Requests run on %d threads, in %d rounds of %d ms"
                        + " turns.%n",
                Jvm.describe(), SIZE, Series.write(capacity), WORK, Arrivals.THREADS, rounds, turnMillis);
        Table table = new Table("Load", "Pool");
        for (int round = 0; round < rounds; round++) {
            for (double load : loads) {
                for (Subject subject : Rounds.inOrderOf(round, subjects)) {
                    Wave wave = takeTurn(subject.pool, arrivals, load, capacity);
                    table.add(round, List.of(Series.write(load) + "×", subject.title), wave.figures());
                }
            }
        }
        System.out.printf(
                "%nMedians (lowest–highest round). A wait is of a served request, and runs from when it was due. Only the"
                        + " columns that say so include the first second. The load then drops to %s×, and is normal again"
                        + " when nobody is refused or waits over %d ms.%n%n%s",
                LIGHT_LOAD, Wave.NORMAL_WAIT_MILLIS, table);
    }

    /** Warms a pool up, and returns its rate with one thread for each connection. */
    private static double capacityOf(DataSource pool) throws InterruptedException {
        Queue<Request> requests = new ConcurrentLinkedQueue<>();
        try (Clients clients =
                new Clients(SIZE, () -> requests.add(Request.make(pool, WORK).orThrow()))) {
            Thread.sleep(300);
            requests.clear();
            Thread.sleep(1000);
        }
        // The threads run in step, so a count of their requests would be off by up to one for each.
        return SIZE * 1e9 / requests.stream().collect(Collectors.averagingLong(each -> each.ended() - each.started()));
    }

    private Wave takeTurn(DataSource pool, Arrivals arrivals, double load, double capacity)
            throws InterruptedException, ExecutionException {
        long start = System.nanoTime();
        long drop = start + turnMillis * 1_000_000L;
        arrivals.send(pool, WORK, load * capacity, start, due -> due - drop < 0);
        // A backlog that lasts twice as long as the rates explain gets no more arrivals, so that the turn ends.
        long limit = drop + (long) (2 * load / (1 - LIGHT_LOAD) * (drop - start));
        arrivals.send(pool, WORK, LIGHT_LOAD * capacity, drop, due -> arrivals.unanswered() > SIZE && due - limit < 0);
        long cleared = System.nanoTime();
        arrivals.send(pool, WORK, LIGHT_LOAD * capacity, cleared, due -> due - cleared < TAIL_NANOS);
        return new Wave(arrivals.collect(), start, drop);
    }
}
