package dev.millpond.cli.demo;

import dev.millpond.cli.shell.Latencies;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** The service's users. They send requests on time, however slowly it answers. One thread drives it. */
final class Traffic implements AutoCloseable {
    /** Counts of requests since the start. */
    record Totals(long sent, long served, long failed) {
        long outstanding() {
            return sent - served - failed;
        }
    }

    /** Bounds the threads and sockets that a stalled service can tie up. */
    private static final int MOST_OUTSTANDING = 400;

    private final URI service;
    private final int patienceMillis;
    private final ExecutorService users = Executors.newCachedThreadPool();
    private final Latencies responses = new Latencies();
    private final AtomicLong served = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();

    /** The serial number, from 1, of the newest request that was served. */
    private final AtomicLong newestServed = new AtomicLong();

    private long sent;

    Traffic(URI service, Duration patience) {
        this.service = service;
        this.patienceMillis = Math.toIntExact(patience.toMillis());
        // The JDK keeps only five idle HTTP connections unless told otherwise.
        System.setProperty("http.maxConnections", "100");
    }

    /** Sends one request in the background. */
    void send() {
        if (totals().outstanding() >= MOST_OUTSTANDING) {
            return;
        }
        long serial = ++sent;
        long start = System.nanoTime();
        users.execute(() -> {
            boolean ok = request();
            responses.recordSince(start);
            if (ok) {
                newestServed.accumulateAndGet(serial, Math::max);
            }
            (ok ? served : failed).incrementAndGet();
        });
    }

    /** Makes one request that is not counted, and tells whether it was served. */
    boolean request() {
        try {
            HttpURLConnection http = (HttpURLConnection) service.toURL().openConnection(Proxy.NO_PROXY);
            http.setConnectTimeout(patienceMillis);
            http.setReadTimeout(patienceMillis);
            boolean ok = http.getResponseCode() == HttpURLConnection.HTTP_OK;
            try (InputStream body = ok ? http.getInputStream() : http.getErrorStream()) {
                body.readAllBytes();
            }
            return ok;
        } catch (IOException e) {
            return false;
        }
    }

    Totals totals() {
        return new Totals(sent, served.get(), failed.get());
    }

    /** Tells whether the request with this serial number, or a later one, has been served. */
    boolean hasServedFrom(long serial) {
        return newestServed.get() >= serial;
    }

    Latencies responses() {
        return responses;
    }

    @Override
    public void close() {
        users.shutdownNow();
    }
}
