package dev.millpond.testkit;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A database server that holds data itself, with the faults that its administrator can cause. One that was started by
 * {@code launchPrimary} can have standbys. The methods that are only for a standby throw {@link IllegalStateException}
 * on any other server.
 */
public abstract sealed class DatabaseEngine extends DatabaseServer permits MariaDbServer, PostgresServer {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** Whether it keeps the log that standbys need. */
    final boolean replicates;

    /** The server that it follows, while it is a standby. */
    volatile @Nullable DatabaseEngine primary;

    DatabaseEngine(Workspace workspace, String readyText, String stopSignal, boolean replicates) {
        super(workspace, readyText, stopSignal);
        this.replicates = replicates;
    }

    /** Adds an ordinary user, who may create, read and write tables, and has no privilege over the server. */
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

    /**
     * Starts a read-only standby of this server, and waits until it has caught up. It has this server's settings, and
     * then those given. Logins and tables reach it by replication. Close it as any server.
     *
     * @throws IllegalStateException unless this server, or the one that it descends from, came from {@code launchPrimary}
     */
    public abstract DatabaseEngine launchStandby(String... settings) throws SQLException;

    /** Makes this standby stop applying changes, until {@link #resumeReplay} or a restart. It still receives them. */
    public final void pauseReplay() throws SQLException {
        requireStandby();
        setReplaying(false);
    }

    /** Undoes {@link #pauseReplay}. */
    public final void resumeReplay() throws SQLException {
        requireStandby();
        setReplaying(true);
    }

    /** Makes this standby stop receiving changes, until {@link #restoreLink} or, on MariaDB, a restart. */
    public final void cutLink() throws SQLException {
        requireStandby();
        stopReceiving();
    }

    /** Undoes {@link #cutLink}. */
    public final void restoreLink() throws SQLException {
        startReceiving(requireStandby());
    }

    /**
     * Waits until this standby has applied all that its primary had committed at this call. On PostgreSQL that adds a
     * record to the primary's log.
     *
     * @throws IllegalStateException if it takes over a minute
     */
    public final void awaitCaughtUp() throws SQLException {
        awaitTrue(hasAppliedQuery(requireStandby().position()));
    }

    /**
     * Makes this standby apply what it has received and become writable. Its sessions stay open. The old primary is not
     * told, and takes writes until you stop it or make it read-only.
     */
    public final synchronized void promote() throws SQLException {
        requireStandby();
        becomePrimary();
        primary = null;
    }

    /**
     * Makes this server a standby of another, and ends any pause or cut. A standby keeps its sessions and its data, so it
     * must not be ahead of the other. A former primary, running or not, loses both and starts again as a copy.
     */
    public final synchronized void follow(DatabaseEngine other) throws SQLException {
        if (other.equals(this) || !other.getClass().equals(getClass())) {
            throw new IllegalArgumentException("A server can only follow another of its own kind");
        }
        if (!replicates || !other.replicates) {
            throw new IllegalStateException("Replication needs a server that was started by launchPrimary");
        }
        boolean wasStandby = primary != null;
        primary = other;
        if (!wasStandby) {
            kill();
            workspace.run("rm", "-rf", "data");
            copyFrom(other);
            start();
        }
        switchTo(other);
    }

    /** Starts a server whose folder is still empty as a standby of this one. */
    final <S extends DatabaseEngine> S launchedStandby(S standby) throws SQLException {
        try {
            standby.follow(this);
            standby.awaitCaughtUp();
            return standby;
        } catch (SQLException | RuntimeException failure) {
            standby.close();
            throw failure;
        }
    }

    /** Fills the folder {@code data} so that the server starts as a standby that can follow the source. */
    abstract void copyFrom(DatabaseEngine source);

    abstract void switchTo(DatabaseEngine source) throws SQLException;

    abstract void setReplaying(boolean replaying) throws SQLException;

    abstract void stopReceiving() throws SQLException;

    abstract void startReceiving(DatabaseEngine source) throws SQLException;

    abstract void becomePrimary() throws SQLException;

    /** Returns a place in the log that is past every commit so far, and that a standby will reach. */
    abstract String position() throws SQLException;

    abstract String hasAppliedQuery(String position);

    /** Repeats a query until it gives true. */
    final void awaitTrue(String sql) throws SQLException {
        long start = System.nanoTime();
        try (Connection admin = connect();
                Statement statement = admin.createStatement()) {
            while (System.nanoTime() - start < PATIENCE.toNanos()) {
                try (ResultSet rows = statement.executeQuery(sql)) {
                    if (rows.next() && rows.getBoolean(1)) {
                        return;
                    }
                }
                LockSupport.parkNanos(2_000_000);
            }
        }
        throw new IllegalStateException("Gave up waiting for " + sql + ":\n" + log());
    }

    private DatabaseEngine requireStandby() {
        DatabaseEngine followed = primary;
        if (followed == null) {
            throw new IllegalStateException("The server on port " + port() + " is not a standby");
        }
        return followed;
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
