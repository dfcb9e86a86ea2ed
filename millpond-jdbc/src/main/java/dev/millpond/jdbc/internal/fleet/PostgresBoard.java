package dev.millpond.jdbc.internal.fleet;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Shows an entry as the session's {@code application_name}, which the user's sessions in every database can read. */
final class PostgresBoard extends Board {
    private static final Pattern ENTRY =
            Pattern.compile(Entry.FORMAT + " budget=(\\d{1,5}) floor=(\\d{1,4}) wants=(\\d{1,4}) has=(\\d{1,4})");

    private static final String SELF = """
            SELECT pg_catalog.pg_backend_pid(), least(
                CASE WHEN NOT rolsuper THEN nullif(rolconnlimit, -1) END,
                pg_catalog.current_setting('max_connections')::int
                    - pg_catalog.current_setting('superuser_reserved_connections')::int)
            FROM pg_catalog.pg_roles WHERE rolname = session_user""";

    /** The workers of a parallel query are listed under its user, but count against no limit of connections. */
    private static final String ROLL = """
            SELECT pid, (extract(epoch FROM pg_catalog.now() - state_change) * 1000)::bigint, application_name
            FROM pg_catalog.pg_stat_activity WHERE usename = session_user AND backend_type = 'client backend'""";

    private PostgresBoard(Connection connection) throws SQLException {
        super(connection, SELF, ROLL);
    }

    static PostgresBoard of(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(
                    "SET ROLE NONE"); // A role that the user takes by default may not see the user's sessions.
        }
        return new PostgresBoard(connection);
    }

    @Override
    void show(Entry own) throws SQLException {
        try (PreparedStatement statement =
                connection.prepareStatement("SELECT pg_catalog.set_config('application_name', ?, false)")) {
            statement.setString(
                    1,
                    Entry.FORMAT + " budget=" + own.budget() + " floor=" + own.floor() + " wants=" + own.wants()
                            + " has=" + own.has());
            statement.execute();
        }
    }

    @Override
    @Nullable
    Entry parse(String text) {
        Matcher fields = ENTRY.matcher(text);
        return fields.matches()
                ? new Entry(number(fields, 1), number(fields, 2), number(fields, 3), number(fields, 4))
                : null;
    }

    private static int number(Matcher fields, int group) {
        return Integer.parseInt(fields.group(group));
    }
}
