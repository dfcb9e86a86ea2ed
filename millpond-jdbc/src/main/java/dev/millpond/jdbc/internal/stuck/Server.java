package dev.millpond.jdbc.internal.stuck;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How to ask each kind of server about its sessions. None of it needs a privilege. */
enum Server {
    /**
     * All of a cluster's servers share its identifier, and containers may share an address. So a standby is known by the age
     * of its statistics too, which a crash resets.
     */
    POSTGRESQL("""
            SELECT pg_catalog.pg_backend_pid(),
              pg_catalog.concat_ws(' ', system_identifier, pg_catalog.inet_server_addr(), pg_catalog.current_setting('port')),
              CASE WHEN pg_catalog.pg_is_in_recovery()
                THEN EXTRACT(epoch FROM pg_catalog.pg_stat_get_bgwriter_stat_reset_time()) END,
              (EXTRACT(epoch FROM pg_catalog.pg_postmaster_start_time()) * 1000000)::int8,
              (EXTRACT(epoch FROM pg_catalog.now()) * 1000000)::int8
            FROM pg_catalog.pg_control_system()""", "SELECT pid FROM pg_catalog.pg_stat_activity", null),

    MARIADB(mySqlIdentity("information_schema"), Server.PROCESS_LIST, "SHOW EXPLAIN FOR "),

    MYSQL(mySqlIdentity("performance_schema"), Server.PROCESS_LIST, "EXPLAIN FOR CONNECTION ");

    private static final String PROCESS_LIST = "SELECT id FROM information_schema.processlist";
    private static final int UNKNOWN_THREAD = 1094;

    private final String identity;
    private final String listing;

    /**
     * For a server that hides other users' sessions, and one's own while it runs a routine with its definer's rights: a
     * statement whose error tells a hidden session from a missing one.
     */
    private final @Nullable String naming;

    Server(String identity, String listing, @Nullable String naming) {
        this.identity = identity;
        this.listing = listing;
        this.naming = naming;
    }

    /** The uptime is counted to the start of the statement, as the time is, so their difference is exact. */
    private static String mySqlIdentity(String schema) {
        return "SELECT CONNECTION_ID(), CONCAT_WS(' ', @@hostname, @@port, @@server_id, @@datadir), NULL,"
                + " (UNIX_TIMESTAMP() - CAST(variable_value AS SIGNED)) * 1000000, UNIX_TIMESTAMP() * 1000000"
                + " FROM " + schema + ".global_status WHERE variable_name = 'UPTIME'";
    }

    /** Returns null if the server gives no answer. */
    @Nullable
    SessionId identify(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(identity)) {
            return row.next()
                    ? new SessionId(
                            row.getLong(1),
                            row.getString(2),
                            String.valueOf(row.getString(3)),
                            row.getLong(4),
                            row.getLong(5))
                    : null;
        }
    }

    /** Returns those of these sessions that the connection's server is sure it does not have. */
    Set<Long> missing(Set<Long> sessions, Connection connection, long ownSession) throws SQLException {
        Set<Long> unlisted = new HashSet<>(sessions);
        unlisted.add(ownSession);
        try (Statement statement = connection.createStatement()) {
            try (ResultSet rows = statement.executeQuery(listing)) {
                while (rows.next()) {
                    unlisted.remove(rows.getLong(1));
                }
            }
            if (unlisted.contains(ownSession)) {
                return Set.of(); // A list that lacks even the one who asks proves nothing.
            }
            unlisted.removeIf(session -> !deniesKnowing(statement, session));
            return unlisted;
        }
    }

    private boolean deniesKnowing(Statement statement, long session) {
        if (naming == null) {
            return true;
        }
        try {
            statement.execute(naming + session);
            return false;
        } catch (SQLException refusal) {
            return refusal.getErrorCode() == UNKNOWN_THREAD;
        }
    }
}
