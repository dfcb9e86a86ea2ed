package dev.millpond.benchmarks.drill;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Clients that repeat a short query, with a record of every request. Times are those of System.nanoTime. */
public final class Traffic implements AutoCloseable {
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private volatile boolean closed;

    /** One request; {@code borrowed} is when the borrow returned or threw. */
    public record Request(
            long started,
            long borrowed,
            long ended,
            @Nullable SQLException failure) {
        public static Request make(DataSource pool, String sql) {
            long started = System.nanoTime();
            Connection connection;
            try {
                connection = pool.getConnection();
            } catch (SQLException failure) {
                long now = System.nanoTime();
                return new Request(started, now, now, failure);
            }
            long borrowed = System.nanoTime();
            try (connection;
                    Statement statement = connection.createStatement()) {
                statement.execute(sql);
            } catch (SQLException failure) {
                return new Request(started, borrowed, System.nanoTime(), failure);
            }
            return new Request(started, borrowed, System.nanoTime(), null);
        }

        public boolean failed() {
            return failure != null;
        }

        public Request orThrow() throws SQLException {
            if (failure != null) {
                throw failure;
            }
            return this;
        }
    }

    public Traffic(DataSource pool, int clients, long pauseMillis) {
        for (int i = 0; i < clients; i++) {
            var unused = Background.start("client-" + i, () -> {
                while (!closed) {
                    requests.add(Request.make(pool, "SELECT 1"));
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pauseMillis));
                }
                return true;
            });
        }
    }

    /** Returns the finished requests whose borrow ended after a time. */
    public List<Request> since(long time) {
        return requests.stream().filter(request -> request.borrowed - time > 0).toList();
    }

    /** Waits up to ten seconds for a success after a time, and returns how long after it that came. */
    Seconds firstSuccessAfter(long time) throws InterruptedException {
        while (Seconds.since(time).value() < 10) {
            var first = since(time).stream()
                    .filter(request -> !request.failed())
                    .mapToLong(request -> request.ended - time)
                    .min();
            if (first.isPresent()) {
                return Seconds.of(first.getAsLong());
            }
            Thread.sleep(50);
        }
        return Seconds.NEVER;
    }

    /** Lets each client finish its request, without waiting for that. */
    @Override
    public void close() {
        closed = true;
    }
}
