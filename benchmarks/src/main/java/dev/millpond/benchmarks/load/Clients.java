package dev.millpond.benchmarks.load;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Threads that start together and repeat a request until closed. A request that fails spoils the experiment. */
public final class Clients implements AutoCloseable {
    @FunctionalInterface
    public interface Request {
        void send() throws SQLException, InterruptedException;
    }

    public final Meter meter = new Meter();
    private final List<FutureTask<Boolean>> clients = new ArrayList<>();
    private volatile boolean stopped;

    public Clients(int count, Request request) {
        CountDownLatch start = new CountDownLatch(1);
        for (int i = 0; i < count; i++) {
            FutureTask<Boolean> client = new FutureTask<>(() -> {
                start.await();
                while (!stopped) {
                    request.send();
                    meter.mark();
                }
                return true;
            });
            clients.add(client);
            new Thread(client, "client-" + i).start();
        }
        start.countDown();
    }

    @Override
    public void close() {
        stopped = true;
        try {
            for (FutureTask<Boolean> client : clients) {
                client.get();
            }
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException failure) {
            throw new IllegalStateException("A client failed", failure.getCause());
        }
    }
}
