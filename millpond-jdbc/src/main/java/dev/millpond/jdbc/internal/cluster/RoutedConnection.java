package dev.millpond.jdbc.internal.cluster;

import dev.millpond.jdbc.SessionState;
import dev.millpond.jdbc.internal.cluster.Setters.Setter;
import dev.millpond.jdbc.internal.handle.ConnectionHandle;
import dev.millpond.jdbc.internal.handle.RoutedLoans;
import dev.millpond.jdbc.internal.vendor.Property;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A connection that borrows at the first call that needs a server, and that may move to another while nothing is open.
 *
 * <p>Its calls hold the lock, so that none meets a move. Ending it takes no lock, since a call may be waiting: it sets {@link
 * #closed} and then reads the claims, while a binder sets a claim and then reads {@code closed}.
 */
final class RoutedConnection extends ForwardingRoutedConnection {
    final Router router;
    final String workload;
    final SessionState state;

    private final ReentrantLock lock = new ReentrantLock();
    private final Freshness.Writes writes;

    /** Those that were required when it was borrowed. */
    private final List<Token> tokens;

    private volatile @Nullable Claim waiting;
    private volatile @Nullable Claim claim;
    private volatile boolean closed;

    // Guarded by the lock.
    private final Setters setters;

    /** Whether a transaction has ended since the last statement. */
    private boolean isBetweenTransactions;

    /** Why it could not leave its replica when it was last asked to. Spring swallows that error, so it is repeated. */
    private @Nullable String refusal;

    RoutedConnection(Router router, String workload, SessionState state) {
        this.router = router;
        this.workload = workload;
        this.state = state;
        this.writes = router.freshness.new Writes();
        this.tokens = router.freshness.required();
        this.setters = new Setters(router.defaults());
    }

    // Binding.

    void lock() {
        lock.lock();
    }

    @Override
    Connection enter(boolean isWork) throws SQLException {
        lock();
        try {
            return bound(isWork);
        } catch (Throwable failure) {
            exit();
            throw failure;
        }
    }

    @Override
    void exit() {
        lock.unlock();
    }

    boolean wasClosed() {
        return closed;
    }

    void checkOpen() throws SQLException {
        if (closed) {
            throw new SQLException("Connection is closed", "08003");
        }
    }

    /** Returns the claim that it has, if any. One that lost its primary between transactions is dropped. */
    private @Nullable Claim current() throws SQLException {
        checkOpen();
        Claim held = claim;
        if (held == null || !held.isFenced()) {
            return held;
        }
        if (isLost(held)) {
            throw new SQLException(
                    "The connection was closed, since " + held.server.name + " is no longer the primary", "08003");
        }
        claim = null;
        return null;
    }

    private boolean isLost(Claim fenced) {
        return hasOpenWork(fenced) || RoutedLoans.holdsState(fenced.handle());
    }

    /** A large object can begin a transaction without a statement. */
    private boolean hasOpenWork(Claim held) {
        return writes.isOpen() || (!setters.autoCommit && RoutedLoans.hasUncommittedWork(held.handle()));
    }

    /** Returns the connection for a call, borrowing one if need be. The caller holds the lock. */
    ConnectionHandle bound(boolean isWork) throws SQLException {
        Claim held = current();
        if (held != null && isWork && shouldMove(held)) {
            unbind(held);
            held = null;
        }
        if (held == null) {
            held = bind(Long.MAX_VALUE);
        }
        if (isWork) {
            isBetweenTransactions = false;
        }
        if (isWork && !setters.readOnly) {
            writes.begin();
        }
        if (isWork || !setters.readOnly) {
            enforce(held);
        }
        return held.handle();
    }

    /** A replica may fall behind what its reader needs at any time. The primary is left only between transactions. */
    private boolean shouldMove(Claim held) throws SQLException {
        return (held.isReplica() || isBetweenTransactions)
                && !router.cluster.routes().keeps(held.server, need())
                && RoutedLoans.whyInUse(held.handle()) == null;
    }

    private Need need() {
        if (!setters.readOnly) {
            return Need.WRITE;
        }
        if (setters.isolation == TRANSACTION_SERIALIZABLE) {
            return Need.SERIALIZABLE_READ;
        }
        long round = router.defaults().readYourWrites() ? writes.neededRound() : 0;
        return new Need(true, true, round, Freshness.with(tokens, router.freshness.required()));
    }

    private Claim bind(long limit) throws SQLException {
        Claim fresh;
        try {
            fresh = router.dispatcher.claim(this, need(), limit);
        } finally {
            waiting = null;
        }
        boolean ready = false;
        try {
            RoutedLoans.putBehind(fresh.handle(), this);
            setters.applyTo(fresh.handle(), router.defaults());
            claim = fresh;
            checkOpen();
            ready = true;
            return fresh;
        } finally {
            if (!ready) {
                unbind(fresh);
            }
        }
    }

    /** Lets a close end the wait. */
    void waitsWith(Claim next) throws SQLException {
        waiting = next;
        checkOpen();
    }

    private void unbind(Claim held) {
        claim = null;
        refusal = null;
        held.release();
        writes.end();
    }

    private void enforce(Claim held) throws SQLException {
        RoutedLoans.enforce(held.handle(), setters.readOnly, setters.autoCommit, held.isReplica());
    }

    /**
     * Gives the connection back for a change that another server may be right for, and returns null. If that would lose
     * something, it returns the claim that stays.
     *
     * @throws SQLException if it must stay on a server that cannot serve the change
     */
    private @Nullable Claim leaveFor(String change, boolean mustWrite, boolean needsPrimary) throws SQLException {
        Claim held = current();
        if (held == null) {
            return null;
        }
        String inUse = RoutedLoans.whyInUse(held.handle());
        if (inUse == null) {
            unbind(held);
            return null;
        }
        if (mustWrite ? !held.tryToWrite(router.cluster) : needsPrimary && held.isReplica()) {
            refusal = "The connection cannot " + change + ", since it is bound to " + held.server.name
                    + ", which is not the primary, and " + inUse + ". Close it and borrow another";
            router.warnOfRefusal(refusal);
            throw new SQLException(refusal, "25006");
        }
        return held;
    }

    // The properties that choose the server.

    @Override
    public void setReadOnly(boolean readOnly) throws SQLException {
        lock();
        try {
            refusal = null;
            Claim held = readOnly == setters.readOnly ? current() : leaveFor("take writes", !readOnly, false);
            if (held != null) {
                held.handle().setReadOnly(readOnly);
            }
            setters.readOnly = readOnly;
            if (held != null) {
                keepOpenStatementsRight(held);
            }
        } finally {
            exit();
        }
    }

    /** A statement that is open already runs without passing through here. */
    private void keepOpenStatementsRight(Claim held) throws SQLException {
        if (RoutedLoans.mayRunUnseen(held.handle())) {
            if (!setters.readOnly) {
                writes.begin();
            }
            enforce(held);
        }
    }

    @Override
    public boolean isReadOnly() throws SQLException {
        lock();
        try {
            checkOpen();
            return setters.readOnly;
        } finally {
            exit();
        }
    }

    @Override
    public void setTransactionIsolation(int level) throws SQLException {
        lock();
        try {
            Claim held = current();
            if (held != null && held.isReplica() && level == TRANSACTION_SERIALIZABLE) {
                held = leaveFor("be serializable", false, true);
            }
            if (held != null) {
                held.handle().setTransactionIsolation(level);
            }
            setters.isolation = level;
        } finally {
            exit();
        }
    }

    @Override
    public int getTransactionIsolation() throws SQLException {
        lock();
        try {
            boolean isKnown = current() == null && setters.isolation != Defaults.SERVERS_ISOLATION;
            return isKnown ? setters.isolation : bound(false).getTransactionIsolation();
        } finally {
            exit();
        }
    }

    // Transactions.

    @Override
    public void setAutoCommit(boolean autoCommit) throws SQLException {
        lock();
        try {
            Claim held = current();
            boolean changes = autoCommit != setters.autoCommit;
            if (refusal != null && changes && !autoCommit) {
                throw new SQLException(refusal, "25006");
            }
            if (held != null) {
                held.handle().setAutoCommit(autoCommit);
            }
            setters.autoCommit = autoCommit;
            if (held != null && changes) {
                keepOpenStatementsRight(held);
                noteTransactionsEnd(held);
            }
        } finally {
            exit();
        }
    }

    @Override
    public boolean getAutoCommit() throws SQLException {
        lock();
        try {
            Claim held = current();
            return held == null ? setters.autoCommit : held.handle().getAutoCommit();
        } finally {
            exit();
        }
    }

    @Override
    public void commit() throws SQLException {
        endTransaction(Connection::commit);
    }

    @Override
    public void rollback() throws SQLException {
        endTransaction(Connection::rollback);
    }

    private void endTransaction(Setter ending) throws SQLException {
        lock();
        try {
            Claim held = current();
            if (held != null) {
                if (!setters.readOnly && hasOpenWork(held)) {
                    writes.begin(); // This thread may be another than the one that wrote.
                }
                ending.applyTo(held.handle());
                noteTransactionsEnd(held);
            }
        } finally {
            exit();
        }
    }

    private void noteTransactionsEnd(Claim held) throws SQLException {
        isBetweenTransactions = true;
        if (writes.isOpen() && RoutedLoans.hasEndedItsWork(held.handle())) {
            writes.end();
        }
    }

    // Other setters, and calls that need no server.

    private void set(String name, Setter setter) throws SQLException {
        lock();
        try {
            ifBound(setter);
            setters.record(name, setter);
        } finally {
            exit();
        }
    }

    private void ifBound(Setter call) throws SQLException {
        lock();
        try {
            Claim held = current();
            if (held != null) {
                call.applyTo(held.handle());
            }
        } finally {
            exit();
        }
    }

    @Override
    public void setCatalog(String catalog) throws SQLException {
        set("catalog", bound -> bound.setCatalog(catalog));
    }

    @Override
    public void setSchema(String schema) throws SQLException {
        set("schema", bound -> bound.setSchema(schema));
    }

    @Override
    public void setHoldability(int holdability) throws SQLException {
        set("holdability", bound -> bound.setHoldability(holdability));
    }

    @Override
    public void setNetworkTimeout(@Nullable Executor executor, int millis) throws SQLException {
        set("networkTimeout", bound -> bound.setNetworkTimeout(executor, millis));
    }

    @Override
    public void setTypeMap(@Nullable Map<String, Class<?>> map) throws SQLException {
        Map<String, Class<?>> copy = Property.copy(map);
        set("typeMap", bound -> bound.setTypeMap(copy));
    }

    @Override
    public void setClientInfo(@Nullable Properties values) throws SQLClientInfoException {
        Properties copy = Property.copy(values);
        setInfo("clientInfo", bound -> bound.setClientInfo(copy));
    }

    @Override
    public void setClientInfo(String name, @Nullable String value) throws SQLClientInfoException {
        setInfo("clientInfo." + name, bound -> bound.setClientInfo(name, value));
    }

    private void setInfo(String name, Setter setter) throws SQLClientInfoException {
        try {
            set(name, setter);
        } catch (SQLException e) {
            throw e instanceof SQLClientInfoException same
                    ? same
                    : new SQLClientInfoException(e.getMessage(), e.getSQLState(), Map.of(), e);
        }
    }

    @Override
    public @Nullable SQLWarning getWarnings() throws SQLException {
        lock();
        try {
            Claim held = current();
            return held == null ? null : held.handle().getWarnings();
        } finally {
            exit();
        }
    }

    @Override
    public void clearWarnings() throws SQLException {
        ifBound(Connection::clearWarnings);
    }

    @Override
    public void beginRequest() {}

    @Override
    public void endRequest() {}

    // Calls that need a server, and are not just passed on.

    @Override
    public DatabaseMetaData getMetaData() throws SQLException {
        Connection bound = enter(false);
        try {
            return new RoutedMetadata(this, bound);
        } finally {
            exit();
        }
    }

    @Override
    public boolean isValid(int seconds) throws SQLException {
        if (seconds < 0) {
            throw new SQLException("The timeout of isValid must not be negative");
        }
        lock();
        try {
            Claim held = current();
            if (held == null) {
                held = bind(seconds == 0 ? Long.MAX_VALUE : TimeUnit.SECONDS.toNanos(seconds));
            }
            return held.handle().isValid(seconds);
        } catch (SQLException unusable) {
            return false;
        } finally {
            exit();
        }
    }

    /** Tracing tools ask for a plain {@code Connection} at each statement, which must not tie it to its server. */
    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        checkOpen();
        if (type.isInstance(this)) {
            return type.cast(this);
        }
        Connection bound = enter(true);
        try {
            return bound.unwrap(type);
        } finally {
            exit();
        }
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        if (type.isInstance(this)) {
            return true;
        }
        Connection bound = enter(false);
        try {
            return bound.isWrapperFor(type);
        } finally {
            exit();
        }
    }

    // Ending.

    @Override
    public boolean isClosed() throws SQLException {
        Claim held = claim;
        if (closed || held == null || !held.handle().isClosed()) {
            return closed;
        }
        // A move closes it too. A caller who hears "closed" may never call close.
        if (held.equals(claim) && (!held.isFenced() || isLost(held))) {
            close();
        }
        return closed;
    }

    @Override
    public void close() {
        end(bound -> {});
    }

    @Override
    public void abort(@Nullable Executor executor) throws SQLException {
        if (executor == null && !closed) {
            throw new SQLException("abort needs an executor");
        }
        end(RoutedLoans::abort);
    }

    /** Closes it, having done something else to its connection first, if it has one. */
    void end(Consumer<ConnectionHandle> first) {
        closed = true;
        Claim waiter = waiting;
        if (waiter != null) {
            waiter.wake();
        }
        Claim held = claim;
        try {
            if (held != null) {
                first.accept(held.handle());
                held.release();
            }
        } finally {
            writes.close();
        }
    }

    @Override
    public String toString() {
        Claim held = claim;
        String where = closed ? " (closed)" : held == null ? " (not bound)" : " on " + held.server.name;
        return "Connection of pool " + router.name() + where;
    }
}
