package dev.millpond.integration;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/** Threads that repeat a request until they are closed. Closing rethrows whatever was not an SQLException. */
final class Load implements AutoCloseable {
    private final List<Future<?>> clients = new ArrayList<>();
    private final AtomicLong successes = new AtomicLong();
    private final Queue<SQLException> failures = new ConcurrentLinkedQueue<>();
    private volatile boolean closed;

    Load(int threads, Requests.Action request) {
        for (int i = 0; i < threads; i++) {
            clients.add(Requests.inThread("client-" + i, () -> {
                while (!closed) {
                    try {
                        request.run();
                        successes.incrementAndGet();
                    } catch (SQLException failure) {
                        failures.add(failure);
                    }
                }
                return null;
            }));
        }
    }

    void awaitSuccesses(int more) {
        long goal = successes.get() + more;
        Requests.eventually().until(() -> successes.get() >= goal);
    }

    long successes() {
        return successes.get();
    }

    List<SQLException> failures() {
        return List.copyOf(failures);
    }

    @Override
    public void close() throws ExecutionException, InterruptedException {
        closed = true;
        for (Future<?> client : clients) {
            client.get();
        }
    }
}
