package dev.millpond.benchmarks.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millpond.benchmarks.load.Clients;
import dev.millpond.benchmarks.load.Jvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;

/** One busy process, and the handle on it. It answers each line with its status, and shuts down when its input closes. */
final class Instance {
    record Status(long served, long failed, long longestWaitNanos, int size) {}

    private final Process process;

    /** Returns as the process starts its pool. */
    Instance(Setup setup, String url, String query) throws IOException {
        List<String> options = List.of(
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dmariadb.logging.disable=true",
                "-Djava.util.logging.config.file=/dev/null");
        process = Jvm.fork(options, Instance.class, setup, url, query);
        var unused = status();
    }

    Status status() {
        try {
            process.outputWriter().append('\n').flush();
            return answer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Status answer() throws IOException {
        String[] fields = Objects.requireNonNull(process.inputReader().readLine(), "The child process has ended")
                .split(" ", -1);
        return new Status(
                Long.parseLong(fields[0]),
                Long.parseLong(fields[1]),
                Long.parseLong(fields[2]),
                Integer.parseInt(fields[3]));
    }

    /** Lets its requests finish and closes its pool. */
    Status stop() throws IOException {
        process.outputWriter().close();
        return answer();
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Takes a setup, a URL and a query. */
    public static void main(String[] args) throws IOException {
        Setup.Opened pool = Setup.valueOf(args[0]).open(args[1]);
        LongAdder served = new LongAdder();
        LongAdder failed = new LongAdder();
        LongAccumulator longestWait = new LongAccumulator(Math::max, 0);
        Runnable report = () -> System.out.println(
                served + " " + failed + " " + longestWait + " " + pool.size().getAsInt());
        Clients clients = new Clients(Setup.MAX, () -> {
            long start = System.nanoTime();
            try (Connection connection = pool.source().getConnection();
                    Statement statement = connection.createStatement()) {
                longestWait.accumulate(System.nanoTime() - start);
                statement.execute(args[2]);
                served.increment();
            } catch (SQLException failure) {
                longestWait.accumulate(System.nanoTime() - start);
                failed.increment();
            }
        });
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        while (input.readLine() != null) {
            report.run();
        }
        clients.close();
        pool.closer().close();
        report.run();
    }
}
