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

    private PostgresServer(Path programs, List<String> settings) {
        super(new Workspace("postgres", "postgres", "QUIT"), "database system is ready to accept", "INT");
        this.programs = programs;
        this.settings = settings;
    }

    /** Starts a new server, with settings such as {@code "max_connections=30"}. */
    public static PostgresServer launch(String... settings) {
        Path initdb = Programs.require("initdb", "postgresql", debianFolders());
        return launched(new PostgresServer(Objects.requireNonNull(initdb.getParent()), List.of(settings)));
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
        settings.forEach(setting -> command.add("--" + setting));
        return command;
    }
}
