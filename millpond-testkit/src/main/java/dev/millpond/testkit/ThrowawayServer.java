package dev.millpond.testkit;

import java.util.List;

/**
 * An installed server program, run in a temporary folder on a free loopback port. Neither it nor the folder outlives
 * the JVM, however that ends. If the program is missing, starting it skips the test with the name of its Debian
 * package; so launch it in a test or a {@code @BeforeAll} method, since JUnit cannot skip from a static initializer.
 * Thread-safe.
 */
public abstract sealed class ThrowawayServer implements AutoCloseable permits DatabaseServer, OmniNames, RedisServer {
    final Workspace workspace;
    private final int port = Loopback.freePort();
    private final String readyText;
    private final String stopSignal;

    ThrowawayServer(Workspace workspace, String readyText, String stopSignal) {
        this.workspace = workspace;
        this.readyText = readyText;
        this.stopSignal = stopSignal;
    }

    /** Fills the folder, before the first start. */
    void install() {}

    abstract List<?> command();

    static <S extends ThrowawayServer> S launched(S server) {
        try {
            server.install();
            server.start();
            return server;
        } catch (RuntimeException failure) {
            server.close();
            throw failure;
        }
    }

    /** Returns {@link Loopback#HOST}. */
    public final String host() {
        return Loopback.HOST;
    }

    /** Returns the port, which stays the same across restarts. */
    public final int port() {
        return port;
    }

    /** Starts the server again on the same port and data, unless it is running, and waits until it is ready. */
    public final synchronized void start() {
        if (!workspace.isRunning()) {
            workspace.start(command(), readyText);
        }
    }

    /** Shuts the server down in good order, without waiting for its clients to leave. */
    public final synchronized void stop() {
        workspace.end(stopSignal);
    }

    /** Ends the server as a crash would. */
    public final synchronized void kill() {
        workspace.kill();
    }

    /** Stops the server and starts it again. */
    public final synchronized void restart() {
        stop();
        start();
    }

    /** Returns all that the server has logged. */
    public final String log() {
        return workspace.log();
    }

    /** Kills the server and deletes its folder. */
    @Override
    public final synchronized void close() {
        workspace.close();
    }
}
