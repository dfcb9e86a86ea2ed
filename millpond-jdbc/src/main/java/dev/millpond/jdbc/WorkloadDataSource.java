package dev.millpond.jdbc;

import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A {@link MillpondDataSource} as one of its workloads borrows from it. It holds nothing, and has no {@code close}, which a
 * container would call by its name. If the workload is removed, its borrows belong to the default one. Thread-safe.
 */
public class WorkloadDataSource implements DataSource {
    private final MillpondDataSource pool;
    private final String workload;

    WorkloadDataSource(MillpondDataSource pool, String workload) {
        this.pool = pool;
        this.workload = workload;
    }

    /** Borrows as {@link MillpondDataSource#getConnection()} does, on the workload's terms. */
    @Override
    public Connection getConnection() throws SQLException {
        return pool.borrow(workload, pool.providedState());
    }

    /** Borrows as {@link MillpondDataSource#getConnection(SessionState)} does, on the workload's terms. */
    public Connection getConnection(SessionState state) throws SQLException {
        return pool.borrow(workload, state);
    }

    /** Not supported: a pool has one login. */
    @Override
    public Connection getConnection(String username, String password) throws SQLException {
        return pool.getConnection(username, password);
    }

    /** Returns this view if it is of the type, and otherwise asks the pool. */
    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        return type.isInstance(this) ? type.cast(this) : pool.unwrap(type);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        return type.isInstance(this) || pool.isWrapperFor(type);
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return pool.getLogWriter();
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter writer) {
        pool.setLogWriter(writer);
    }

    @Override
    public int getLoginTimeout() {
        return pool.getLoginTimeout();
    }

    @Override
    public void setLoginTimeout(int seconds) {
        pool.setLoginTimeout(seconds);
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        return pool.getParentLogger();
    }

    @Override
    public String toString() {
        return "Workload " + workload + " of " + pool;
    }
}
