package dev.millpond.testkit;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** A database server that holds data itself, with the faults that its administrator can cause. */
public abstract sealed class DatabaseEngine extends DatabaseServer permits MariaDbServer, PostgresServer {
    DatabaseEngine(Workspace workspace, String readyText, String stopSignal) {
        super(workspace, readyText, stopSignal);
    }

    /** Adds an ordinary user, who may create, read and write tables. */
    public abstract void createLogin(String username, String password) throws SQLException;

    /** Closes the database to an ordinary user's new connections, although the password is right. */
    public abstract void refuseLogins(String username) throws SQLException;

    /** Undoes {@link #refuseLogins}. */
    public abstract void admitLogins(String username) throws SQLException;

    /** Makes the server refuse ordinary users' writes, on open connections too, as a demoted primary does; or not. */
    public abstract void setReadOnly(boolean readOnly) throws SQLException;

    /** Returns the query for the ids of a user's sessions, other than the one that asks. */
    abstract String sessionsQuery();

    abstract String killStatement(long session);

    /** Counts a user's sessions, as the server sees them. */
    public final int sessions(String username) throws SQLException {
        try (Connection admin = connect()) {
            return sessions(admin, username).size();
        }
    }

    /** Ends a user's sessions from the server's side, and waits until they are gone. */
    public final void killSessions(String username) throws SQLException {
        try (Connection admin = connect();
                Statement statement = admin.createStatement()) {
            Set<Long> doomed = sessions(admin, username);
            for (long session : doomed) {
                statement.execute(killStatement(session));
            }
            while (!Collections.disjoint(doomed, sessions(admin, username))) {
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    private Set<Long> sessions(Connection admin, String username) throws SQLException {
        try (PreparedStatement statement = admin.prepareStatement(sessionsQuery())) {
            statement.setString(1, username);
            Set<Long> ids = new HashSet<>();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    ids.add(rows.getLong(1));
                }
            }
            return ids;
        }
    }
}
