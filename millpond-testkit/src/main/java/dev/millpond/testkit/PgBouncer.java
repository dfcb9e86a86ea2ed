package dev.millpond.testkit;

import java.nio.file.Path;
import java.util.List;

/** A throwaway PgBouncer in transaction mode, from the Debian package {@code pgbouncer}. It admits the administrator. */
public final class PgBouncer extends DatabaseServer {
    private final Path program;
    private final PostgresServer target;
    private final List<String> settings;

    private PgBouncer(Path program, PostgresServer target, List<String> settings) {
        // It has nothing to save, and what its gentler signals mean depends on its version.
        super(new Workspace("pgbouncer", "postgres", "KILL"), "process up", "KILL");
        this.program = program;
        this.target = target;
        this.settings = settings;
    }

    /** Starts a PgBouncer in front of a server, with settings such as {@code "default_pool_size=1"}. */
    public static PgBouncer launch(PostgresServer target, String... settings) {
        return launched(new PgBouncer(Programs.require("pgbouncer", "pgbouncer"), target, List.of(settings)));
    }

    @Override
    public String jdbcUrl(int port) {
        return target.jdbcUrl(port);
    }

    @Override
    void install() {
        workspace.write("users", quote(username(), "\"") + " " + quote(password(), "\"") + "\n");
        workspace.write("pgbouncer.ini", """
                [databases]
                * = host=%1$s port=%2$d
                [pgbouncer]
                listen_addr = %1$s
                listen_port = %3$d
                unix_socket_dir =
                auth_type = md5
                auth_file = users
                pool_mode = transaction
                ignore_startup_parameters = extra_float_digits
                %4$s
                """.formatted(host(), target.port(), port(), String.join("\n", settings)));
    }

    @Override
    List<?> command() {
        return List.of(program, "pgbouncer.ini");
    }
}
