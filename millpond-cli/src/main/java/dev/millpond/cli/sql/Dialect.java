package dev.millpond.cli.sql;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.regex.Pattern;

/** How a database is kept from writing. SQL does it, because drivers may ignore {@code setReadOnly}. */
enum Dialect {
    /** PostgreSQL and Oracle. */
    STANDARD {
        @Override
        void beginReadOnly(Statement statement) throws SQLException {
            statement.execute("SET TRANSACTION READ ONLY");
        }
    },
    /** MySQL and MariaDB. */
    MYSQL {
        @Override
        void beginReadOnly(Statement statement) throws SQLException {
            statement.execute("START TRANSACTION READ ONLY");
        }

        @Override
        Optional<String> tableWithoutRollback(Connection connection, String sql) throws SQLException {
            try (Statement statement = connection.createStatement();
                    ResultSet tables = statement.executeQuery("""
                            SELECT t.table_name, t.table_schema, t.table_schema = DATABASE()
                            FROM information_schema.tables t JOIN information_schema.engines e ON e.engine = t.engine
                            WHERE e.transactions <> 'YES'""")) {
                while (tables.next()) {
                    String table = tables.getString(1);
                    if (names(sql, table) && (tables.getBoolean(3) || names(sql, tables.getString(2)))) {
                        return Optional.of(table);
                    }
                }
                return Optional.empty();
            }
        }
    },
    /** H2, SQLite, SQL Server and the unknown, which have no read-only transactions to rely on. */
    OTHER;

    static Dialect of(Connection connection) throws SQLException {
        return switch (connection.getMetaData().getDatabaseProductName()) {
            case "PostgreSQL", "Oracle" -> STANDARD;
            case "MySQL", "MariaDB" -> MYSQL;
            default -> OTHER;
        };
    }

    /** Begins a transaction in which the server refuses writes, if it can. */
    void beginReadOnly(Statement statement) throws SQLException {}

    /** Finds a table that the SQL names and whose changes a rollback would leave in place. */
    Optional<String> tableWithoutRollback(Connection connection, String sql) throws SQLException {
        return Optional.empty();
    }

    private static boolean names(String sql, String name) {
        return Pattern.compile("(?iU)(?<!\\w)" + Pattern.quote(name) + "(?!\\w)")
                .matcher(sql)
                .find();
    }
}
