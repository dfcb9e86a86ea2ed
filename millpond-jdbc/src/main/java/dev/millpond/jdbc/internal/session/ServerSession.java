package dev.millpond.jdbc.internal.session;

import dev.millpond.jdbc.JdbcSettings;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * What a router knows of one session: its server, and whether it has been told to refuse writes. That outlasts a borrow, so
 * that it is sent only when it differs. It belongs to whoever has the session.
 */
public final class ServerSession {
    /** When a driver lets a read-only connection write. */
    public enum Laxity {
        /** Never, or the session is read-only anyway. */
        NONE,
        /** In autocommit mode. A standby refuses by itself, but may be promoted at any time. */
        IN_AUTOCOMMIT,
        /** Always, and even on a replica for an administrator. */
        ALWAYS
    }

    private final String identity;
    private final Laxity laxity;
    private final String refuse;
    private final String allow;
    private boolean ignoresReadOnly;
    private boolean refusesWrites;

    /** Takes the SQL that makes the session's transactions read-only, and the SQL that undoes it. */
    public ServerSession(String identity, Laxity laxity, String refuse, String allow) {
        this.identity = identity;
        this.laxity = laxity;
        this.refuse = refuse;
        this.allow = allow;
    }

    /** Notes whether pgjdbc has been told to make nothing of {@code setReadOnly}, even in a transaction. */
    void noteSpec(ConnectionSpec spec) {
        ignoresReadOnly = (spec.text(JdbcSettings.URL) + "&readOnlyMode="
                        + spec.properties().get("readOnlyMode"))
                .matches("(?is).*[?&]readOnlyMode=ignore(&.*)?");
    }

    /** Returns what tells its server from every other. */
    public String identity() {
        return identity;
    }

    /** Tells whether it must be {@link #switchOver switched over} for such a borrower. */
    public boolean isWrongFor(boolean readOnly, boolean autoCommit) {
        if (!readOnly || refusesWrites) {
            return !readOnly && refusesWrites;
        }
        return laxity == Laxity.ALWAYS || (laxity == Laxity.IN_AUTOCOMMIT && (autoCommit || ignoresReadOnly));
    }

    /** Makes the session refuse writes, or allow them again. Behind a pooler that could reach another client, so it does not. */
    public void switchOver(Session session) throws SQLException {
        // PostgreSQL would undo it with a transaction, and its driver changes mode without a round trip.
        boolean needsAutoCommit = laxity == Laxity.IN_AUTOCOMMIT;
        if (session.control().mayShareSession() || (needsAutoCommit && !session.showsNoTransaction())) {
            return;
        }
        Connection raw = session.raw();
        boolean switches = needsAutoCommit && !raw.getAutoCommit();
        if (switches) {
            raw.setAutoCommit(true);
        }
        session.control().execute(refusesWrites ? allow : refuse);
        refusesWrites = !refusesWrites;
        if (switches) {
            raw.setAutoCommit(false);
        }
    }

    void noteReset() {
        refusesWrites = false;
    }
}
