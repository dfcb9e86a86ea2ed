package dev.millpond.benchmarks.speed;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Short queries and transactions on a real PostgreSQL. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods.
public class PostgresBenchmark {
    /** The system property that holds the throwaway server's URL. */
    static final String URL_PROPERTY = "millpond.postgres";

    private static final int COUNTED = 1000;

    @Param("Millpond")
    public String subject;

    private @Nullable Connection held;
    private DataSource pool;
    private AutoCloseable closer;

    @FunctionalInterface
    private interface Work {
        int on(Connection connection) throws SQLException;
    }

    @Setup
    public void open() throws Exception {
        String url = System.getProperty(URL_PROPERTY) + "&socketFactory=" + CountingSockets.class.getName();
        if (subject.equals("held connection")) {
            held = DriverManager.getConnection(url);
            closer = held;
        } else {
            ConnectionSource source = ConnectionSource.open(subject, url, 4);
            pool = source.dataSource();
            closer = source.closer();
        }
    }

    @TearDown
    public void close() throws Exception {
        closer.close();
    }

    @Benchmark
    public int query() throws SQLException {
        return borrowing(PostgresBenchmark::select);
    }

    @Benchmark
    public int thousandRows() throws SQLException {
        return borrowing(connection -> {
            int sum = 0;
            try (PreparedStatement statement =
                            connection.prepareStatement("select n, 'x' from generate_series(1, 1000) n");
                    ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    sum += rows.getInt(1) + rows.getString(2).length();
                }
            }
            return sum;
        });
    }

    @Benchmark
    public int transaction() throws SQLException {
        return borrowing(connection -> {
            connection.setAutoCommit(false);
            int result = select(connection);
            connection.commit();
            return result;
        });
    }

    @Benchmark
    @BenchmarkMode(Mode.SingleShotTime)
    public void roundTrips(Readings readings) throws SQLException {
        long before = CountingSockets.SENT.sum();
        for (int i = 0; i < COUNTED; i++) {
            query();
            transaction();
        }
        readings.roundTrips = (CountingSockets.SENT.sum() - before) / (double) COUNTED;
    }

    private int borrowing(Work work) throws SQLException {
        if (held != null) {
            return work.on(held);
        }
        try (Connection connection = pool.getConnection()) {
            return work.on(connection);
        }
    }

    private static int select(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("select ? + 1")) {
            statement.setInt(1, 41);
            try (ResultSet rows = statement.executeQuery()) {
                return rows.next() ? rows.getInt(1) : 0;
            }
        }
    }
}
