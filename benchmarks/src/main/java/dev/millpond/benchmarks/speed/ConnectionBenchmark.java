package dev.millpond.benchmarks.speed;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.LongAdder;
import javax.sql.DataSource;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** Connection pools over a driver that does no I/O. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods.
public class ConnectionBenchmark {
    private static final String SQL = "select id, name from customer where region = ?";
    private static final int BATCH = 1000;

    /** One pool for all threads. */
    @State(Scope.Benchmark)
    public static class Shared {
        @Param("Millpond")
        public String subject;

        @Param("8")
        public int size;

        ConnectionSource source;
        DataSource pool;

        @Setup
        public void open() throws Exception {
            source = ConnectionSource.open(subject, NullDriver.URL, size);
            pool = source.dataSource();
        }

        @TearDown
        public void close() throws Exception {
            source.closer().close();
        }
    }

    /** A connection that one thread holds throughout. */
    @State(Scope.Thread)
    public static class Held {
        @Param("Millpond")
        public String subject;

        Connection connection;
        AutoCloseable pool = () -> {};

        @Setup
        public void borrow() throws Exception {
            if (subject.equals("bare driver")) {
                NullDriver.register();
                connection = DriverManager.getConnection(NullDriver.URL);
            } else {
                ConnectionSource source = ConnectionSource.open(subject, NullDriver.URL, 8);
                pool = source.closer();
                connection = source.dataSource().getConnection();
            }
        }

        @TearDown
        public void close() throws Exception {
            connection.close();
            pool.close();
        }
    }

    /** Starts a virtual thread for each task. */
    @State(Scope.Benchmark)
    public static class Virtual {
        final ExecutorService threads = Crowd.virtualThreads();
        final LongAdder borrowNanos = new LongAdder();
    }

    @Benchmark
    public Connection connection(Shared shared) throws SQLException {
        Connection connection = shared.pool.getConnection();
        connection.close();
        return connection;
    }

    @Benchmark
    public PreparedStatement statement(Held held) throws SQLException {
        return execute(held.connection);
    }

    @Benchmark
    public PreparedStatement request(Shared shared) throws SQLException {
        try (Connection connection = shared.pool.getConnection()) {
            return execute(connection);
        }
    }

    private static PreparedStatement execute(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(SQL)) {
            statement.execute();
            return statement;
        }
    }

    @Benchmark
    @OperationsPerInvocation(NullDriver.ROWS)
    public void rows(Held held, Blackhole sink) throws SQLException {
        try (PreparedStatement statement = held.connection.prepareStatement(SQL);
                ResultSet rows = statement.executeQuery()) {
            sink.consume(rows); // A real driver's result set lives on the heap.
            while (rows.next()) {
                sink.consume(rows.getInt(1));
                sink.consume(rows.getString(2));
            }
        }
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void freshVirtualThread(Shared shared, Virtual virtual, Readings readings) throws InterruptedException {
        CountDownLatch done = new CountDownLatch(BATCH);
        Runnable borrow = () -> {
            long start = System.nanoTime();
            try {
                shared.pool.getConnection().close();
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
            virtual.borrowNanos.add(System.nanoTime() - start);
            done.countDown();
        };
        for (int i = 0; i < BATCH; i++) {
            virtual.threads.execute(borrow);
        }
        done.await();
        readings.timedNanos += virtual.borrowNanos.sumThenReset();
        readings.timedOperations += BATCH;
    }
}
