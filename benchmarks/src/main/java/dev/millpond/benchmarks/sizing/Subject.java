package dev.millpond.benchmarks.sizing;

import com.zaxxer.hikari.HikariDataSource;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.monitor.Sizing;
import dev.millpond.testkit.PostgresServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.IntSupplier;
import javax.sql.DataSource;

/**
 * A connection pool under measurement.
 *
 * @param size how many connections it holds
 * @param limit how many it may lend at once
 */
record Subject(DataSource source, IntSupplier size, IntSupplier limit, Runnable closer) implements AutoCloseable {
    /** Opens pools on one server, by way of one port. */
    record Opener(PostgresServer server, int port, Duration idleTimeout, Trace trace) {
        Subject millpond(Sizing sizing, int max) throws SQLException, InterruptedException {
            MillpondDataSource source = new MillpondDataSource();
            source.setJdbcUrl(server.jdbcUrl(port));
            source.setUsername(server.username());
            source.setPassword(server.password());
            source.setMaximumPoolSize(max);
            source.setIdleTimeout(idleTimeout.toMillis());
            source.setSizing(sizing);
            source.addListener(trace);
            return new Subject(
                            source,
                            () -> source.stats().size(),
                            () -> source.stats().limit(),
                            source::close)
                    .filledTo(sizing == Sizing.FIXED ? max : 1);
        }

        /** HikariCP keeps its default idleTimeout, of ten minutes. */
        Subject hikari(int min, int max) throws SQLException, InterruptedException {
            HikariDataSource source = new HikariDataSource();
            source.setJdbcUrl(server.jdbcUrl(port));
            source.setUsername(server.username());
            source.setPassword(server.password());
            source.setMinimumIdle(min);
            source.setMaximumPoolSize(max);
            return new Subject(
                            source, () -> source.getHikariPoolMXBean().getTotalConnections(), () -> max, source::close)
                    .filledTo(min);
        }
    }

    private Subject filledTo(int count) throws SQLException, InterruptedException {
        source.getConnection().close();
        for (int polls = 0; size.getAsInt() < count; polls++) {
            if (polls == 3000) {
                close();
                throw new IllegalStateException("The pool did not fill to " + count + " in 30 s");
            }
            Thread.sleep(10);
        }
        return this;
    }

    @Override
    public void close() {
        closer.run();
    }
}
