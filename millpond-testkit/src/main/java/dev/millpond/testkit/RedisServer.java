package dev.millpond.testkit;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** A throwaway Redis, from the Debian package {@code redis-server}. It keeps nothing across a restart. */
public final class RedisServer extends ThrowawayServer {
    private final Path program;
    private final @Nullable Path openssl;
    private final List<String> settings;

    private RedisServer(Path program, @Nullable Path openssl, List<String> settings) {
        super(new Workspace("redis", null, "KILL"), "Ready to accept connections", "TERM");
        this.program = program;
        this.openssl = openssl;
        this.settings = settings;
    }

    /** Starts a new server, with lines of configuration such as {@code "timeout 1"}. */
    public static RedisServer launch(String... settings) {
        return launched(new RedisServer(program(), null, List.of(settings)));
    }

    /**
     * Starts a new server that speaks only TLS. Its self-signed certificate names {@code localhost} and nothing else, so
     * a client that verifies names refuses it at {@link #host()}.
     */
    public static RedisServer launchWithTls(String... settings) {
        return launched(new RedisServer(program(), Programs.require("openssl", "openssl"), List.of(settings)));
    }

    private static Path program() {
        return Programs.require("redis-server", "redis-server");
    }

    /**
     * Returns the PEM file of the server's certificate.
     *
     * @throws IllegalStateException if the server does not speak TLS
     */
    public Path certificate() {
        if (openssl == null) {
            throw new IllegalStateException("Only a server from launchWithTls has a certificate");
        }
        return workspace.path("certificate.pem");
    }

    /** Returns a client's context that trusts {@link #certificate()} alone. */
    public SSLContext sslContext() throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        try (InputStream pem = Files.newInputStream(certificate())) {
            store.setCertificateEntry(
                    "redis", CertificateFactory.getInstance("X.509").generateCertificate(pem));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    @Override
    void install() {
        List<String> lines = new ArrayList<>(List.of("bind " + host(), "save \"\""));
        if (openssl == null) {
            lines.add("port " + port());
        } else {
            List<Object> command = new ArrayList<>(List.of(openssl));
            command.addAll(List.of(("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
                            + " -subj /CN=localhost -addext subjectAltName=DNS:localhost"
                            + " -keyout key.pem -out certificate.pem")
                    .split(" ", -1)));
            workspace.run(command.toArray());
            lines.addAll(List.of(
                    "port 0",
                    "tls-port " + port(),
                    "tls-cert-file certificate.pem",
                    "tls-key-file key.pem",
                    "tls-auth-clients no"));
        }
        lines.addAll(settings);
        workspace.write("redis.conf", String.join("\n", lines) + "\n");
    }

    @Override
    List<?> command() {
        return List.of(program, workspace.path("redis.conf"));
    }
}
