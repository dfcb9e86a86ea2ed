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
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The service under test: each HTTP request runs on the thread pool, and queries through the connection pool. */
final class QueryService implements AutoCloseable {
    static final String LOOPBACK = "127.0.0.1";

    /** Stands in for the rest of a real request. Without it, one connection would serve the whole peak. */
    static final Duration WORK = Duration.ofMillis(80);

    /** One request in so many writes, if any does. */
    static final int WRITE_EVERY = 10;

    private static final int BACKLOG = 1024;

    private final DataSource connections;
    private final Query query;
    private final @Nullable Query write;
    private final AtomicLong requests = new AtomicLong();
    private final HttpServer server;
    private final Latencies waits = new Latencies();
    private volatile @Nullable Exception lastError;

    /** Takes a write only for a data source that has replicas. */
    @SuppressWarnings("AddressSelection") // The address is a literal.
    QueryService(Executor threads, DataSource connections, Query query, @Nullable Query write) throws IOException {
        this.connections = connections;
        this.query = query;
        this.write = write;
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
            Query chosen = write != null && requests.incrementAndGet() % WRITE_EVERY == 0 ? write : query;
            try (Connection connection = borrow(chosen.equals(query))) {
                long rows = chosen.run(connection);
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

    private Connection borrow(boolean reads) throws SQLException {
        long start = System.nanoTime();
        try {
            return write == null ? connections.getConnection() : bound(connections.getConnection(), reads);
        } finally {
            waits.recordSince(start);
        }
    }

    /** A routed connection waits for a server at its first use, so that is part of the borrow. */
    private static Connection bound(Connection connection, boolean reads) throws SQLException {
        try {
            connection.setReadOnly(reads);
            connection.createStatement().close();
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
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
