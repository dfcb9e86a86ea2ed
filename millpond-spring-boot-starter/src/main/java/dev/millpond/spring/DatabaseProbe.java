package dev.millpond.spring;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.ServerStats;
import dev.millpond.jdbc.ServerStats.State;
import dev.millpond.jdbc.SessionState;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.WorkloadStats;
import dev.millpond.pool.Workload;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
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

    private final Supplier<MillpondDataSource> current;

    /** Checks that overlap share it. */
    @GuardedBy("this")
    private @Nullable CompletableFuture<Optional<SQLException>> attempt;

    DatabaseProbe(Supplier<MillpondDataSource> current) {
        this.current = current;
    }

    @Override
    public Verdict get() {
        try {
            return check(current.get());
        } catch (RuntimeException cannotBeMade) { // As after a refresh with wrong properties.
            return new Verdict("DOWN", new LinkedHashMap<>()).failed(cannotBeMade);
        }
    }

    private Verdict check(MillpondDataSource pool) {
        String workload = poolInDoubt(pool)
                .filter(stats -> !stats.suspended() && stats.waiting() == 0 && (stats.idle() > 0 || stats.size() == 0))
                .map(DatabaseProbe::workloadWithRoom)
                .orElse(null);
        if (workload != null) {
            try {
                Optional<SQLException> fault = attempt(pool, workload).get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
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

    /**
     * Returns the pool that would lend the spare connection, if one should be tried. A data source with replicas asks its servers
     * itself, which leaves only the doubt whether a primary that does not answer still takes writes.
     */
    private static Optional<PoolStats> poolInDoubt(MillpondDataSource pool) {
        List<ServerStats> servers = pool.servers();
        if (servers.isEmpty()) {
            return Optional.of(pool.stats());
        }
        return Verdict.primary(servers, State.SERVING).isPresent() || pool.health() == Health.DOWN
                ? Optional.empty()
                : Verdict.primary(servers, State.DOWN).map(ServerStats::pool);
    }

    /** Reserves may leave a plain borrow no room, however quiet the pool is. */
    private static @Nullable String workloadWithRoom(PoolStats stats) {
        if (stats.workloads().isEmpty()) {
            return Workload.DEFAULT;
        }
        int claimed = stats.workloads().stream()
                .mapToInt(each -> Math.max(each.reserve(), each.inUse()))
                .sum();
        return stats.workloads().stream()
                .filter(each -> each.inUse() < (claimed < stats.limit() ? each.max() : each.reserve()))
                .map(WorkloadStats::name)
                .findFirst()
                .orElse(null);
    }

    private synchronized CompletableFuture<Optional<SQLException>> attempt(MillpondDataSource pool, String workload) {
        if (attempt == null || attempt.isDone()) {
            CompletableFuture<Optional<SQLException>> next = new CompletableFuture<>();
            Thread thread = new Thread(() -> run(pool, workload, next), pool.name() + "-health");
            thread.setDaemon(true);
            thread.start();
            attempt = next;
        }
        return attempt;
    }

    /** Completes the outcome with a fault only if two connections in a row were lent and did not work. */
    private static void run(
            MillpondDataSource pool, String workload, CompletableFuture<Optional<SQLException>> outcome) {
        try {
            // One dead connection says little. After its repair, the next is one that the pool has checked or made.
            outcome.complete(
                    tryConnection(pool, workload, outcome).isEmpty()
                            ? Optional.empty()
                            : tryConnection(pool, workload, outcome));
        } catch (Throwable failure) {
            outcome.completeExceptionally(failure);
        }
    }

    private static Optional<SQLException> tryConnection(
            MillpondDataSource pool, String workload, CompletableFuture<Optional<SQLException>> outcome)
            throws SQLException {
        // With a state of its own, since a provider has no tenant on this thread.
        try (Connection connection = pool.workload(workload).getConnection(SessionState.none())) {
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
                test(connection, pool.getConnectionTestQuery());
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

    private static void test(Connection connection, @Nullable String query) throws SQLException {
        if (query != null) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(query);
            }
        } else if (!connection.isValid(0)) {
            throw new SQLException("The connection is dead");
        }
    }
}
