package dev.millpond.socket;

import static dev.millpond.socket.SocketSettings.CONNECT_TIMEOUT;
import static dev.millpond.socket.SocketSettings.HANDSHAKE;
import static dev.millpond.socket.SocketSettings.HANDSHAKE_REPLY;
import static dev.millpond.socket.SocketSettings.LOGIN_REFUSAL;
import static dev.millpond.socket.SocketSettings.ONE_WAY;
import static dev.millpond.socket.SocketSettings.PING;
import static dev.millpond.socket.SocketSettings.PING_REPLY;
import static dev.millpond.socket.SocketSettings.READ_TIMEOUT;
import static dev.millpond.socket.SocketSettings.WRITE_TIMEOUT;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.config.SettingsException;
import dev.millpond.pool.RemoteFactory;
import dev.millpond.pool.RemoteFactory.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import javax.security.auth.login.LoginException;
import org.jspecify.annotations.Nullable;

/** Opens and looks after sockets. What the pool keeps is an ended handle, which leads to its {@link Connection}. */
sealed class SocketFactory implements RemoteFactory<PooledSocket> {
    private final Settings settings;
    private final List<Endpoint> endpoints;
    private final @Nullable Tls tls;
    private final Conversation handshake;
    private final Conversation ping;

    /** Checks the settings, and returns the factory for as many hosts as they list. */
    static SocketFactory of(
            Settings settings,
            @Nullable SSLContext sslContext,
            @Nullable Conversation handshake,
            @Nullable Conversation ping) {
        SocketSettings.check(settings, sslContext != null);
        return Endpoint.listed(settings).size() == 1
                ? new SocketFactory(settings, sslContext, handshake, ping)
                : new OfSeveralHosts(settings, sslContext, handshake, ping);
    }

    private SocketFactory(
            Settings settings,
            @Nullable SSLContext sslContext,
            @Nullable Conversation handshake,
            @Nullable Conversation ping) {
        this.settings = settings;
        this.endpoints = Endpoint.listed(settings);
        this.tls = Tls.of(settings, sslContext);
        this.handshake = conversation(handshake, HANDSHAKE, HANDSHAKE_REPLY);
        this.ping = conversation(ping, PING, PING_REPLY);
    }

    private Conversation conversation(@Nullable Conversation code, Setting<String> request, Setting<String> reply) {
        if (code == null) {
            return new TextConversation(
                    request.name(),
                    settings.find(request).orElse(""),
                    settings.find(reply).orElse(""),
                    settings.find(LOGIN_REFUSAL).orElse(null));
        }
        if (settings.isSet(request) || settings.isSet(reply)) {
            throw new SettingsException(request, " is given both as text and as code");
        }
        return code;
    }

    @Override
    public PooledSocket create() throws Exception {
        return open(endpoints.get(0), handshake).endedHandle();
    }

    /** Opens a socket and checks it, with this limit on each read of the ping's reply. */
    Connection openAndPing(Endpoint endpoint, Duration pingLimit) throws Exception {
        return open(endpoint, handshake, socket -> {
            socket.setReadTimeout(pingLimit);
            ping.run(socket);
        });
    }

    private Connection open(Endpoint endpoint, Conversation... conversations) throws Exception {
        Connection connection = connect(endpoint);
        try {
            for (Conversation conversation : conversations) {
                connection.converse(conversation);
                if (!connection.isQuiet()) {
                    throw new ProtocolException(
                            endpoint + " closed a new socket, or sent bytes that no handshake read");
                }
            }
            return connection;
        } catch (Throwable failure) {
            connection.abort();
            throw failure;
        }
    }

    private Connection connect(Endpoint endpoint) throws IOException {
        int timeout = SocketSettings.millis(settings.get(CONNECT_TIMEOUT));
        try {
            Wire wire = Wire.connect(endpoint, timeout, settings.get(WRITE_TIMEOUT));
            try {
                wire.setSoTimeout(timeout);
                Socket top = tls == null ? wire : tls.secure(wire, endpoint);
                int readTimeout = SocketSettings.millis(settings.get(READ_TIMEOUT));
                return new Connection(endpoint, wire, top, readTimeout, settings.get(ONE_WAY));
            } catch (Throwable failure) {
                wire.close();
                throw failure;
            }
        } catch (IOException failure) {
            throw new IOException(endpoint.cannotConnect() + failure, failure);
        }
    }

    @Override
    public Refusal refusal(Throwable failure) {
        return failure instanceof LoginException ? Refusal.CREDENTIALS : Refusal.UNREACHABLE;
    }

    @Override
    public boolean validate(PooledSocket socket) throws Exception {
        Connection connection = socket.connection();
        if (!connection.isQuiet()) {
            return false;
        }
        connection.converse(ping);
        return true;
    }

    @Override
    public boolean isLendable(PooledSocket socket) {
        return socket.connection().isQuiet();
    }

    @Override
    public boolean isStopgap(PooledSocket socket) {
        return socket.connection().isStopgap();
    }

    @Override
    public PooledSocket handle(PooledSocket socket) {
        return socket.connection().lend();
    }

    @Override
    public void reset(PooledSocket socket) throws IOException {
        socket.connection().takeBack();
    }

    @Override
    public boolean isFatal(Throwable failure) {
        // A future that times out or is cancelled cuts its conversation anywhere, perhaps with more replies to come.
        return failure instanceof IOException
                || failure instanceof UncheckedIOException
                || failure instanceof TimeoutException
                || failure instanceof CancellationException;
    }

    @Override
    public void abort(PooledSocket socket) throws IOException {
        socket.connection().abort();
    }

    @Override
    public void destroy(PooledSocket socket) throws IOException {
        socket.connection().close();
    }

    /** Closing it ends the attempts that no creation waits for. It can still be used afterwards. */
    static final class OfSeveralHosts extends SocketFactory implements AutoCloseable {
        private final Hosts hosts;

        private OfSeveralHosts(
                Settings settings,
                @Nullable SSLContext sslContext,
                @Nullable Conversation handshake,
                @Nullable Conversation ping) {
            super(settings, sslContext, handshake, ping);
            // The system of a frozen server still accepts connections, so only a reply shows that a host works.
            this.hosts = new Hosts(
                    Endpoint.listed(settings),
                    endpoint -> openAndPing(endpoint, settings.get(READ_TIMEOUT)),
                    settings.nanos(CONNECT_TIMEOUT));
        }

        @Override
        public PooledSocket create() throws Exception {
            return hosts.open().endedHandle();
        }

        @Override
        public void destroy(PooledSocket socket) throws IOException {
            hosts.closed(socket.connection());
            super.destroy(socket);
        }

        @Override
        public void close() {
            hosts.endLosers();
        }
    }
}
