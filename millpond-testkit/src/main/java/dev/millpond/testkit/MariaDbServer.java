package dev.millpond.testkit;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * A throwaway MariaDB, from the Debian package {@code mariadb-server}, with the database {@code test}. It does not wait
 * for the disk.
 */
public final class MariaDbServer extends DatabaseEngine {
    private final Path installer;
    private final Path server;
    private final List<String> settings;

    private MariaDbServer(Path installer, Path server, List<String> settings) {
        super(new Workspace("mariadb", "mysql", "KILL"), "ready for connections", "TERM");
        this.installer = installer;
        this.server = server;
        this.settings = settings;
    }

    /** Starts a new server, with settings such as {@code "max_connections=30"}. */
    public static MariaDbServer launch(String... settings) {
        return launched(new MariaDbServer(
                Programs.require("mariadb-install-db", "mariadb-server"),
                Programs.require("mariadbd", "mariadb-server"),
                List.of(settings)));
    }

    @Override
    public String jdbcUrl(int port) {
        return "jdbc:mariadb://" + host() + ":" + port + "/test";
    }

    /** Returns the database's URL for MySQL Connector/J. */
    public String mysqlUrl() {
        return jdbcUrl().replace("jdbc:mariadb:", "jdbc:mysql:");
    }

    /** Adds an ordinary user, who has all rights in the database {@code test}. */
    @Override
    public void createLogin(String username, String password) throws SQLException {
        String user = quote(username, "`");
        execute(
                "SET sql_mode = 'NO_BACKSLASH_ESCAPES'",
                "CREATE USER " + user + " IDENTIFIED BY " + quote(password, "'"),
                "GRANT ALL ON test.* TO " + user);
    }

    @Override
    public void refuseLogins(String username) throws SQLException {
        execute("REVOKE ALL ON test.* FROM " + quote(username, "`"));
    }

    @Override
    public void admitLogins(String username) throws SQLException {
        execute("GRANT ALL ON test.* TO " + quote(username, "`"));
    }

    @Override
    public void setReadOnly(boolean readOnly) throws SQLException {
        execute("SET GLOBAL read_only = " + readOnly);
    }

    @Override
    String sessionsQuery() {
        return "SELECT id FROM information_schema.processlist WHERE user = ? AND id <> connection_id()";
    }

    @Override
    String killStatement(long session) {
        // The handler is for a session that has ended by itself meanwhile.
        return "BEGIN NOT ATOMIC DECLARE CONTINUE HANDLER FOR 1094 BEGIN END; KILL " + session + "; END";
    }

    @Override
    void install() {
        workspace.run(commandOf(installer, "--skip-test-db").toArray());
        workspace.write("init.sql", """
                CREATE DATABASE IF NOT EXISTS test;
                CREATE USER IF NOT EXISTS '%1$s' IDENTIFIED BY '%2$s';
                GRANT ALL ON *.* TO '%1$s' WITH GRANT OPTION;
                """.formatted(username(), password()));
    }

    @Override
    List<?> command() {
        List<Object> command = commandOf(
                server,
                "--bind-address=" + host(),
                "--port=" + port(),
                "--socket=" + workspace.path("socket"),
                "--pid-file=" + workspace.path("pid"),
                "--init-file=" + workspace.path("init.sql"),
                "--character-set-server=utf8mb4");
        settings.forEach(setting -> command.add("--" + setting));
        return command;
    }

    private List<Object> commandOf(Path program, String... options) {
        List<Object> command = new ArrayList<>(List.of(
                program,
                "--no-defaults",
                "--datadir=" + workspace.path("data"),
                "--tmpdir=" + workspace.path(""), // A starting server deletes the temporary tables that it finds.
                "--skip-name-resolve",
                "--debug-no-sync",
                "--innodb-buffer-pool-size=32M",
                "--innodb-log-file-size=8M",
                "--innodb-flush-log-at-trx-commit=2",
                "--innodb-use-native-aio=0"));
        command.addAll(List.of(options));
        return command;
    }
}
