package dev.millpond.cli.demo;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pools at one moment, and the traffic in the interval that ends there.
 *
 * @param second when, since the wave began
 * @param load requests sent, a second
 * @param errors requests that failed
 * @param errorRate the same, a second
 * @param threads workers in the thread pool
 * @param inUse connections lent
 * @param idle connections not lent
 * @param waiters requests waiting for a connection
 * @param p99Millis the response time, if any request ended
 * @param waitP99Millis the wait for a connection, if any wait ended
 * @param servers those of the cluster, if there is one
 */
record Sample(
        double second,
        double load,
        long errors,
        double errorRate,
        int threads,
        int inUse,
        int idle,
        int waiters,
        @Nullable Double p99Millis,
        @Nullable Double waitP99Millis,
        List<ServerSample> servers) {
    int connections() {
        return inUse + idle;
    }
}
