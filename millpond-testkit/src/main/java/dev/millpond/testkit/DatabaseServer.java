package dev.millpond.testkit;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.UUID;

/**
 * A throwaway server that speaks SQL, with one database and an administrator's login. The methods that throw
 * {@link SQLException} need its JDBC driver on the class path.
 */
public abstract sealed class DatabaseServer extends ThrowawayServer permits DatabaseEngine, PgBouncer {
    /** The same for every server in this JVM, so that one can stand in for another. */
    private static final String PASSWORD = UUID.randomUUID().toString();

    DatabaseServer(Workspace workspace, String readyText, String stopSignal) {
        super(workspace, readyText, stopSignal);
    }

    /** Returns the database's URL, with no login and no parameters. */
    public final String jdbcUrl() {
        return jdbcUrl(port());
    }

    /** Returns the database's URL by way of another loopback port, such as a {@link FaultProxy}'s. */
    public abstract String jdbcUrl(int port);

    /** Returns the administrator's name. */
    public final String username() {
        return "millpond";
    }

    /** Returns the administrator's password. */
    public final String password() {
        return PASSWORD;
    }

    /** Opens a connection as the administrator, outside any pool. */
    public final Connection connect() throws SQLException {
        return DriverManager.getConnection(jdbcUrl(), username(), password());
    }

    /** Runs statements as the administrator, on one new connection. */
    public final void execute(String... statements) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** Runs a query as the administrator, and returns the first value of its first row as text. */
    public final String query(String sql) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            if (!rows.next()) {
                throw new SQLException("No row from " + sql);
            }
            return Objects.requireNonNullElse(rows.getString(1), "NULL");
        }
    }

    static String quote(String text, String mark) {
        return mark + text.replace(mark, mark + mark) + mark;
    }
}
