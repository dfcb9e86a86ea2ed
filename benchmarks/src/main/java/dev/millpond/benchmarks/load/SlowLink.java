package dev.millpond.benchmarks.load;

import dev.millpond.testkit.Loopback;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;

/**
 * A loopback proxy that adds a delay to each round trip, by holding back what clients send. The testkit's proxy would
 * add at least 2 ms on JDK 17, whose sleeps last whole milliseconds, and would charge pipelined packets one by one.
 */
public final class SlowLink implements AutoCloseable {
    private final InetAddress host = InetAddress.getAllByName(Loopback.HOST)[0];
    private final ServerSocket listener = new ServerSocket(0, 0, host);

    private interface Transfer {
        void run() throws IOException;
    }

    public SlowLink(int serverPort, Duration delay) throws IOException {
        inBackground(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket server = new Socket(host, serverPort);
                inBackground(() -> forward(client, server, delay.toNanos()));
                inBackground(() -> forward(server, client, 0));
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Stops listening. An open connection lasts until either end closes it. */
    @Override
    public void close() throws IOException {
        listener.close();
    }

    private static void forward(Socket from, Socket to, long delayNanos) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            InputStream input = from.getInputStream();
            byte[] buffer = new byte[16_384];
            for (int count; (count = input.read(buffer)) >= 0; ) {
                if (delayNanos > 0) {
                    Pause.until(System.nanoTime() + delayNanos);
                    // What was sent meanwhile did not wait for an answer, so it belongs to the same trip.
                    count += input.readNBytes(buffer, count, Math.min(input.available(), buffer.length - count));
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        }
    }

    private static void inBackground(Transfer transfer) {
        Thread thread = new Thread(
                () -> {
                    try {
                        transfer.run();
                    } catch (IOException closed) {
                        // A socket was closed. If a client still needed it, its request fails.
                    }
                },
                "slow-link");
        thread.setDaemon(true);
        thread.start();
    }
}
