package dev.millpond.spring;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.monitor.PoolStats;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.Optional;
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

    /** Checks that overlap share it. */
    @GuardedBy("this")
    private @Nullable CompletableFuture<Optional<SQLException>> attempt;

    DatabaseProbe(MillpondDataSource pool) {
        this.pool = pool;
    }

    @Override
    public Verdict get() {
        PoolStats stats = pool.stats();
        if (!stats.suspended() && stats.waiting() == 0 && (stats.idle() > 0 || stats.size() == 0)) {
            try {
                Optional<SQLException> fault = attempt().get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
                if (fault.isPresent()) {
                    return Verdict.of(pool).failed(fault.get());
                }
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

    private synchronized CompletableFuture<Optional<SQLException>> attempt() {
        if (attempt == null || attempt.isDone()) {
            CompletableFuture<Optional<SQLException>> next = new CompletableFuture<>();
            Thread thread = new Thread(() -> run(next), pool.name() + "-health");
            thread.setDaemon(true);
            thread.start();
            attempt = next;
        }
        return attempt;
    }

    /** Completes the outcome with a fault only if two connections in a row were lent and did not work. */
    private void run(CompletableFuture<Optional<SQLException>> outcome) {
        try {
            // One dead connection says little. After its repair, the next is one that the pool has checked or made.
            outcome.complete(tryConnection(outcome).isEmpty() ? Optional.empty() : tryConnection(outcome));
        } catch (Throwable failure) {
            outcome.completeExceptionally(failure);
        }
    }

    private Optional<SQLException> tryConnection(CompletableFuture<Optional<SQLException>> outcome)
            throws SQLException {
        try (Connection connection = pool.getConnection()) {
            CompletableFuture<Boolean> answered = new CompletableFuture<>();
            // Some drivers ignore time limits.
            var unused = answered.completeOnTimeout(false, pool.getValidationTimeout(), TimeUnit.MILLISECONDS)
                    .thenAccept(inTime -> {
                        if (!inTime) {
                            pool.repair(connection, new TimeoutException("The health check got no answer"));
                            outcome.complete(Optional.empty());
                        }
                    });
            try {
                test(connection);
                return Optional.empty();
            } catch (SQLException fault) {
                // The pool logs the cause, and a driver's message could quote a secret.
                pool.repair(connection, new SQLException("A connection failed the health check", fault.getSQLState()));
                return Optional.of(fault);
            } finally {
                answered.complete(true);
            }
        }
    }

    private void test(Connection connection) throws SQLException {
        String query = pool.getConnectionTestQuery();
        if (query != null) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(query);
            }
        } else if (!connection.isValid(0)) {
            throw new SQLException("The connection is dead");
        }
    }
}
