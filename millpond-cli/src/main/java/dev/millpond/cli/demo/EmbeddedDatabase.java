package dev.millpond.cli.demo;

import dev.millpond.cli.sql.Database;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import org.h2.tools.Server;

/** An H2 server on loopback that can be stopped and started again. Its data lives in memory, and outlasts a stop. */
final class EmbeddedDatabase implements AutoCloseable {
    static final String QUERY = "SELECT COUNT(*), SUM(total) FROM orders WHERE customer = 7";

    private static final String USER = "demo";
    private static final String NAME = "mem:shop";

    private final String password = UUID.randomUUID().toString();
    private final Connection keeper;
    private final int port;
    private Server server;

    EmbeddedDatabase() throws SQLException {
        // H2's only way to choose an address. It is read once, when H2 first loads.
        System.setProperty("h2.bindAddress", QueryService.LOOPBACK);
        keeper = DriverManager.getConnection("jdbc:h2:" + NAME + ";DB_CLOSE_ON_EXIT=FALSE", USER, password);
        try (Statement statement = keeper.createStatement()) {
            statement.execute("CREATE TABLE orders (id INT PRIMARY KEY, customer INT, total DECIMAL(8, 2))"
                    + " AS SELECT X, MOD(X, 50), MOD(X * 37, 200) FROM SYSTEM_RANGE(1, 1000)");
            statement.execute("CREATE INDEX ON orders (customer)");
        }
        server = listen(0);
        port = server.getPort();
    }

    Database database() {
        return new Database("jdbc:h2:tcp://" + QueryService.LOOPBACK + ":" + port + "/shop", USER, password);
    }

    /** Closes the port and cuts every connection. */
    synchronized void stop() {
        server.stop();
    }

    synchronized void start() throws SQLException {
        server = listen(port);
    }

    /** With a key, the server opens this database alone, and none of the user's files. */
    private static Server listen(int port) throws SQLException {
        return Server.createTcpServer("-tcpPort", String.valueOf(port), "-tcpDaemon", "-key", "shop", NAME)
                .start();
    }

    @Override
    public void close() throws SQLException {
        stop();
        keeper.close();
    }
}
