package dev.millpond.jdbc.internal.fleet;

import dev.millpond.jdbc.internal.session.Session;
import dev.millpond.jdbc.internal.vendor.Dialect;
import dev.millpond.jdbc.internal.vendor.Dialects;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The place on a server where members show their entries, as one session sees it. An entry is part of its session's state, so it
 * needs no table and no privilege, works on a read-only server, and ends with the session. Not thread-safe.
 */
abstract sealed class Board permits PostgresBoard, MySqlBoard {
    static final String OTHER_DATABASE = "it works only on PostgreSQL, MariaDB and MySQL";

    private static final Dialect POSTGRES = Dialects.of("PostgreSQL");
    private static final Dialect MYSQL = Dialects.of("MySQL");

    final Connection connection;

    /** The id of this session. */
    final long self;

    private final String selfQuery;
    private final String rollQuery;
    private int limit;
    private @Nullable Entry shown;

    /**
     * Makes a board.
     *
     * @param selfQuery gives the session's id and the user's limit
     * @param rollQuery gives for each of the user's sessions its id, its milliseconds of silence, and any entry as text
     */
    Board(Connection connection, String selfQuery, String rollQuery) throws SQLException {
        this.connection = connection;
        this.selfQuery = selfQuery;
        this.rollQuery = rollQuery;
        this.self = readSelf();
    }

    /** Notes the limit, and returns the session's id. */
    private long readSelf() throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(selfQuery)) {
            row.next();
            limit = row.getInt(2);
            return row.getLong(1);
        }
    }

    /** Returns the most sessions that the server admits of this user. It asks again while that lowers the budget. */
    final int limitFor(int budget) throws SQLException {
        if (limit <= budget) {
            var unused = readSelf();
        }
        return limit;
    }

    static boolean existsOn(Dialect dialect) {
        return dialect.equals(POSTGRES) || dialect.equals(MYSQL);
    }

    /** Throws an error that {@link #isRefusal} recognises if this session cannot have a board. It sends nothing. */
    static void requireOneFor(Session session) throws SQLException {
        if (!existsOn(session.dialect())) {
            throw new SQLFeatureNotSupportedException(OTHER_DATABASE, "0A000");
        }
        if (session.isBehindPooler()) {
            throw new SQLFeatureNotSupportedException(
                    "a pooler such as PgBouncer is in between, so the server's sessions are not the pools' connections",
                    "0A000");
        }
    }

    static Board of(Session session) throws SQLException {
        return session.dialect().equals(POSTGRES) ? PostgresBoard.of(session.raw()) : new MySqlBoard(session.raw());
    }

    /** Tells whether the server will not run a statement, which a new session would not mend. */
    static boolean isRefusal(SQLException failure) {
        return String.valueOf(failure.getSQLState()).matches("(42|0A)...");
    }

    /** Tells whether the connection leads to a place that can have no board, whatever the user is granted. */
    static boolean isImpossible(SQLException failure) {
        return "0A000".equals(failure.getSQLState());
    }

    /** Shows this member's entry, and reads all. */
    final Roll exchange(Entry own) throws SQLException {
        if (!own.equals(shown)) {
            show(own);
            shown = own;
        }
        int sessions = 0;
        List<Roll.Row> members = new ArrayList<>();
        try (PreparedStatement statement = connection.prepareStatement(rollQuery);
                ResultSet rows = statement.executeQuery()) {
            for (; rows.next(); sessions++) {
                long id = rows.getLong(1);
                long silence = id == self ? 0 : TimeUnit.MILLISECONDS.toNanos(rows.getLong(2));
                String text = rows.getString(3);
                Entry entry = text == null ? null : parse(text);
                if (entry != null && entry.isSound()) {
                    members.add(new Roll.Row(id, silence, entry));
                }
            }
        }
        if (members.stream().noneMatch(row -> row.id() == self)) {
            throw new SQLFeatureNotSupportedException(
                    "the server does not show the pool's own entry, so a proxy may be in between", "0A000");
        }
        return new Roll(sessions, members);
    }

    /** Replaces this session's entry, so that no reader sees a mix of the old and the new. */
    abstract void show(Entry own) throws SQLException;

    /** Returns null for text that is no entry. */
    abstract @Nullable Entry parse(String text);
}
