package dev.millpond.jdbc.internal.handle;

import dev.millpond.jdbc.internal.session.DirtyFlags;
import dev.millpond.jdbc.internal.session.OwedState;
import dev.millpond.jdbc.internal.session.OwedState.Action;
import dev.millpond.jdbc.internal.session.Session;
import dev.millpond.jdbc.internal.sql.Effects;
import dev.millpond.jdbc.internal.vendor.Property;
import dev.millpond.pool.internal.slot.Slot;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.sql.ShardingKey;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The properties and the transaction of a borrowed connection. */
public abstract class StatefulConnection extends ForwardingConnection {
    @FunctionalInterface
    private interface Getter<T extends @Nullable Object> {
        T get() throws SQLException;
    }

    StatefulConnection(Slot<Session> slot) {
        super(slot);
    }

    abstract boolean hasOpenObjects();

    void mayChange(Property property) {
        if (session.properties().mayChange(property)) {
            flag(DirtyFlags.PROPERTIES);
        }
    }

    /** Tells whether nothing is open that a setter, a commit or a rollback could affect, or be refused for. */
    private boolean isAtRest(int harmlessFlags) throws SQLException {
        return (flags() & DirtyFlags.OBSCURE & ~harmlessFlags) == 0
                && !hasOpenObjects()
                && (!uncommitted || connection.getAutoCommit())
                && session.showsNoTransaction();
    }

    /** Runs a setter or puts it off, having remembered the value that it replaces. */
    private void set(Property property, @Nullable Object value, Action setter) throws SQLException {
        OwedState owed = session.owed();
        if (!owed.covers(property) && property.mayBeStatement()) {
            enter();
        } else {
            enterAsIs();
        }
        try {
            if (owed.covers(property)) {
                flag(DirtyFlags.PROPERTIES);
                // Whatever SQL has done to the session, this one is sure to be sent when it is needed.
                boolean switchesOn = property == Property.AUTO_COMMIT
                        && Boolean.TRUE.equals(value)
                        && (flags() & DirtyFlags.OBSCURE) != 0
                        && !connection.getAutoCommit();
                boolean atRest = isAtRest(switchesOn ? Effects.SESSION | Effects.DOUBT | Effects.CALL : 0);
                if (atRest && owed.tryDefer(property, value)) {
                    uncommitted = false;
                } else {
                    owed.send(property, value, atRest, setter);
                }
            } else {
                mayChange(property);
                setter.run();
                session.properties().changed(property, value);
            }
        } catch (Throwable failure) {
            unjudgedFailures++;
            failed(failure);
            throw failure;
        } finally {
            exit();
        }
    }

    /** Runs a getter that no property which has been put off can matter to. */
    private <T extends @Nullable Object> T getAsIs(Getter<T> getter) throws SQLException {
        enterAsIs();
        try {
            return getter.get();
        } catch (Throwable failure) {
            unjudgedFailures++;
            failed(failure);
            throw failure;
        } finally {
            exit();
        }
    }

    /** Returns what the borrower is owed, or null if the driver must be asked. */
    private @Nullable Object owed(Property property) throws SQLException {
        if (!session.owed().covers(property) || (flags() & DirtyFlags.OBSCURE) != 0) {
            return null;
        }
        return this.<@Nullable Object>getAsIs(() -> session.owed().owed(property));
    }

    @Override
    public boolean getAutoCommit() throws SQLException {
        return owed(Property.AUTO_COMMIT) instanceof Boolean value ? value : super.getAutoCommit();
    }

    @Override
    public boolean isReadOnly() throws SQLException {
        return owed(Property.READ_ONLY) instanceof Boolean value ? value : super.isReadOnly();
    }

    @Override
    public int getTransactionIsolation() throws SQLException {
        return owed(Property.ISOLATION) instanceof Integer value ? value : super.getTransactionIsolation();
    }

    @Override
    public @Nullable String getCatalog() throws SQLException {
        if (owed(Property.CATALOG) instanceof String value) {
            return value;
        }
        return session.owed().covers(Property.CATALOG) ? getAsIs(connection::getCatalog) : super.getCatalog();
    }

    // Frameworks call these after they have put autocommit back.

    @Override
    public @Nullable SQLWarning getWarnings() throws SQLException {
        return getAsIs(connection::getWarnings);
    }

    @Override
    public void clearWarnings() throws SQLException {
        boolean unused = getAsIs(() -> {
            connection.clearWarnings();
            return true;
        });
    }

    @Override
    public int getNetworkTimeout() throws SQLException {
        return getAsIs(connection::getNetworkTimeout);
    }

    @Override
    public int getHoldability() throws SQLException {
        return getAsIs(connection::getHoldability);
    }

    @Override
    public void setAutoCommit(boolean autoCommit) throws SQLException {
        set(Property.AUTO_COMMIT, autoCommit, () -> {
            // Nothing is left to roll back if autocommit was on, or is switched on, which commits.
            boolean wasOn = connection.getAutoCommit();
            connection.setAutoCommit(autoCommit);
            uncommitted &= !autoCommit && !wasOn;
            if (autoCommit && !wasOn) {
                confirmCommit();
            }
        });
    }

    @Override
    public void setReadOnly(boolean readOnly) throws SQLException {
        set(Property.READ_ONLY, readOnly, () -> connection.setReadOnly(readOnly));
    }

