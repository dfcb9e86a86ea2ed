package dev.millpond.jdbc.internal.cluster;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/** The metadata of whichever server a routed connection is bound to. Once that is closed, it is the last server's. */
final class RoutedMetadata extends ForwardingRoutedMetadata {
    private final RoutedConnection connection;

    // Written under the connection's lock.
    private Connection source;
    private volatile DatabaseMetaData current;

    RoutedMetadata(RoutedConnection connection, Connection bound) throws SQLException {
        this.connection = connection;
        this.source = bound;
        this.current = bound.getMetaData();
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    DatabaseMetaData enter(boolean isWork) throws SQLException {
        connection.lock();
        try {
            Connection bound = connection.binding.wasClosed() ? source : connection.binding.bound(isWork);
            if (bound != source) {
                current = bound.getMetaData();
                source = bound;
            }
            return current;
        } catch (Throwable failure) {
            exit();
            throw failure;
        }
    }

    @Override
    void exit() {
        connection.exit();
    }

    @Override
    public Connection getConnection() {
        return connection;
    }

    @Override
    public int getDriverMajorVersion() {
        return current.getDriverMajorVersion();
    }

    @Override
    public int getDriverMinorVersion() {
        return current.getDriverMinorVersion();
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        DatabaseMetaData bound = enter(true);
        try {
            return bound.unwrap(type);
        } finally {
            exit();
        }
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        DatabaseMetaData bound = enter(false);
        try {
            return bound.isWrapperFor(type);
        } finally {
            exit();
        }
    }
}
