package dev.millpond.benchmarks.async;

import dev.millpond.benchmarks.load.Jvm;
import dev.millpond.benchmarks.load.Rounds;
import dev.millpond.benchmarks.report.Figures;
import dev.millpond.benchmarks.report.Table;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Prints what a crowd of asynchronous borrowers costs. */
@Command(
        name = "scripts/bench async",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = "Measures the heap, threads, speed and timeouts of many asynchronous borrowers, on Millpond and"
                + " reactor-pool, in about 1.5 minutes.")
public final class AsyncCommand implements Callable<Integer> {
    private static final List<String> JVM_OPTIONS = List.of("-Xms1g", "-Xmx1g", "-XX:+UseG1GC");

    @Option(names = "--rounds", description = "Rounds; each runs every subject once, in a fresh JVM.")
    private int rounds = 5;

    @Option(names = "--waiters", description = "How many wait at once, up to a million.")
    private int waiters = 100_000;

    @Option(names = "--timeout-millis", description = "The timeout of those who are never served, from 100 to 30,000.")
    private int timeoutMillis = 1000;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new AsyncCommand()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (rounds < 1 || waiters < 1 || waiters > 1_000_000 || timeoutMillis < 100 || timeoutMillis > 30_000) {
            throw new ParameterException(
                    new CommandLine(this),
                    "--rounds must be 1 or more, --waiters from 1 to 1000000, and --timeout-millis from 100 to 30000");
        }
        System.out.printf(
                "%s, %s. %d waiters for %d resources are served, and as many time out after %d ms.%n",
                Jvm.describe(), String.join(" ", JVM_OPTIONS), waiters, Subject.RESOURCES, timeoutMillis);
        Table table = new Table("Pool");
        for (int round = 0; round < rounds; round++) {
            for (Subject subject : Rounds.inOrderOf(round, List.of(Subject.values()))) {
                table.add(round, List.of(subject.title), fork(subject));
            }
        }
        System.out.printf("%nMedians (lowest–highest round). The heap includes each waiter's callback.%n%n%s", table);
        return 0;
    }

    private Figures fork(Subject subject) throws IOException, InterruptedException {
        Process turn = Jvm.fork(JVM_OPTIONS, Turn.class, subject, waiters, timeoutMillis);
        Figures figures = new Figures();
        turn.inputReader()
                .lines()
                .map(line -> line.split("\t", 2))
                .forEach(cells -> figures.put(cells[0], Double.parseDouble(cells[1])));
        if (turn.waitFor() != 0) {
            throw new IOException("The turn of " + subject.title + " failed");
        }
        return figures;
    }
}
