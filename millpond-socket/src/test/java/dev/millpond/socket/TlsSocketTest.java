package dev.millpond.socket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millpond.pool.RemoteFactory;
import dev.millpond.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsSocketTest extends SocketContract {
    TlsSocketTest() {
        super(RedisServer.launchWithTls());
    }

    @Override
    SocketPoolBuilder sockets() {
        return Redis.secure(redis);
    }

    private void assertWorks(SocketPoolBuilder sockets) throws Exception {
        RemoteFactory<PooledSocket> factory = sockets.factory();
        PooledSocket resource = factory.create();
        use(factory.handle(resource));
        factory.destroy(resource);
    }

    @Test
    void keepsASocketWithSessionTicketsPending() throws Exception {
        try (Wire wire = Wire.connect("localhost", redis.port(), 60_000)) {
            var top = new Tls(redis.sslContext(), true).secure(wire, "localhost", redis.port());
            Connection connection = new Connection("redis", wire, top, 60_000, false);
            assertThat(top.getSession().getProtocol()).isEqualTo("TLSv1.3");
            await().atMost(Duration.ofSeconds(60)).until(() -> wire.waitingInSystem() > 0);

            assertThat(connection.isQuiet()).isTrue();
            use(connection.lend());
        }
    }

    @Test
    void noticesACloseUnderTls12() throws Exception {
        try (RedisServer old = RedisServer.launchWithTls("tls-protocols TLSv1.2")) {
            RemoteFactory<PooledSocket> factory = Redis.secure(old).factory();
            PooledSocket resource = factory.create();
            assertThat(factory.isLendable(resource)).isTrue();
            old.stop();

            assertThat(factory.isLendable(resource)).isFalse();
            factory.destroy(resource);
        }
    }

    @Test
    void verifiesTheHostNameUnlessToldNotTo() throws Exception {
        SocketPoolBuilder byAddress = Redis.plain(redis).sslContext(redis.sslContext());

        assertThatThrownBy(byAddress.factory()::create)
                .hasCauseInstanceOf(SSLHandshakeException.class)
                .hasMessageContaining("No subject alternative names matching IP address");
        assertWorks(byAddress.verifyHostName(false));
    }

    @Test
    void refusesACertificateThatItDoesNotTrust() {
        assertThatThrownBy(SocketPoolBuilder.to("localhost", redis.port())
                        .tls(true)
                        .verifyHostName(false)
                        .factory()::create)
                .hasCauseInstanceOf(SSLHandshakeException.class);
    }

    @Test
    void presentsAClientCertificate(@TempDir Path folder) throws Exception {
        openssl(
                folder,
                "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=shop -keyout key.pem -out shop.pem");
        openssl(folder, "pkcs12 -export -inkey key.pem -in shop.pem -out shop.p12 -passout pass:hunter2");
        try (RedisServer strict =
                RedisServer.launchWithTls("tls-auth-clients yes", "tls-ca-cert-file " + folder.resolve("shop.pem"))) {
            assertThatThrownBy(() -> assertWorks(Redis.secure(strict))).isInstanceOf(IOException.class);

            SocketPoolBuilder sockets = Redis.secure(strict).keyStore(folder.resolve("shop.p12"));
            assertWorks(sockets.keyStorePassword("hunter2"));
            assertThatThrownBy(sockets.keyStorePassword("hunter3")::factory)
                    .hasMessageContaining("keyStore: cannot read")
                    .hasMessageNotContaining("hunter");
        }
    }

    private static void openssl(Path folder, String arguments) throws Exception {
        Process process = new ProcessBuilder(("openssl " + arguments).split(" ", -1))
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        assertThat(process.waitFor()).isZero();
    }
}
