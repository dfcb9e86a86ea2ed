package dev.millpond.cli.sql;

import dev.millpond.cli.shell.CommandFailure;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;

/** The user's SQL, run within the access that it was given. Thread-safe once {@link #rehearse} has returned. */
public final class Query {
    /** Keeps a large result from being held in memory whole. */
    private static final int FETCH_SIZE = 500;

    private final String sql;
    private final Access access;
    private final Set<Statement> running = ConcurrentHashMap.newKeySet();
    private Dialect dialect = Dialect.OTHER;

    /** Throws a {@link CommandFailure} if the SQL might pass its access. */
    public Query(String sql, Access access) {
        SqlGuard.check(sql, access);
        this.sql = sql;
        this.access = access;
    }

    /** Returns the SQL as it was given. */
    public String sql() {
        return sql;
    }

    /** Connects and runs the query once, so that a mistake shows before a long run, and returns the query's time. */
    public Duration rehearse(Database database, DataSource source) {
        try (Connection connection = database.connect(source)) {
            dialect = Dialect.of(connection);
            if (access == Access.ROLL_BACK && SqlGuard.mayWrite(sql)) {
                requireRollback(connection);
            }
            long start = System.nanoTime();
            run(connection);
            return Duration.ofNanos(System.nanoTime() - start);
        } catch (SQLException e) {
            throw new CommandFailure("the query failed", e);
        }
    }

    private void requireRollback(Connection connection) throws SQLException {
        String advice = ", so a rollback would not undo the query. Add --commit to run it and keep its changes";
        if (!connection.getMetaData().supportsTransactions()) {
            throw new CommandFailure("this database has no transactions" + advice);
        }
        dialect.tableWithoutRollback(connection, sql).ifPresent(table -> {
            throw new CommandFailure("the engine of table " + table + " has no transactions" + advice);
        });
    }

    /**
     * Runs the query as one transaction and returns the number of rows that it read. After a failure the pool rolls back,
     * when the connection is returned.
     */
    public long run(Connection connection) throws SQLException {
        boolean commits = access == Access.COMMIT;
        if (connection.getAutoCommit() != commits) {
            connection.setAutoCommit(commits);
        }
        long rows;
        try (Statement statement = connection.createStatement()) {
            running.add(statement);
            try {
                if (access == Access.READ_ONLY) {
                    dialect.beginReadOnly(statement);
                }
                rows = readAll(statement);
            } finally {
                running.remove(statement);
            }
        }
        if (!commits) {
            connection.rollback();
        }
        return rows;
    }

    private long readAll(Statement statement) throws SQLException {
        statement.setFetchSize(FETCH_SIZE);
        long rows = 0;
        for (boolean hasRows = statement.execute(sql);
                hasRows || statement.getUpdateCount() != -1;
                hasRows = statement.getMoreResults()) {
            if (hasRows) {
                try (ResultSet result = statement.getResultSet()) {
                    while (result.next()) {
                        rows++;
                    }
                }
            }
        }
        return rows;
    }

    /** Asks the server to stop every run that is under way, so that none outlives the command. */
    public void cancelRunning() {
        for (Statement statement : running) {
            try {
                statement.cancel();
            } catch (SQLException ignored) {
                // It has just ended, or its connection is about to be closed.
            }
        }
    }
}
