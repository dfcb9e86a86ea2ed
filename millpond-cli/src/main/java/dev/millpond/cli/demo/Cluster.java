package dev.millpond.cli.demo;

import dev.millpond.cli.shell.CommandFailure;
import dev.millpond.cli.sql.Database;
import dev.millpond.testkit.PostgresServer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.opentest4j.TestAbortedException;

/** A throwaway PostgreSQL primary and two standbys on loopback, numbered from 0 in that order. */
final class Cluster implements AutoCloseable {
    static final String WRITE = "INSERT INTO orders (customer, total) VALUES (7, 10)";
    static final int SIZE = 3;

    private static final String USER = "demo";

    private final String password = UUID.randomUUID().toString();
    private final List<PostgresServer> servers = new ArrayList<>();

    /** Returns the letter by which the demo calls a server. */
    static String letter(int server) {
        return Character.toString('A' + server);
    }

    void start(Supplier<PostgresServer> launcher) {
        try {
            PostgresServer primary = launcher.get();
            servers.add(primary);
            primary.createLogin(USER, password);
            primary.execute(
                    "CREATE TABLE orders (id SERIAL PRIMARY KEY, customer INT, total DECIMAL(8, 2))",
                    "INSERT INTO orders (customer, total) SELECT x % 50, x * 37 % 200 FROM generate_series(1, 1000) x",
                    "CREATE INDEX ON orders (customer)");
            while (servers.size() < SIZE) {
                servers.add(primary.launchStandby());
            }
        } catch (TestAbortedException missing) {
            throw new CommandFailure("--cluster needs PostgreSQL's server on this machine", missing);
        } catch (SQLException | RuntimeException e) {
            throw new CommandFailure("the demo could not start PostgreSQL", e);
        }
    }

    Database database() {
        return new Database(server(0).jdbcUrl(), USER, password);
    }

    List<String> replicaUrls() {
        return servers.stream().skip(1).map(PostgresServer::jdbcUrl).toList();
    }

    PostgresServer server(int number) {
        return servers.get(number);
    }

    /** Returns the standby that has received more, since the other can follow only that one. */
    int furthestStandby() throws SQLException {
        return received(2) > received(1) ? 2 : 1;
    }

    private long received(int standby) throws SQLException {
        return Long.parseLong(server(standby).query("SELECT pg_last_wal_receive_lsn() - '0/0'"));
    }

    @Override
    public void close() {
        servers.forEach(PostgresServer::close);
    }
}