    @Override
    public void setTransactionIsolation(int level) throws SQLException {
        set(Property.ISOLATION, level, () -> connection.setTransactionIsolation(level));
    }

    @Override
    public void setCatalog(String catalog) throws SQLException {
        set(Property.CATALOG, catalog, () -> {
            uncommitted |= !session.owed().covers(Property.CATALOG); // Some drivers run it in the transaction.
            connection.setCatalog(catalog);
        });
    }

    @Override
    public void setSchema(String schema) throws SQLException {
        set(Property.SCHEMA, schema, () -> {
            uncommitted = true;
            connection.setSchema(schema);
        });
    }

    @Override
    public void setHoldability(int holdability) throws SQLException {
        set(Property.HOLDABILITY, holdability, () -> connection.setHoldability(holdability));
    }

    @Override
    public void setNetworkTimeout(@Nullable Executor executor, int millis) throws SQLException {
        // A driver may apply it on the executor, which could be after the connection has gone to someone else.
        set(Property.NETWORK_TIMEOUT, millis, () -> connection.setNetworkTimeout(Runnable::run, millis));
    }

    // Drivers keep and return live maps, through which an old borrower could reach the next. So they get copies.

    @Override
    public void setTypeMap(@Nullable Map<String, Class<?>> map) throws SQLException {
        set(Property.TYPE_MAP, map, () -> connection.setTypeMap(Property.copy(map)));
    }

    @Override
    public @Nullable Map<String, Class<?>> getTypeMap() throws SQLException {
        return Property.copy(super.getTypeMap());
    }

    @Override
    public @Nullable Properties getClientInfo() throws SQLException {
        return Property.copy(super.getClientInfo());
    }

    @Override
    public void setClientInfo(@Nullable Properties values) throws SQLClientInfoException {
        setClientInfo(() -> connection.setClientInfo(Property.copy(values)));
    }

    @Override
    public void setClientInfo(String name, @Nullable String value) throws SQLClientInfoException {
        setClientInfo(() -> connection.setClientInfo(name, value));
    }

    private void setClientInfo(Action setter) throws SQLClientInfoException {
        try {
            set(Property.CLIENT_INFO, null, () -> {
                setter.run();
                uncommitted = true;
            });
        } catch (SQLClientInfoException e) {
            throw e;
        } catch (SQLException e) {
            throw new SQLClientInfoException(e.getMessage(), e.getSQLState(), Map.of(), e);
        }
    }

    // A sharding key cannot be read back, so a connection that is given one is not lent again.

    @Override
    public void setShardingKey(ShardingKey key) throws SQLException {
        super.setShardingKey(key);
        flag(DirtyFlags.UNSAFE);
    }

    @Override
    public void setShardingKey(ShardingKey key, ShardingKey superKey) throws SQLException {
        super.setShardingKey(key, superKey);
        flag(DirtyFlags.UNSAFE);
    }

    @Override
    public boolean setShardingKeyIfValid(ShardingKey key, int timeout) throws SQLException {
        flag(DirtyFlags.UNSAFE);
        return super.setShardingKeyIfValid(key, timeout);
    }

    @Override
    public boolean setShardingKeyIfValid(ShardingKey key, ShardingKey superKey, int timeout) throws SQLException {
        flag(DirtyFlags.UNSAFE);
        return super.setShardingKeyIfValid(key, superKey, timeout);
    }

    @Override
    public void commit() throws SQLException {
        endTransaction(false, () -> {
            super.commit();
            confirmCommit();
        });
    }

    /** Runs inside the call, so that an abort which waits for the call casts no doubt on it. */
    private void confirmCommit() throws SQLException {
        if (session.isAborted()) {
            // With a driver that cannot abort, the pool's rollback may have come first and left nothing to commit.
            throw new SQLException("The connection was aborted during the commit, whose outcome is unknown", "08007");
        }
    }

    @Override
    public void rollback() throws SQLException {
        endTransaction(true, super::rollback);
    }

    private void endTransaction(boolean rollsBack, Action ending) throws SQLException {
        enterAsIs();
        try {
            OwedState owed = session.owed();
            if (owed.covers(Property.AUTO_COMMIT) && isAtRest(0) && owed.tryEndUnsent(rollsBack)) {
                return;
            }
            uncommitted = false; // First, so that a statement that another thread runs meanwhile is not forgotten.
            owed.end(rollsBack, ending);
        } catch (Throwable failure) {
            uncommitted = true;
            throw failure;
        } finally {
            exit();
        }
    }

    @Override
    public void rollback(Savepoint savepoint) throws SQLException {
        needRealTransaction();
        super.rollback(savepoint);
    }

    @Override
    public void releaseSavepoint(Savepoint savepoint) throws SQLException {
        needRealTransaction();
        super.releaseSavepoint(savepoint);
    }

    /** A savepoint can undo part of a transaction, which cannot be imitated. */
    private void needRealTransaction() throws SQLException {
        enterAsIs();
        try {
            loan().catchUp(true);
        } finally {
            exit();
        }
    }

    private void noteSavepoint() throws SQLException {
        needRealTransaction();
        flag(session.dialect().savepointBeginsTransaction() ? Effects.TRANSACTION : 0);
    }

    @Override
    public Savepoint setSavepoint() throws SQLException {
        noteSavepoint();
        return super.setSavepoint();
    }

    @Override
    public Savepoint setSavepoint(String name) throws SQLException {
        noteSavepoint();
        return super.setSavepoint(name);
    }
}
