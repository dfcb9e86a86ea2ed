package dev.millpond.benchmarks.fleet;

import dev.millpond.benchmarks.load.Clients;
import dev.millpond.benchmarks.load.Pools;
import dev.millpond.benchmarks.report.Table;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.testkit.FaultProxy;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Many members in this JVM. Their borrowers send nothing, so all that the server does is coordination. */
final class Crowd implements AutoCloseable {
    /** The budget for each member, with its coordinating connection. */
    static final int EACH = 5;

    private static final int WATCH_SECONDS = 5;

    private final String url;
    private final int budget;
    private final List<MillpondDataSource> pools = new ArrayList<>();
    private final List<Clients> clients = new ArrayList<>();

    private Crowd(String url, int budget) {
        this.url = url;
        this.budget = budget;
    }

    /** Returns a row of the report. The URL leads through the proxy, and the server is this JVM's only child. */
    static String measure(int members, String url, FaultProxy proxy) throws InterruptedException {
        try (Crowd crowd = new Crowd(url, members * EACH)) {
            for (int i = 1; i < members; i++) {
                MillpondDataSource pool = crowd.add();
                // One at a time, or their logins would swamp a small machine.
                var unused = Settling.secondsUntil(() -> pool.stats().size() > 0);
            }
            double start = crowd.secondsUntilEven();
            crowd.add();
            double join = Double.isNaN(start) ? start : crowd.secondsUntilEven();
            Thread.sleep(1_000);

            int trips = proxy.roundTrips();
            long cpu = serverCpuNanos();
            Thread.sleep(WATCH_SECONDS * 1_000L);
            return Table.line(List.of(
                    Integer.toString(members),
                    Integer.toString(members * EACH),
                    Integer.toString((proxy.roundTrips() - trips) / WATCH_SECONDS),
                    String.format(Locale.ROOT, "%.1f%%", (serverCpuNanos() - cpu) / 1e7 / WATCH_SECONDS),
                    Settling.write(join)));
        }
    }

    private MillpondDataSource add() {
        MillpondDataSource pool = Pools.millpond(url, 2 * EACH);
        pool.setFleetBudget(budget);
        pools.add(pool);
        clients.add(new Clients(2 * EACH, () -> {
            Connection held = pool.getConnection();
            try (held) {
                Thread.sleep(100);
            }
        }));
        return pool;
    }

    private double secondsUntilEven() throws InterruptedException {
        return Settling.secondsUntil(() ->
                Settling.isEven(pools.stream().mapToInt(pool -> pool.stats().size()), budget));
    }

    /** PostgreSQL's sessions are processes, whose times the system gives in steps of 10 ms. Over many, the errors cancel. */
    private static long serverCpuNanos() {
        return ProcessHandle.current()
                .descendants()
                .mapToLong(process ->
                        process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos())
                .sum();
    }

    @Override
    public void close() {
        clients.parallelStream().forEach(Clients::close);
        pools.forEach(MillpondDataSource::close);
    }
}
