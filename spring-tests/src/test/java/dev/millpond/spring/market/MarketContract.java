package dev.millpond.spring.market;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.ServerStats;
import dev.millpond.testkit.DatabaseEngine;
import dev.millpond.testkit.FaultProxy;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** What holds for the market on any replicated database. It starts, and runs, with one of its two replicas down. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class MarketContract {
    private final HttpClient client = HttpClient.newHttpClient();

    DatabaseEngine primary;
    DatabaseEngine standby;
    FaultProxy absent;
    ConfigurableApplicationContext context;
    MillpondDataSource pool;

    void start(DatabaseEngine launched, String... properties) throws SQLException {
        primary = launched;
        primary.createLogin("shop", "hunter2");
        standby = primary.launchStandby();
        absent = FaultProxy.to(standby.port());
        absent.refuse();
        List<String> arguments = new ArrayList<>(List.of(
                "--spring.config.name=market",
                "--db.primary=" + primary.jdbcUrl(),
                "--db.replica=" + standby.jdbcUrl() + "?password=hunter2",
                "--db.absent=" + standby.jdbcUrl(absent.port())));
        arguments.addAll(List.of(properties));
        context = SpringApplication.run(Market.class, arguments.toArray(String[]::new));
        pool = context.getBean(MillpondDataSource.class);
        context.getBean(Stalls.class).save(new Stall("first"));
        standby.awaitCaughtUp();
    }

    @AfterAll
    void stop() {
        try (DatabaseEngine one = primary;
                DatabaseEngine two = standby;
                FaultProxy three = absent;
                ConfigurableApplicationContext application = context) {
            // Closes all.
        }
    }

    static ConditionFactory await() {
        return Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofMinutes(1));
    }

    HttpResponse<String> send(String method, String path, String cookie) {
        String address = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
        HttpRequest request = HttpRequest.newBuilder(URI.create(address + path))
                .header("Cookie", cookie)
                .method(method, BodyPublishers.noBody())
                .build();
        return client.sendAsync(request, BodyHandlers.ofString()).join();
    }

    String answer(String method, String path) {
        HttpResponse<String> response = send(method, path, "none=0");
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body();
    }

    ServerStats replica() {
        return pool.servers().get(1);
    }

    /** Waits until a request's read and then its write have gone to their servers. No try may fail. */
    void awaitATour(String query, String tenant) {
        String expected = standby.port() + tenant + " " + primary.port() + tenant + " false tea";
        await().until(() -> answer("POST", "/tours/" + UUID.randomUUID() + query), expected::equals);
    }

    @Test
    void oneRequestReadsOnTheReplicaWritesOnThePrimaryAndLoadsLazily() {
        awaitATour("", "");
    }

    @Test
    void aRepositorysOwnReadsGoToTheReplicaOnceItHasTheThreadsWrites() throws SQLException {
        Stalls stalls = context.getBean(Stalls.class);
        standby.pauseReplay();
        try {
            stalls.save(new Stall("own"));
            assertThat(stalls.existsById("own")).isTrue();
            assertThat(context.getBean(Clerk.class).read("SELECT count(*) FROM stall WHERE name = 'own'"))
                    .isEqualTo("1");
        } finally {
            standby.resumeReplay();
        }
        long before = replica().reads();
        await().until(() -> {
            assertThat(stalls.existsById("own")).isTrue();
            return replica().reads() > before;
        });
    }

    @Test
    void aCookieCarriesAWriteToTheNextRequest() throws SQLException {
        pool.setReadYourWrites(false); // As if each request came to another process.
        standby.pauseReplay();
        try {
            String cookie = send("POST", "/stalls/late", "none=0")
                    .headers()
                    .firstValue("Set-Cookie")
                    .orElseThrow()
                    .split(";", -1)[0];

            await().until(() -> answer("GET", "/stalls/late"), "false"::equals);
            HttpResponse<String> read = send("GET", "/stalls/late", cookie);
            assertThat(read.body()).isEqualTo("true");
            assertThat(read.headers().firstValue("Set-Cookie")).isEmpty();
            assertThat(send("GET", "/stalls/first", "written=junk").body()).isEqualTo("true");

            standby.resumeReplay();
            long before = replica().reads();
            await().until(() -> {
                assertThat(send("GET", "/stalls/late", cookie).body()).isEqualTo("true");
                return replica().reads() > before;
            });
        } finally {
            standby.resumeReplay();
            pool.setReadYourWrites(true);
        }
    }
}
