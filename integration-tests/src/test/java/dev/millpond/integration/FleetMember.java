package dev.millpond.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.jdbc.FleetStats;
import dev.millpond.jdbc.MillpondDataSource;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.Arrays;

/** One busy process of a fleet, and the test's handle on it. It answers each line with its status, and ends when its input closes. */
final class FleetMember implements AutoCloseable {
    static final int MAX = 20;

    private static final String REST = "rest";

    private final Process process;

    /** Starts a process whose clients repeat a query. A budget of 0 is none. */
    FleetMember(String url, String user, int budget, String query) throws IOException {
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Dmariadb.logging.disable=true",
                        "-cp",
                        System.getProperty("java.class.path"),
                        FleetMember.class.getName(),
                        url,
                        user,
                        Integer.toString(budget),
                        query)
                .redirectError(Redirect.DISCARD)
                .start();
    }

    /** Its requests so far, its pool, and its view of the fleet. */
    record Status(long served, long failed, long size, long created, long members, long share) {}

    Status status() {
        return ask("");
    }

    /** Lets its clients finish, and keeps its pool open. */
    Status rest() {
        return ask(REST);
    }

    private Status ask(String command) {
        try {
            process.outputWriter().append(command + "\n").flush();
            long[] fields = Arrays.stream(process.inputReader().readLine().split(" ", -1))
                    .mapToLong(Long::parseLong)
                    .toArray();
            return new Status(fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Shuts it down in good order, and returns its last status. */
    Status stop() throws IOException {
        Status last = rest();
        process.outputWriter().close();
        assertThat(process.onExit().join().exitValue()).isZero();
        return last;
    }

    void signal(String name) throws IOException, InterruptedException {
        Process kill = new ProcessBuilder("/bin/sh", "-c", "kill -s " + name + " " + process.pid()).start();
        assertThat(kill.waitFor()).isZero();
    }

    /** Sends SIGKILL. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    public static void main(String[] args) throws Exception {
        try (MillpondDataSource pool = Requests.pool(args[0])) {
            pool.setUsername(args[1]);
            pool.setMaximumPoolSize(MAX);
            pool.setIdleTimeout(2000);
            pool.setFleetBudget(Integer.parseInt(args[2]));
            BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            try (Load load = new Load(MAX + 4, () -> Requests.execute(pool, args[3]))) {
                for (String command; (command = commands.readLine()) != null; ) {
                    if (command.equals(REST)) {
                        load.close();
                    }
                    System.out.printf(
                            "%d %d %d %d %d %d%n",
                            load.successes(),
                            load.failures().size(),
                            pool.stats().size(),
                            pool.stats().created(),
                            pool.fleetStats().stream()
                                    .mapToInt(FleetStats::members)
                                    .sum(),
                            pool.fleetStats().stream()
                                    .mapToInt(FleetStats::share)
                                    .sum());
                }
            }
        }
    }
}
