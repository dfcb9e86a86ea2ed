package dev.millpond.jdbc.internal.stuck;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** The socket factory that pgjdbc and MariaDB's driver are given by name. Neither shows its socket in any other way. */
public final class WatchedSockets extends SocketFactory {
    /** Inherited, because pgjdbc connects on a new thread when it has a login timeout. */
    private static final ThreadLocal<AtomicReference<@Nullable Link>> LAST_MADE = new InheritableThreadLocal<>();

    private static final String OPTION = "socketFactory=" + WatchedSockets.class.getName();

    /** Opens a connection. */
    public interface Login {
        Connection connect() throws SQLException;
    }

    /** A new connection, and the last socket that this factory made for it, if any. */
    public record Opened(Connection connection, @Nullable Link link) {}

    /** For the drivers. */
    public WatchedSockets() {}

    /** Runs a login, and catches its socket. */
    public static Opened open(Login login) throws SQLException {
        AtomicReference<@Nullable Link> last = new AtomicReference<>();
        LAST_MADE.set(last);
        try {
            return new Opened(login.connect(), last.get());
        } finally {
            last.set(null);
            LAST_MADE.remove();
        }
    }

    /** Lets a driver make instances of this class. That cannot be done if it is in a class loader above the pool's. */
    static boolean offerTo(Class<?> driver) {
        Class<?> own = WatchedSockets.class;
        own.getModule().addExports(own.getPackageName(), driver.getModule());
        try {
            Class<?> seen = Class.forName(own.getName(), false, driver.getClassLoader());
            return seen.getConstructor().getDeclaringClass() == own;
        } catch (ReflectiveOperationException | LinkageError hidden) {
            return false;
        }
    }

    static String nameIn(String url) {
        return url + (url.contains("?") ? "&" : "?") + OPTION;
    }

    /** Takes this class out of a URL that a driver reports, which may be passed to a process without it. */
    public static @Nullable String hideIn(@Nullable String url) {
        return url == null
                ? null
                : url.replace(OPTION + "&", "").replace("&" + OPTION, "").replace("?" + OPTION, "");
    }

    @Override
    public Socket createSocket() {
        WatchedSocket socket = new WatchedSocket();
        Keepalive.hasten(socket);
        AtomicReference<@Nullable Link> last = LAST_MADE.get();
        if (last != null) {
            last.set(socket.link);
        }
        return socket;
    }

    // Both drivers connect the socket themselves. One that did not would get a plain one.

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return getDefault().createSocket(host, port);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return getDefault().createSocket(host, port);
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) throws IOException {
        return getDefault().createSocket(host, port, localHost, localPort);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) throws IOException {
        return getDefault().createSocket(host, port, localHost, localPort);
    }

    private static final class WatchedSocket extends Socket {
        final Link link = new Link(this);

        @Override
        public InputStream getInputStream() throws IOException {
            return link.watch(super.getInputStream());
        }

        @Override
        public OutputStream getOutputStream() throws IOException {
            return link.watch(super.getOutputStream());
        }

        /** MariaDB's driver aborts by this and a read, which would queue for ever behind the read that it is to end. */
        @Override
        public void shutdownOutput() throws IOException {
            if (Link.isBlocked(link.steps())) {
                close();
            } else {
                super.shutdownOutput();
            }
        }
    }
}
