package dev.millpond.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.millpond.manager.PoolManager;
import dev.millpond.pool.Pool;
import dev.millpond.pool.RemoteFactory;
import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.Loopback;
import dev.millpond.testkit.ManualClock;
import dev.millpond.testkit.RedisServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Handshakes, pings, and servers and settings that are wrong. */
class ConnectingTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    @AutoClose
    private final RedisServer redis = RedisServer.launch("requirepass hunter2");

    @AutoClose
    private final FaultProxy proxy = FaultProxy.to(redis.port());

    private SocketPoolBuilder login(String command) {
        return SocketPoolBuilder.to(Loopback.HOST, proxy.port())
                .handshake(command + "\r\n")
                .handshakeReply("+OK\r\n")
                .loginRefusal("-WRONGPASS");
    }

    @Test
    void aWrongLoginIsRetriedRarely() {
        RemoteFactory<PooledSocket> factory = login("AUTH hunter3").factory();
        Throwable failure = catchThrowable(factory::create);

        assertThat(failure).hasMessage("The server refused the login in the handshake");
        assertThat(factory.refusal(failure)).isEqualTo(Refusal.CREDENTIALS);
        await().atMost(PATIENCE).until(() -> proxy.openConnections() == 0);
    }

    @Test
    void aReplyThatQuotesThePasswordIsNotShown() {
        RemoteFactory<PooledSocket> factory = login("hunter2 AUTH").factory();
        Throwable failure = catchThrowable(factory::create);

        assertThat(failure).hasMessage("The reply to the handshake is not the one expected; it starts with -ERR");
        assertThat(factory.refusal(failure)).isEqualTo(Refusal.UNREACHABLE);
    }

    @Test
    void aHandshakeMustReadItsWholeReply() {
        assertThatThrownBy(login("AUTH hunter2").handshakeReply("+OK").factory()::create)
                .hasMessageContaining("bytes that were not read");
    }

    @Test
    void aPingFindsALinkThatWentSilent() throws Exception {
        ManualClock clock = new ManualClock();
        try (Pool<PooledSocket> pool = login("AUTH hunter2")
                .ping(socket -> Redis.ask(socket, "PING"))
                .pool()
                .maxSize(1)
                .clock(clock)
                .build()) {
            String id = pool.call(Redis::id);
            proxy.strand();
            await().atMost(PATIENCE).until(() -> {
                clock.advance(Duration.ofSeconds(30));
                return pool.stats().broken() > 0;
            });

            assertThat(pool.call(Redis::id)).isNotEqualTo(id);
        }
    }

    @Test
    void aTlsHandshakeIsBoundedByTheConnectTimeout() {
        proxy.silence();
        SocketPoolBuilder sockets = login("AUTH hunter2").tls(true).connectTimeout(Duration.ofMillis(50));

        assertThatThrownBy(sockets.readTimeout(Duration.ZERO).factory()::create)
                .hasCauseInstanceOf(SocketTimeoutException.class)
                .hasMessageContaining("Cannot connect to 127.0.0.1:" + proxy.port());
    }

    @Test
    void closingEndsAHandshakeThatHangs() {
        proxy.hangNextHandshake();
        Pool<PooledSocket> pool = login("AUTH hunter2")
                .readTimeout(Duration.ZERO)
                .pool()
                .name("hung")
                .build();
        await().atMost(PATIENCE).until(() -> proxy.attempts() > 0);
        pool.close();

        await().atMost(PATIENCE)
                .until(() -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().contains("hung")));
    }

    @Test
    void aGreetingThatNoHandshakeReadsKeepsTheSocketFromBeingLent() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 0, InetAddress.getAllByName(Loopback.HOST)[0])) {
            RemoteFactory<PooledSocket> factory =
                    SocketPoolBuilder.to(Loopback.HOST, server.getLocalPort()).factory();
            PooledSocket created = factory.create();

            try (Socket accepted = server.accept()) {
                accepted.getOutputStream().write("220 hello\r\n".getBytes(UTF_8));

                await().atMost(PATIENCE)
                        .untilAsserted(
                                () -> assertThat(factory.isLendable(created)).isFalse());
            } finally {
                factory.destroy(created);
            }
        }
    }

    @Test
    void aFileDeclaresAPoolThatScreensItsSockets(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("pools.yaml"), """
                pools:
                  cache:
                    type: socket
                    host: 127.0.0.1
                    port: %d
                    handshake: "AUTH hunter2\\r\\n"
                    handshake-reply: "+OK\\r\\n"
                    ping: "PING\\r\\n"
                    ping-reply: "+PONG\\r\\n"
                    validate-after: 1h
                """.formatted(redis.port()));
        try (PoolManager pools = PoolManager.load(file)) {
            assertThat(pools.config().probe(PATIENCE))
                    .allMatch(result -> result.fault().isEmpty());
            Pool<PooledSocket> pool = pools.pool("cache", PooledSocket.class);
            pool.call(Redis::id);
            redis.restart();

            assertThat(pool.<String, IOException>call(socket -> Redis.ask(socket, "PING")))
                    .isEqualTo("+PONG");
        }
    }

    @Test
    void refusesSettingsThatCannotWork(@TempDir Path folder) throws IOException {
        Path empty = Files.createFile(folder.resolve("empty.pem"));

        assertThatThrownBy(() -> SocketPoolBuilder.to("localhost:6379", 6379))
                .hasMessageContaining("without a scheme or port");
        assertThatThrownBy(() -> SocketPoolBuilder.to("::1", 0)).hasMessageContaining("port must be 1 to 65535");
        assertThatThrownBy(() -> Redis.plain(redis).handshake("AUTH hunter2\\r\\n"))
                .hasMessageContaining("double quotes")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(Redis.plain(redis).ping("PING\r\n")::factory).hasMessage("ping needs pingReply");
        assertThatThrownBy(login("AUTH x").handshake(socket -> {})::factory)
                .hasMessageContaining("both as text and as code");
        assertThatThrownBy(Redis.plain(redis).trustedCertificates(empty)::factory)
                .hasMessageContaining("but tls is false");
        assertThatThrownBy(Redis.plain(redis).tls(true).trustedCertificates(empty)::factory)
                .hasMessageContaining("holds no certificate");
    }
}
