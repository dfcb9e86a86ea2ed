package dev.millpond.spring;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.monitor.PoolStats;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The health of a DataSource. A busy pool learns of an outage from its traffic, so it is only asked. A quiet one would
 * not notice for minutes, so a spare connection is tried first: on another thread, which a check waits for a second.
 */
final class DatabaseProbe implements Supplier<Verdict> {
    private static final long PATIENCE_MILLIS = 1_000;

    private final MillpondDataSource pool;

    /** Guarded by this. Checks that overlap share it. */
    private @Nullable CompletableFuture<?> attempt;

    DatabaseProbe(MillpondDataSource pool) {
        this.pool = pool;
    }

    @Override
    public Verdict get() {
        PoolStats stats = pool.stats();
        if (!stats.suspended() && stats.waiting() == 0 && (stats.idle() > 0 || stats.size() == 0)) {
            try {
                attempt().get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
            } catch (ExecutionException failed) {
                // A pool that runs judges failures itself; one that cannot even start knows nothing.
                if (!pool.isRunning() && !pool.stats().suspended()) {
                    return Verdict.of(pool).failed(Objects.requireNonNullElse(failed.getCause(), failed));
                }
            } catch (TimeoutException late) {
                // The attempt goes on, and the pool will know its outcome by a later check.
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
        return Verdict.of(pool);
    }

    private synchronized CompletableFuture<?> attempt() {
        if (attempt == null || attempt.isDone()) {
            CompletableFuture<Boolean> next = new CompletableFuture<>();
            Thread thread = new Thread(() -> run(next), pool.name() + "-health");
            thread.setDaemon(true);
            thread.start();
            attempt = next;
        }
        return attempt;
    }

    private void run(CompletableFuture<Boolean> outcome) {
        try {
            if (!tryConnection(outcome)) {
                // One dead connection says little. After its repair, the next is one that the pool has checked or made.
                pool.getConnection().close();
            }
            outcome.complete(true);
        } catch (Throwable failure) {
            outcome.completeExceptionally(failure);
        }
    }

    private boolean tryConnection(CompletableFuture<Boolean> outcome) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            CompletableFuture<Boolean> answered = new CompletableFuture<>();
            // Some drivers ignore time limits.
            var unused = answered.completeOnTimeout(false, pool.getValidationTimeout(), TimeUnit.MILLISECONDS)
                    .thenAccept(inTime -> {
                        if (!inTime) {
                            pool.repair(connection, new TimeoutException("The health check got no answer"));
                            outcome.complete(false);
                        }
                    });
            try {
                boolean works = works(connection);
                if (!works) {
                    pool.repair(connection, new SQLException("The health check found the connection dead"));
                }
                return works;
            } finally {
                answered.complete(true);
            }
        }
    }

    private boolean works(Connection connection) throws SQLException {
        String query = pool.getConnectionTestQuery();
        if (query == null) {
            return connection.isValid(0);
        }
        try (Statement statement = connection.createStatement()) {
            statement.execute(query);
            return true;
        }
    }
}
