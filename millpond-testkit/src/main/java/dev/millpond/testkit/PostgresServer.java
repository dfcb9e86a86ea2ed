package dev.millpond.testkit;

import java.io.File;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** A throwaway PostgreSQL, from the Debian package {@code postgresql}. It does not wait for the disk. */
public final class PostgresServer extends DatabaseEngine {
    private final Path programs;
    private final List<String> settings;

    private PostgresServer(Path programs, List<String> settings, boolean replicates) {
        super(new Workspace("postgres", "postgres", "QUIT"), "database system is ready to accept", "INT", replicates);
        this.programs = programs;
        this.settings = settings;
    }

    /** Starts a new server, with settings such as {@code "max_connections=30"}. */
    public static PostgresServer launch(String... settings) {
        return launch(false, settings);
    }

    /** Starts a new server that can have standbys, by streaming replication. */
    public static PostgresServer launchPrimary(String... settings) {
        return launch(true, settings);
    }

    private static PostgresServer launch(boolean replicates, String... settings) {
        Path initdb = Programs.require("initdb", "postgresql", debianFolders());
        return launched(new PostgresServer(Objects.requireNonNull(initdb.getParent()), List.of(settings), replicates));
    }

    /** Debian keeps each version's programs off the PATH. The newest comes first. */
    private static Path[] debianFolders() {
        File[] versions = new File("/usr/lib/postgresql").listFiles((parent, name) -> name.matches("\\d+"));
        return Stream.of(versions == null ? new File[0] : versions)
                .sorted(Comparator.comparingInt(version -> -Integer.parseInt(version.getName())))
                .map(version -> version.toPath().resolve("bin"))
                .toArray(Path[]::new);
    }

    @Override
    public String jdbcUrl(int port) {
        return "jdbc:postgresql://" + host() + ":" + port + "/postgres";
    }

    /** Adds an ordinary user, who logs in by SCRAM, may create tables, and may read and write all. */
    @Override
    public void createLogin(String username, String password) throws SQLException {
        String role = quote(username, "\"");
        execute(
                "SET password_encryption = 'scram-sha-256'",
                "CREATE ROLE " + role + " LOGIN PASSWORD " + quote(password, "'"),
                "GRANT pg_read_all_data, pg_write_all_data TO " + role,
                "GRANT ALL ON SCHEMA public TO " + role,
                "GRANT CONNECT ON DATABASE postgres TO " + role);
    }

    @Override
    public void refuseLogins(String username) throws SQLException {
        execute("REVOKE CONNECT ON DATABASE postgres FROM PUBLIC, " + quote(username, "\""));
    }

    @Override
    public void admitLogins(String username) throws SQLException {
        execute("GRANT CONNECT ON DATABASE postgres TO PUBLIC, " + quote(username, "\""));
    }

    @Override
    public void setReadOnly(boolean readOnly) throws SQLException {
        execute("ALTER SYSTEM SET default_transaction_read_only = " + readOnly, "SELECT pg_reload_conf()");
        // The server tells its open sessions before it starts another.
        String expected = readOnly ? "on" : "off";
        while (!query("SHOW default_transaction_read_only").equals(expected)) {
            LockSupport.parkNanos(1_000_000);
        }
    }

    @Override
    public PostgresServer launchStandby(String... settings) throws SQLException {
        List<String> all =
                Stream.concat(this.settings.stream(), Stream.of(settings)).toList();
        return launchedStandby(new PostgresServer(programs, all, true));
    }

    @Override
    void copyFrom(DatabaseEngine source) {
        workspace.run(
                programs.resolve("pg_basebackup"),
                "--dbname=" + connectionInfo(source),
                "--pgdata=data",
                "--write-recovery-conf",
                "--checkpoint=fast",
                "--wal-method=fetch",
                "--no-manifest",
                "--no-sync");
    }

    @Override
    void switchTo(DatabaseEngine source) throws SQLException {
        startReceiving(source);
        setReplaying(true);
    }

    @Override
    void setReplaying(boolean replaying) throws SQLException {
        execute(replaying ? "SELECT pg_wal_replay_resume()" : "SELECT pg_wal_replay_pause()");
        awaitTrue("SELECT pg_get_wal_replay_pause_state() = " + (replaying ? "'not paused'" : "'paused'"));
    }

    @Override
    void stopReceiving() throws SQLException {
        receiveFrom("");
        awaitTrue("SELECT count(*) = 0 FROM pg_stat_wal_receiver");
    }

    @Override
    void startReceiving(DatabaseEngine source) throws SQLException {
        receiveFrom(connectionInfo(source));
    }

    private void receiveFrom(String connectionInfo) throws SQLException {
        String value = quote(connectionInfo, "'");
        execute("ALTER SYSTEM SET primary_conninfo = " + value, "SELECT pg_reload_conf()");
        awaitTrue("SELECT current_setting('primary_conninfo') = " + value);
    }

    private static String connectionInfo(DatabaseEngine source) {
        return "host=%s port=%d user=%s password=%s"
                .formatted(source.host(), source.port(), source.username(), source.password());
    }

    @Override
    void becomePrimary() throws SQLException {
        execute("SELECT pg_promote(wait => false)"); // Its own wait looks only every 100 ms.
        awaitTrue("SELECT NOT pg_is_in_recovery()");
    }

    @Override
    String position() throws SQLException {
        // Only what is flushed is sent, and this commit flushes all that came before it.
        return query("SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()"
                + " ELSE pg_logical_emit_message(true, 'millpond', '') END");
    }

    @Override
    String hasAppliedQuery(String position) {
        return "SELECT pg_last_wal_replay_lsn() >= " + quote(position, "'");
    }

    @Override
    String sessionsQuery() {
        return "SELECT pid FROM pg_stat_activity WHERE usename = ? AND pid <> pg_backend_pid()";
    }

    @Override
    String killStatement(long session) {
        return "SELECT pg_terminate_backend(" + session + ")";
    }

    @Override
    void install() {
        workspace.run(
                programs.resolve("initdb"),
                "--pgdata=data",
                "--no-sync",
                "--no-locale",
                "--encoding=UTF8",
                "--auth=md5", // Costs the administrator's many logins far less than SCRAM.
                "--username=" + username(),
                "--pwfile=" + workspace.write("password", password()));
    }

    @Override
    List<?> command() {
        List<Object> command = new ArrayList<>(List.of(
                programs.resolve("postgres"),
                "-D",
                "data",
                "--listen_addresses=" + host(),
                "--port=" + port(),
                "--unix_socket_directories=",
                "--fsync=off",
                "--shared_buffers=32MB"));
        if (replicates) {
            command.addAll(List.of("--wal_keep_size=1GB", "--wal_retrieve_retry_interval=100ms"));
        }
        settings.forEach(setting -> command.add("--" + setting));
        return command;
    }
}
