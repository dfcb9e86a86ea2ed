package dev.millpond.jdbc.internal.cluster;

import dev.millpond.jdbc.SessionState;
import dev.millpond.jdbc.internal.cluster.Setters.Setter;
import dev.millpond.jdbc.internal.handle.ConnectionHandle;
import dev.millpond.jdbc.internal.handle.RoutedLoans;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Which borrowed connection stands behind a routed one: it binds, and decides between moving and staying.
 *
 * <p>Callers hold the routed connection's lock. Ending takes none, since a call may be waiting: it sets {@link #closed} and then
 * reads the claims, while a binder sets a claim and then reads {@code closed}.
 */
final class Binding {
    final String workload;
    final SessionState state;
    final Setters setters;

    private final Router router;
    private final Connection front;
    private final Freshness.Writes writes;

    /** Those that were required when it was borrowed. */
    private final List<Token> tokens;

    private volatile @Nullable Claim waiting;
    private volatile @Nullable Claim claim;

    /** A replica's, which serves only the large objects that were read there. From then on it binds to no other replica. */
    private volatile @Nullable Claim kept;

    /** The connection that it gave back last, which its borrower may yet want evicted. */
    private volatile @Nullable ConnectionHandle left;

    private volatile boolean closed;

    /** Whether a transaction has ended since the last statement. */
    private boolean isBetweenTransactions;

    /** Whether it has worked as a writer on its present connection, and on any. */
    private boolean hasWrittenHere;

    private boolean hasWritten;

    /** Why it could not leave its replica when it was last asked to. Spring swallows that error, so it is repeated. */
    private @Nullable String refusal;

    Binding(Router router, Connection front, String workload, SessionState state) {
        this.router = router;
        this.front = front;
        this.workload = workload;
        this.state = state;
        this.writes = router.freshness.new Writes();
        this.tokens = router.freshness.required();
        this.setters = new Setters(router.defaults());
    }

    // Binding.

    /** Returns the connection that it has, if any. */
    @Nullable
    ConnectionHandle ifBound() throws SQLException {
        Claim held = current();
        return held == null ? null : held.handle();
    }

    /** A claim that lost its primary between transactions is dropped. */
    private @Nullable Claim current() throws SQLException {
        checkOpen();
        Claim held = claim;
        if (held == null || !held.isFenced()) {
            return held;
        }
        if (isLost(held)) {
            throw new SQLException("The connection was closed, since " + held.whyFenced(), "08003");
        }
        unbind(held);
        return null;
    }

    private boolean isLost(Claim fenced) {
        return fenced.hasLostWrites() || hasOpenWork(fenced) || RoutedLoans.holdsState(fenced.handle());
    }

    /** A large object can begin a transaction without a statement. */
    private boolean hasOpenWork(Claim held) {
        return writes.isOpen() || (!setters.autoCommit && RoutedLoans.hasUncommittedWork(held.handle()));
    }

    /** Returns the connection for a call, borrowing one if need be. */
    ConnectionHandle bound(boolean isWork) throws SQLException {
        Claim held = current();
        if (held != null && isWork && shouldMove(held)) {
            leave(held);
            held = null;
        }
        if (held == null) {
            try {
                held = bind(Long.MAX_VALUE);
            } finally {
                setters.forgetRefused();
            }
        }
        if (isWork) {
            isBetweenTransactions = false;
            noteWork();
        }
        if (isWork || !setters.readOnly || !setters.autoCommit) {
            enforce(held);
        }
        return held.handle();
    }

    /** Returns the connection as it is, borrowing one within the limit if need be. */
    ConnectionHandle boundWithin(long nanos) throws SQLException {
        Claim held = current();
        return (held == null ? bind(nanos) : held).handle();
    }

    private Need need(boolean readOnly) {
        if (!readOnly) {
            return Need.WRITE;
        }
        // PostgreSQL's standbys refuse that level, and a replica's past could not be serialized with the present.
        if (setters.isolation == Connection.TRANSACTION_SERIALIZABLE || kept != null) {
            return Need.READ_ON_PRIMARY;
        }
        long round = router.defaults().readYourWrites() ? writes.neededRound() : 0;
        return new Need(true, true, round, Freshness.with(tokens, router.freshness.required()));
    }

