package dev.millpond.jdbc.internal.session;

import dev.millpond.config.Settings;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.SessionReset;
import dev.millpond.jdbc.internal.vendor.Property;
import dev.millpond.jdbc.internal.vendor.SessionControl;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Undoes a borrow of one connection. The order matters: switching autocommit on commits, so the rollback comes first. */
public final class Cleanup {
    private static final int NEEDS_SERVER = ~(DirtyFlags.PROPERTIES | DirtyFlags.TRANSACTION);

    private final Session session;
    private final Connection raw;
    private final SessionControl control;
    private final SessionProperties properties;
    private final SessionReset mode;
    private final boolean readOnlyPool;

    Cleanup(Session session, SessionControl control, Settings settings) {
        this.session = session;
        this.raw = session.raw();
        this.control = control;
        this.properties = session.properties();
        this.mode = settings.get(JdbcSettings.SESSION_RESET);
        this.readOnlyPool = settings.get(JdbcSettings.READ_ONLY);
    }

    /** Cleans the connection if that needs no I/O. False means that {@link #run} must. */
    public boolean tryWithoutServer(int flags, boolean uncommitted) throws SQLException {
        if ((flags & NEEDS_SERVER) != 0 || mode == SessionReset.ALWAYS || raw.isClosed()) {
            return false;
        }
        if (mayBeInTransaction((flags & DirtyFlags.TRANSACTION) != 0, uncommitted && properties.autoCommitMayBeOff())) {
            return false;
        }
        if ((flags & DirtyFlags.PROPERTIES) != 0 && !properties.tryRestoreLocally(readOnlyPool)) {
            return false;
        }
        endRequest();
        return true;
    }

    private boolean mayBeInTransaction(boolean bySql, boolean byDriver) throws SQLException {
        SessionControl.Transaction known = control.transaction();
        return known == SessionControl.Transaction.OPEN || ((bySql || byDriver) && !control.knowsTransactionExactly());
    }

    private void endRequest() throws SQLException {
        try {
            raw.clearWarnings();
        } catch (SQLFeatureNotSupportedException | UnsupportedOperationException none) {
            // Then it keeps no warnings.
        }
        if (session.hasRequestBoundaries()) {
            session.endRequest();
        }
    }

    /**
     * Cleans the connection, or rolls it back and closes it.
     *
     * @return why it was closed, or null if it may be lent again
     */
    public @Nullable String run(int flags, boolean uncommitted) throws SQLException {
        if ((flags & DirtyFlags.EXPOSED) != 0) {
            properties.anyMayChange(); // Again, since the driver may have been called after a setter.
        }
        properties.restoreNetworkTimeout();
        rollBack(flags, uncommitted);
        if ((flags & DirtyFlags.BROKEN) != 0 && !session.holdsPrivateDatabase()) {
            throw new SQLException("The connection raised an error that means it is broken", session.failure());
        }
        boolean changed = (flags & DirtyFlags.SESSION) != 0 || mode == SessionReset.ALWAYS;
        if (changed && mode == SessionReset.NEVER) {
            session.pool().warnOfLastingChange();
            changed = false;
        }
        String unfit = (flags & DirtyFlags.UNSAFE) != 0 && !session.holdsPrivateDatabase()
                ? "its borrow did not end cleanly"
                : restore(changed);
        if (unfit == null && (flags & (DirtyFlags.DOUBTFUL | DirtyFlags.BROKEN)) != 0 && !session.isAlive()) {
            throw new SQLException("The connection failed the check that followed an error", session.failure());
        }
        if (unfit == null && (flags & DirtyFlags.WRITE_REFUSED) != 0 && !session.checkRole()) {
            unfit = "its server no longer takes writes";
        }
        if (unfit != null) {
            close(changed);
        } else {
            endRequest();
        }
        return unfit;
    }

    private void rollBack(int flags, boolean uncommitted) throws SQLException {
        boolean manual = !raw.getAutoCommit();
        boolean unseen = (flags & (DirtyFlags.EXPOSED | DirtyFlags.SESSION)) != 0;
        boolean bySql = (flags & DirtyFlags.TRANSACTION) != 0;
        if (mayBeInTransaction(
                bySql || unseen, manual && (uncommitted || unseen || (flags & ~DirtyFlags.PROPERTIES) != 0))) {
            try {
                control.rollback();
            } catch (SQLException refused) {
                // An unknown database may have no ROLLBACK statement, or refuse one with nothing open.
                if (manual || bySql || session.dialect().isKnown()) {
                    throw refused;
                }
            }
        }
        if ((flags & DirtyFlags.TRANSACTION_MODE) != 0) {
            control.forgetTransactionMode();
        }
    }

    private @Nullable String restore(boolean sessionChanged) throws SQLException {
        if (sessionChanged && !control.resetsSession()) {
            if (!session.holdsPrivateDatabase()) {
                return "its session was changed";
            }
            session.pool().warnOfLastingChange();
        }
        boolean resets = sessionChanged && control.resetsSession();
        if (resets || (properties.needsRestoring() && control.isLocal(Property.AUTO_COMMIT))) {
            setAutoCommit(true); // A reset needs it. Restoring then opens no transaction, which saves a commit.
        }
        if (resets && session.holdsPrivateDatabase()) {
            properties.noteSqlMayHaveChangedAny();
        }
        boolean restores = properties.needsRestoring();
        Property lost =
                restores ? properties.restore(mode != SessionReset.NEVER || session.holdsPrivateDatabase()) : null;
        if (lost != null && mode == SessionReset.NEVER && session.dialect().isSessionState(lost)) {
            session.pool().warnOfLastingChange();
        }
        if (lost != null && !session.holdsPrivateDatabase()) {
            return "its " + lost.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " could not be restored";
        }
        if (resets) {
            control.resetSession(session.spec().text(JdbcSettings.CONNECTION_INIT_SQL));
            session.commitInitSql();
        } else if (restores && !raw.getAutoCommit() && mayBeInTransaction(false, true)) {
            raw.commit(); // The borrower's work is rolled back; all that is open is the restoring.
        }
        setAutoCommit(properties.startsWithAutoCommit());
        properties.forgetChanges();
        return null;
    }

    private void setAutoCommit(boolean on) throws SQLException {
        if (raw.getAutoCommit() != on) {
            raw.setAutoCommit(on);
        }
    }

    /** Closes here, and not later on the engine's thread, so that the borrower's locks are gone when its close returns. */
    private void close(boolean sessionChanged) throws SQLException {
        try {
            if (sessionChanged) {
                control.releaseLocks();
            }
        } catch (SQLException unsupported) {
            // Closing releases them too, a moment later.
        }
        session.destroy();
    }
}
