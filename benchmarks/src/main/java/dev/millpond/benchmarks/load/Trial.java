package dev.millpond.benchmarks.load;

import dev.millpond.benchmarks.report.Series;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.HdrHistogram.Histogram;

/** One kind of request on one subject, and its figures from each round. */
public final class Trial {
    private final Runnable request;
    private final Series perSecond = new Series();
    private final Series p99Millis = new Series();

    public Trial(Runnable request) {
        this.request = request;
    }

    public Series perSecond() {
        return perSecond;
    }

    public Series p99Millis() {
        return p99Millis;
    }

    /**
     * Has each client repeat the request, with no pause, for one turn. The first tenth is not counted, because a pool
     * checks the connections that idled through the others' turns. A request that fails ends the measurement.
     */
    void takeTurn(ExecutorService threads, int clients, Duration turn, boolean counts)
            throws InterruptedException, ExecutionException {
        long end = System.nanoTime() + turn.toNanos();
        long countedNanos = turn.toNanos() * 9 / 10;
        Callable<Histogram> client = () -> repeat(end - countedNanos, end);
        Histogram times = new Histogram(3);
        for (Future<Histogram> each : threads.invokeAll(Collections.nCopies(clients, client))) {
            times.add(each.get());
        }
        if (counts) {
            if (times.getTotalCount() == 0) {
                throw new IllegalStateException(
                        "No request began and was timed in a turn of " + turn.toMillis() + " ms");
            }
            perSecond.add(times.getTotalCount() * 1e9 / countedNanos);
            p99Millis.add(times.getValueAtPercentile(99) / 1e6);
        }
    }

    /** Times the requests that begin between two readings of the clock, however late they end. */
    private Histogram repeat(long from, long until) {
        Histogram times = new Histogram(3);
        for (long began; (began = System.nanoTime()) - until < 0; ) {
            request.run();
            if (began - from >= 0) {
                times.recordValue(System.nanoTime() - began);
            }
        }
        return times;
    }
}
