package dev.millpond.integration;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millpond.jdbc.MillpondDataSource;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;

/** One process of a fleet, with a pool of its own, and the test's handle on it. It ends when its input closes. */
final class FleetMember implements AutoCloseable {
    static final int MAX = 20;

    private final Process process;

    FleetMember(String url, String user, String query) throws IOException {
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
                        query)
                .redirectError(Redirect.DISCARD)
                .start();
    }

    record Totals(long served, long failed) {}

    /** Changes the number of clients, and returns the totals of all earlier ones. */
    Totals setClients(int clients) throws IOException {
        process.outputWriter().append(clients + "\n").flush();
        String[] totals = process.inputReader().readLine().split(" ", -1);
        return new Totals(Long.parseLong(totals[0]), Long.parseLong(totals[1]));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    public static void main(String[] args) throws Exception {
        try (MillpondDataSource pool = Requests.pool(args[0])) {
            pool.setUsername(args[1]);
            pool.setMaximumPoolSize(MAX);
            pool.setIdleTimeout(2000);
            Requests.Action request = () -> Requests.execute(pool, args[2]);
            request.run();

            BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            Load load = new Load(0, request);
            long served = 0;
            long failed = 0;
            for (String clients; (clients = commands.readLine()) != null; ) {
                load.close();
                served += load.successes();
                failed += load.failures().size();
                load = new Load(Integer.parseInt(clients), request);
                System.out.println(served + " " + failed);
            }
            load.close();
        }
    }
}
