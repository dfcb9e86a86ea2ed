package dev.millpond.testkit;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A throwaway MariaDB, from the Debian package {@code mariadb-server}, with the database {@code test}. It does not wait
 * for the disk.
 */
public final class MariaDbServer extends DatabaseEngine {
    private static final AtomicInteger SERVER_IDS = new AtomicInteger();

    private final Path installer;
    private final Path server;
    private final List<String> settings;
    private int serverId = SERVER_IDS.incrementAndGet();

    private MariaDbServer(Path installer, Path server, List<String> settings, boolean replicates) {
        super(new Workspace("mariadb", "mysql", "KILL"), "ready for connections", "TERM", replicates);
        this.installer = installer;
        this.server = server;
        this.settings = settings;
    }

    /** Starts a new server, with settings such as {@code "max_connections=30"}. */
    public static MariaDbServer launch(String... settings) {
        return launch(false, settings);
    }

    /** Starts a new server that can have standbys, by GTID replication. It keeps a binary log. */
    public static MariaDbServer launchPrimary(String... settings) {
        return launch(true, settings);
    }

    private static MariaDbServer launch(boolean replicates, String... settings) {
        return launched(new MariaDbServer(
                Programs.require("mariadb-install-db", "mariadb-server"),
                Programs.require("mariadbd", "mariadb-server"),
                List.of(settings),
                replicates));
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
    public MariaDbServer launchStandby(String... settings) throws SQLException {
        List<String> all =
                Stream.concat(this.settings.stream(), Stream.of(settings)).toList();
        return launchedStandby(new MariaDbServer(installer, server, all, true));
    }

    /** Copying a new installation is far quicker than installing. The source's binary log has all that came since. */
    @Override
    void copyFrom(DatabaseEngine source) {
        serverId = SERVER_IDS.incrementAndGet(); // Or a former primary would skip the changes that it once made.
        workspace.run("cp", "-R", source.workspace.path("installed"), ".");
        workspace.run("cp", "-R", "installed", "data");
        writeInitFile();
    }

    @Override
    void switchTo(DatabaseEngine source) throws SQLException {
        execute(
                "STOP SLAVE",
                """
                CHANGE MASTER TO master_host = '%s', master_port = %d, master_user = '%s', master_password = '%s',
                master_use_gtid = slave_pos, master_connect_retry = 1
                """.formatted(source.host(), source.port(), source.username(), source.password()),
                "START SLAVE");
    }

    @Override
    void setReplaying(boolean replaying) throws SQLException {
        execute(replaying ? "START SLAVE SQL_THREAD" : "STOP SLAVE SQL_THREAD");
    }

    @Override
    void stopReceiving() throws SQLException {
        execute("STOP SLAVE IO_THREAD");
    }

    @Override
    void startReceiving(DatabaseEngine source) throws SQLException {
        execute("START SLAVE IO_THREAD");
    }

    @Override
    void becomePrimary() throws SQLException {
        // In this order, since a standby with both threads stopped drops what it has received.
        setReplaying(true);
        stopReceiving();
        awaitTrue(hasAppliedQuery(receivedPosition()));
        execute("STOP SLAVE", "RESET SLAVE ALL");
        setReadOnly(false);
    }

    private String receivedPosition() throws SQLException {
        try (Connection admin = connect();
                Statement statement = admin.createStatement();
                ResultSet status = statement.executeQuery("SHOW SLAVE STATUS")) {
            status.next();
            return status.getString("Gtid_IO_Pos");
        }
    }

    @Override
    String position() throws SQLException {
        return query("SELECT @@gtid_binlog_pos");
    }

    @Override
    String hasAppliedQuery(String position) {
        return "SELECT master_gtid_wait(" + quote(position, "'") + ", 1) = 0";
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
        if (replicates) {
            workspace.run("cp", "-R", "data", "installed");
        }
        writeInitFile();
    }

    private void writeInitFile() {
        workspace.write("init.sql", """
                SET sql_log_bin = 0;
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
        if (replicates) {
            command.addAll(List.of(
                    "--server-id=" + serverId,
                    "--log-bin=binlog",
                    "--relay-log=relay",
                    "--log-slave-updates",
                    "--log-bin-trust-function-creators",
                    "--read-only=" + (primary == null ? "OFF" : "ON")));
        }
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
