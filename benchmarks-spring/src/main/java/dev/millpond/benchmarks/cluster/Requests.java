package dev.millpond.benchmarks.cluster;

import dev.millpond.benchmarks.cluster.Shop.Answer;
import dev.millpond.testkit.DatabaseEngine;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One kind of request at a fixed rate, however many are stuck, with a record of each. Each kind has its own threads, so
 * that readers have no writes of their own to wait for. Times are those of System.nanoTime.
 */
final class Requests implements AutoCloseable {
    /** One request. While it runs it has no answer, and has not failed. */
    record Request(long started, long ended, @Nullable Answer answer, boolean failed) {
        boolean isRunning() {
            return answer == null && !failed;
        }

        boolean isSlow() {
            return nanos() > 500e6;
        }

        boolean ranOn(DatabaseEngine server) {
            return answer != null && answer.port() == server.port();
        }

        /** Returns how long it took, or has taken so far. */
        long nanos() {
            return (isRunning() ? System.nanoTime() : ended) - started;
        }

        /** Returns the age of the newest entry that it read. */
        long staleNanos() {
            return answer == null ? 0 : started - answer.value();
        }
    }

    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Map<Long, Request> byStart = new ConcurrentSkipListMap<>();

    Requests(int perSecond, Supplier<Answer> work) {
        var unused = clock.scheduleAtFixedRate(() -> send(work), 0, 1_000_000 / perSecond, TimeUnit.MICROSECONDS);
    }

    private void send(Supplier<Answer> work) {
        long started = System.nanoTime();
        byStart.put(started, new Request(started, started, null, false));
        threads.execute(() -> {
            Answer answer;
            try {
                answer = work.get();
            } catch (RuntimeException failure) {
                answer = null;
            }
            byStart.put(started, new Request(started, System.nanoTime(), answer, answer == null));
        });
    }

    /** Returns those that had not ended by a time. */
    Stream<Request> since(long time) {
        return byStart.values().stream().filter(request -> request.isRunning() || request.ended - time > 0);
    }

    @Override
    public void close() {
        clock.shutdownNow();
        threads.shutdownNow();
    }
}
