package dev.millpond.socket;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.monitor.PoolListener;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolBuilder;
import dev.millpond.pool.RemoteFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Says how to open sockets; {@link #pool()} goes on to the pool's own settings. Text is sent as UTF-8. Not thread-safe. */
public final class SocketPoolBuilder {
    private Settings settings = Settings.defaults();
    private @Nullable SSLContext sslContext;
    private @Nullable Conversation handshake;
    private @Nullable Conversation ping;

    private SocketPoolBuilder() {}

    /** Starts describing sockets to a server. */
    public static SocketPoolBuilder to(String host, int port) {
        return new SocketPoolBuilder().set(SocketSettings.HOST, host).set(SocketSettings.PORT, port);
    }

    /**
     * Starts describing sockets to several servers that can stand in for each other. Sockets are spread over those that work.
     *
     * @param hosts each as {@code host:port}, with an IPv6 address in brackets
     */
    public static SocketPoolBuilder to(List<String> hosts) {
        return new SocketPoolBuilder().set(SocketSettings.HOSTS, hosts);
    }

    /** Limits connecting, and each read of the TLS handshake. */
    public SocketPoolBuilder connectTimeout(Duration time) {
        return set(SocketSettings.CONNECT_TIMEOUT, time);
    }

    /** Limits one read; zero means no limit. */
    public SocketPoolBuilder readTimeout(Duration time) {
        return set(SocketSettings.READ_TIMEOUT, time);
    }

    /** Limits the time for which a write makes no progress; zero means no limit. */
    public SocketPoolBuilder writeTimeout(Duration time) {
        return set(SocketSettings.WRITE_TIMEOUT, time);
    }

    /** Says that some messages get no reply, so that a socket is kept when its lease ends with a write. */
    public SocketPoolBuilder oneWay(boolean on) {
        return set(SocketSettings.ONE_WAY, on);
    }

    /** Uses TLS, by default with the JVM's trusted certificates and keys. */
    public SocketPoolBuilder tls(boolean on) {
        return set(SocketSettings.TLS, on);
    }

    /** Says whether the server's certificate must name the host, as by default it must. */
    public SocketPoolBuilder verifyHostName(boolean on) {
        return set(SocketSettings.VERIFY_HOST_NAME, on);
    }

    /** Trusts the certificates in a PEM file, and no others. New sockets use the file as it then is. */
    public SocketPoolBuilder trustedCertificates(Path file) {
        return set(SocketSettings.TRUSTED_CERTIFICATES, file);
    }

    /** Presents the key and certificate in a PKCS #12 file. New sockets use the file as it then is. */
    public SocketPoolBuilder keyStore(Path file) {
        return set(SocketSettings.KEY_STORE, file);
    }

    /** Gives the password of {@link #keyStore}. */
    public SocketPoolBuilder keyStorePassword(String password) {
        return set(SocketSettings.KEY_STORE_PASSWORD, password);
    }

    /** Uses TLS with a context of your own, in place of files. The host name is still verified. */
    public SocketPoolBuilder sslContext(SSLContext context) {
        this.sslContext = Objects.requireNonNull(context, "sslContext");
        return this;
    }

    /** Sends a text on each new socket. It is treated as a secret. */
    public SocketPoolBuilder handshake(String text) {
        return set(SocketSettings.HANDSHAKE, text);
    }

    /** Runs a handshake of your own on each new socket, in place of fixed texts. */
    public SocketPoolBuilder handshake(Conversation conversation) {
        this.handshake = Objects.requireNonNull(conversation, "handshake");
        return this;
    }

    /** Gives the whole of what the server must send on a new socket. */
    public SocketPoolBuilder handshakeReply(String text) {
        return set(SocketSettings.HANDSHAKE_REPLY, text);
    }

    /** Says how that reply starts if the login is wrong, which the pool then retries rarely. */
    public SocketPoolBuilder loginRefusal(String text) {
        return set(SocketSettings.LOGIN_REFUSAL, text);
    }

    /** Sends a text to check an idle socket. */
    public SocketPoolBuilder ping(String text) {
        return set(SocketSettings.PING, text);
    }

    /** Checks an idle socket with a conversation of your own, in place of fixed texts. */
    public SocketPoolBuilder ping(Conversation conversation) {
        this.ping = Objects.requireNonNull(conversation, "ping");
        return this;
    }

    /** Gives the whole of what the server must answer to a ping. */
    public SocketPoolBuilder pingReply(String text) {
        return set(SocketSettings.PING_REPLY, text);
    }

    /**
     * Returns the factory, as a keyed pool needs it.
     *
     * @throws IllegalArgumentException if the settings contradict each other, or name a file that cannot be read
     */
    public RemoteFactory<PooledSocket> factory() {
        return SocketFactory.of(settings, sslContext, handshake, ping);
    }

    /** Starts building a pool of what {@link #factory()} makes. */
    public PoolBuilder<PooledSocket> pool() {
        RemoteFactory<PooledSocket> factory = factory();
        PoolBuilder<PooledSocket> pool = Pool.builder(factory);
        if (factory instanceof SocketFactory.OfSeveralHosts several) {
            pool.listener(new PoolListener() {
                @Override
                public void onClose(String name) {
                    several.close();
                }
            });
        }
        return pool;
    }

    private <V> SocketPoolBuilder set(Setting<V> setting, V value) {
        settings = settings.with(setting, value);
        return this;
    }
}