    private Claim bind(long limit) throws SQLException {
        Claim fresh;
        try {
            fresh = router.dispatcher.claim(this, need(setters.readOnly), limit);
        } finally {
            waiting = null;
        }
        boolean ready = false;
        try {
            RoutedLoans.putBehind(fresh.handle(), front, hasWritten);
            setters.applyTo(fresh.handle(), RoutedLoans.settingsOf(fresh.handle()));
            fresh.carry(writes);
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

    private void noteWork() {
        if (!setters.readOnly) {
            hasWrittenHere = true;
            hasWritten = true;
            writes.begin();
        }
    }

    private void enforce(Claim held) throws SQLException {
        RoutedLoans.enforce(held.handle(), setters.readOnly, setters.autoCommit);
    }

    // Moving.

    /** A replica may fall behind what its reader needs at any time. The primary is left only between transactions. */
    private boolean shouldMove(Claim held) throws SQLException {
        return (held.isReplica() || isBetweenTransactions)
                && !isStillRight(held, setters.readOnly)
                && RoutedLoans.whyInUse(held.handle()) == null;
    }

    /** Tells whether a connection with nothing open should stay where it is. */
    private boolean isStillRight(Claim held, boolean readOnly) {
        Routes routes = router.cluster.routes();
        if (router.dispatcher.isClosed()) {
            return true; // No other is to be had.
        }
        if (held.isOnPrimary(routes)) {
            if (RoutedLoans.hasLargeObjects(held.handle())) {
                return true;
            }
            if (held.isReplica() && readOnly && !hasWrittenHere) {
                return false; // It was promoted, and its reads now need permits.
            }
        }
        return routes.keeps(held.server, need(readOnly));
    }

    private void leave(Claim held) throws SQLException {
        ConnectionHandle handle = held.handle();
        if (kept != null || !held.isReplica() || hasWrittenHere || !RoutedLoans.hasLargeObjects(handle)) {
            left = handle;
            unbind(held);
            return;
        }
        handle.setAutoCommit(false); // They can be read only in a transaction.
        held.carry(null);
        kept = held;
        claim = null;
    }

    private void unbind(Claim held) {
        claim = null;
        refusal = null;
        hasWrittenHere = false;
        held.release();
        writes.end();
    }

    /**
     * Tells whether it stays through a change of {@code readOnly} with nothing open. It does if its session has something of its
     * own, such as a last key, and the server suits. Any other goes back, or a read would go on holding it without a permit.
     */
    private boolean staysFor(Claim held, boolean readOnly) {
        return (hasWrittenHere || router.dispatcher.isClosed() || RoutedLoans.hasLargeObjects(held.handle()))
                && isStillRight(held, readOnly);
    }

    private void prepareToRead(Claim held) throws SQLException {
        if (RoutedLoans.whyInUse(held.handle()) != null || staysFor(held, true)) {
            held.becomeReader();
        } else {
            leave(held);
        }
    }

    private void prepareToWrite(Claim held) throws SQLException {
        String inUse = RoutedLoans.whyInUse(held.handle());
        if ((inUse != null || staysFor(held, false)) && held.tryToWrite(router.cluster)) {
            return;
        }
        leaveOrRefuse(held, inUse, "take writes");
    }

    private void leaveOrRefuse(Claim held, @Nullable String inUse, String change) throws SQLException {
        if (inUse != null) {
            refusal = "The connection cannot " + change + ", since it is bound to " + held.server.name
                    + ", which is not the primary, and " + inUse + ". Close it and borrow another";
            router.warnOfRefusal(refusal);
            throw new SQLException(refusal, "25006");
        }
        leave(held);
    }

    // The calls that bear on where it is.

    void setReadOnly(boolean readOnly) throws SQLException {
        refusal = null;
        Claim held = current();
        if (held != null && readOnly && !setters.readOnly) {
            prepareToRead(held);
        } else if (held != null && !readOnly && setters.readOnly) {
            prepareToWrite(held);
        }
        held = current();
        if (held != null) {
            held.handle().setReadOnly(readOnly);
        }
        setters.readOnly = readOnly;
        if (held != null) {
            prepareForUnseenWork(held);
            if (readOnly) {
                endWritesIfDone(held);
            }
        }
    }

    /** A statement that is open already, or a large object, runs without passing through here. */
    private void prepareForUnseenWork(Claim held) throws SQLException {
        if (RoutedLoans.mayRunUnseen(held.handle())) {
            noteWork();
            enforce(held);
        } else if (RoutedLoans.hasLargeObjects(held.handle())) {
            enforce(held);
        }
    }

    void setTransactionIsolation(int level) throws SQLException {
        Claim held = current();
        if (held != null
                && level == Connection.TRANSACTION_SERIALIZABLE
                && held.isReplica()
                && !held.isOnPrimary(router.cluster.routes())) {
            leaveOrRefuse(held, RoutedLoans.whyInUse(held.handle()), "be serializable");
        }
        boolean isStandard = Integer.bitCount(level) == 1 && level > 0 && level <= Connection.TRANSACTION_SERIALIZABLE;
        ConnectionHandle handle = isStandard ? ifBound() : bound(false); // Only a driver can judge any other.
        if (handle != null) {
            handle.setTransactionIsolation(level);
        }
        setters.isolation = level;
    }

    void setAutoCommit(boolean autoCommit) throws SQLException {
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
            prepareForUnseenWork(held);
            isBetweenTransactions = true;
            endWritesIfDone(held);
        }
    }

    void endTransaction(Setter ending) throws SQLException {
        Claim held = current();
        if (held != null) {
            if (!setters.readOnly && hasOpenWork(held)) {
                writes.begin(); // This thread may be another than the one that wrote.
            }
            ending.applyTo(held.handle());
            isBetweenTransactions = true;
            endWritesIfDone(held);
        }
    }

    private void endWritesIfDone(Claim held) throws SQLException {
        if (writes.isOpen() && RoutedLoans.hasEndedItsWork(held.handle())) {
            writes.end();
        }
    }

    /** Runs any other setter if it is bound, and records it for each connection to come. */
    void set(String name, Setter setter) throws SQLException {
        Claim held = current();
        if (held != null) {
            if (!setters.autoCommit) {
                enforce(held); // The setter may begin a transaction, in which that is too late.
            }
            setter.applyTo(held.handle());
        }
        setters.record(name, setter, held != null);
    }

    // Ending. Any thread may call these.

    boolean wasClosed() {
        return closed;
    }

    void checkOpen() throws SQLException {
        if (closed) {
            throw new SQLException("Connection is closed", "08003");
        }
    }

    /** Tells whether its connection has been closed under it for good. A move closes that too. */
    boolean isDead() throws SQLException {
        Claim held = claim;
        return held != null && held.handle().isClosed() && held.equals(claim) && (!held.isFenced() || isLost(held));
    }

    /** Closes it, having done something else to its connections first. */
    void end(Consumer<ConnectionHandle> first) {
        closed = true;
        Claim waiter = waiting;
        if (waiter != null) {
            waiter.wake();
        }
        try {
            end(claim, first);
        } finally {
            writes.close();
            end(kept, first); // Second, since a claim becomes this before it ceases to be the other.
        }
    }

    private static void end(@Nullable Claim held, Consumer<ConnectionHandle> first) {
        if (held != null) {
            first.accept(held.handle());
            held.release();
        }
    }

    /** Ends it as {@link #end} does. If it is between servers, the connection at fault is the one that it has left. */
    void condemn(Consumer<ConnectionHandle> verdict) {
        ConnectionHandle last = left;
        if (claim == null && last != null) {
            last.evict();
        }
        end(verdict);
    }

    String describe() {
        Claim held = claim;
        return closed ? "(closed)" : held == null ? "(not bound)" : "on " + held.server.name;
    }
}
