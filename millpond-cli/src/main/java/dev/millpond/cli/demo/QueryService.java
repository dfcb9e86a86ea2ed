package dev.millpond.cli.demo;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.millpond.cli.shell.Latencies;
import dev.millpond.cli.sql.Query;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The service under test: each HTTP request runs on the thread pool, and queries through the connection pool. */
final class QueryService implements AutoCloseable {
    static final String LOOPBACK = "127.0.0.1";

    /** Stands in for the rest of a real request. Without it, one connection would serve the whole peak. */
    static final Duration WORK = Duration.ofMillis(80);

    private static final int BACKLOG = 1024;

    private final DataSource connections;
    private final Query query;
    private final HttpServer server;
    private final Latencies waits = new Latencies();
    private volatile @Nullable Exception lastError;

    @SuppressWarnings("AddressSelection") // The address is a literal.
    QueryService(Executor threads, DataSource connections, Query query) throws IOException {
        this.connections = connections;
        this.query = query;
        // Otherwise Nagle's algorithm adds 40 ms to every response.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        server = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), BACKLOG);
        server.setExecutor(threads);
        server.createContext("/query", this::serve);
        server.start();
    }

    URI address() {
        return URI.create("http://" + LOOPBACK + ":" + server.getAddress().getPort() + "/query");
    }

    /** Returns how long requests waited for a connection. */
    Latencies waits() {
        return waits;
    }

    Optional<Exception> lastError() {
        return Optional.ofNullable(lastError);
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            try (Connection connection = borrow()) {
                long rows = query.run(connection);
                Thread.sleep(WORK.toMillis());
                respond(exchange, HttpURLConnection.HTTP_OK, "rows: " + rows);
            } catch (SQLException e) {
                lastError = e;
                respond(exchange, HttpURLConnection.HTTP_UNAVAILABLE, "unavailable");
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private Connection borrow() throws SQLException {
        long start = System.nanoTime();
        try {
            return connections.getConnection();
        } finally {
            waits.recordSince(start);
        }
    }

    private static void respond(HttpExchange exchange, int status, String text) throws IOException {
        byte[] body = (text + "\n").getBytes(StandardCharsets.UTF_8);
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }

    @Override
    public void close() {
        server.stop(0);
        query.cancelRunning();
    }
}
