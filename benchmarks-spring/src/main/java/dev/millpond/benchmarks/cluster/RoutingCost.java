package dev.millpond.benchmarks.cluster;

import dev.millpond.benchmarks.cluster.Subject.Layout;
import dev.millpond.benchmarks.drill.Contender;
import dev.millpond.benchmarks.load.Rounds;
import dev.millpond.benchmarks.report.Figures;
import dev.millpond.benchmarks.report.Series;
import dev.millpond.benchmarks.report.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import javax.sql.DataSource;

/**
 * What routing adds to the same pool on the primary alone. The timed borrow creates a statement, which binds it, and runs
 * none, so no server takes part. Round trips are counted apart, on real transactions.
 */
final class RoutingCost {
    private static final int WARM_UPS = 4;
    private static final int ROUNDS = 5;
    private static final long TURN_NANOS = 100_000_000;
    private static final int BATCH = 100;
    private static final int TRANSACTIONS = 200;

    private final Table times = new Table("Server", "Pool", "Borrow");
    private final StringBuilder trips =
            new StringBuilder("| Server | Pool | Request | One server | Routed |\n|---|---|---|--:|--:|\n");

    void measure(Servers servers, Contender contender) throws Exception {
        try (Subject plain = new Subject(contender, servers, Layout.PRIMARY_ONLY);
                Subject routed = new Subject(contender, servers, Layout.ROUTED)) {
            String server = servers.vendor.title;
            Shop plainShop = new Shop(servers.vendor, plain.source);
            Shop routedShop = new Shop(servers.vendor, routed.source);
            routedShop.readNewest();
            plainShop.readNewest();
            time(List.of(server, contender.title(), "read-only"), plain, routed, true);
            time(List.of(server, contender.title(), "writing"), plain, routed, false);
            for (Mix mix : Mix.values()) {
                double alone = onNewThread(() -> tripsOf(plain, plainShop, mix));
                double withRouting = onNewThread(() -> tripsOf(routed, routedShop, mix));
                trips.append(Table.line(
                        List.of(server, contender.title(), mix.title, Series.write(alone), Series.write(withRouting))));
            }
        }
    }

    private enum Mix {
        READS("a read"),
        WRITES("a write"),
        BOTH("a write, then a read");

        final String title;

        Mix(String title) {
            this.title = title;
        }

        void send(Shop shop) {
            if (this != READS) {
                shop.write();
            }
            if (this != WRITES) {
                shop.readNewest();
            }
        }
    }

    private void time(List<String> labels, Subject plain, Subject routed, boolean readOnly) throws Exception {
        for (int round = -WARM_UPS; round < ROUNDS; round++) {
            double[] nanos = new double[2];
            for (int side : Rounds.inOrderOf(round, List.of(0, 1))) {
                nanos[side] = onNewThread(() -> nanosOf((side == 0 ? plain : routed).source, readOnly));
            }
            if (round >= 0) {
                times.add(round, labels, compare(nanos[0], nanos[1]));
            }
        }
    }

    private static Figures compare(double alone, double routed) {
        return new Figures()
                .put("One server, ns", alone)
                .put("Routed, ns", routed)
                .put("Added, ns", routed - alone);
    }

    /** A thread that has just written would read from the primary. */
    private static double onNewThread(Callable<Double> turn) throws Exception {
        FutureTask<Double> task = new FutureTask<>(turn);
        new Thread(task, "turn").start();
        return task.get();
    }

    private static double nanosOf(DataSource source, boolean readOnly) throws SQLException {
        borrow(source, readOnly); // After a rest, a pool checks the connection.
        long began = System.nanoTime();
        long borrows = 0;
        long elapsed;
        do {
            for (int i = 0; i < BATCH; i++) {
                borrow(source, readOnly);
            }
            borrows += BATCH;
            elapsed = System.nanoTime() - began;
        } while (elapsed < TURN_NANOS);
        return (double) elapsed / borrows;
    }

    private static void borrow(DataSource source, boolean readOnly) throws SQLException {
        try (Connection connection = source.getConnection()) {
            if (readOnly) {
                connection.setReadOnly(true);
            }
            connection.createStatement().close();
        }
    }

    /** Takes the median, which leaves out the few requests that a probe or a login fell into. */
    private static double tripsOf(Subject subject, Shop shop, Mix mix) {
        Series counts = new Series();
        for (int i = 0; i < TRANSACTIONS; i++) {
            int before = subject.roundTrips();
            mix.send(shop);
            counts.add(subject.roundTrips() - before);
        }
        return counts.median();
    }

    @Override
    public String toString() {
        return "A borrow that binds and closes, on one thread, as the median (spread):\n\n" + times
                + "\nRound trips under Spring's transaction manager, as the median of " + TRANSACTIONS + ":\n\n"
                + trips;
    }
}
