package dev.millpond.spring.shop;

import dev.millpond.testkit.PostgresServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** The shop on a loopback port, and its customers' client. */
final class RunningShop implements AutoCloseable {
    private final HttpClient client = HttpClient.newHttpClient();
    private final ConfigurableApplicationContext context;
    private final String address;

    RunningShop(PostgresServer database) {
        context = SpringApplication.run(
                Shop.class,
                "--spring.config.name=shop",
                "--db.url=" + database.jdbcUrl(),
                "--db.username=" + database.username(),
                "--db.password=" + database.password());
        address = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
    }

    ConfigurableApplicationContext context() {
        return context;
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    HttpResponse<String> get(String path) {
        return send("GET", path).join();
    }

    CompletableFuture<Integer> post(String path) {
        return send("POST", path).thenApply(HttpResponse::statusCode);
    }

    private CompletableFuture<HttpResponse<String>> send(String method, String path) {
        var request = HttpRequest.newBuilder(URI.create(address + path)).method(method, BodyPublishers.noBody());
        return client.sendAsync(request.build(), BodyHandlers.ofString());
    }

    @Override
    public void close() {
        context.close();
    }
}
