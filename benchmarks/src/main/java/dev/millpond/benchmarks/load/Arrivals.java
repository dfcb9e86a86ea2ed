package dev.millpond.benchmarks.load;

import dev.millpond.benchmarks.drill.Traffic.Request;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongPredicate;
import javax.sql.DataSource;

/**
 * Requests that arrive at a fixed rate, whether or not earlier ones have been answered. As in a web server, they queue when
 * all threads are busy, and that counts as waiting. Times are those of System.nanoTime. One thread calls the methods.
 */
public final class Arrivals implements AutoCloseable {
    public static final int THREADS = 500;

    private final ThreadPoolExecutor threads =
            new ThreadPoolExecutor(THREADS, THREADS, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
    private final AtomicInteger unanswered = new AtomicInteger();
    private final List<Future<Arrival>> sent = new ArrayList<>();

    /** A request, and when it should have begun. */
    public record Arrival(long due, Request request) {
        /** Returns the time until it had a connection, or was refused one. */
        public long waitNanos() {
            return request.borrowed() - due;
        }

        public boolean refused() {
            return request.failed();
        }
    }

    public Arrivals() {
        threads.prestartAllCoreThreads();
    }

    /** Sends a statement at even intervals from a time on, for as long as the time of the next passes a test. */
    public void send(DataSource pool, String sql, double perSecond, long from, LongPredicate goesOn) {
        for (int count = 0; ; count++) {
            long due = from + (long) (count * 1e9 / perSecond);
            Pause.until(due);
            if (!goesOn.test(due)) {
                return;
            }
            unanswered.incrementAndGet();
            sent.add(threads.submit(() -> {
                try {
                    return new Arrival(due, Request.make(pool, sql));
                } finally {
                    unanswered.decrementAndGet();
                }
            }));
        }
    }

    public int unanswered() {
        return unanswered.get();
    }

    /** Waits for the requests sent since the last call. Any failure but a pool's refusal or timeout spoils the experiment. */
    public List<Arrival> collect() throws InterruptedException, ExecutionException {
        List<Arrival> all = new ArrayList<>();
        for (Future<Arrival> each : sent) {
            Arrival arrival = each.get();
            if (arrival.refused() && !(arrival.request.failure() instanceof SQLTransientConnectionException)) {
                throw new IllegalStateException("A request failed", arrival.request.failure());
            }
            all.add(arrival);
        }
        sent.clear();
        return all;
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
