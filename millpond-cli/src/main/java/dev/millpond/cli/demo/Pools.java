package dev.millpond.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millpond.cli.shell.Interruption;
import dev.millpond.cli.sql.Database;
import dev.millpond.config.Durations;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.ServerStats;
import dev.millpond.manager.ConfigReader;
import dev.millpond.manager.PoolManager;
import dev.millpond.monitor.PoolStats;
import dev.millpond.pool.PoolControl;
import dev.millpond.thread.ThreadPool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The demo's two pools, which the manager builds from {@code pools.yaml}. */
final class Pools implements AutoCloseable {
    private static final String FILE = "pools.yaml";
    private static final String THREADS = "web";
    private static final String CONNECTIONS = "database";
    private static final Duration POLL = Duration.ofMillis(10);

    private final PoolManager manager;

    Pools(Database database, List<String> replicas, Duration idleTime, Duration acquireTimeout) throws IOException {
        Map<String, @Nullable String> variables = new HashMap<>();
        variables.put("URL", database.existingUrl());
        variables.put("USER", database.user());
        variables.put("PASSWORD", database.password());
        for (int i = 0; i < replicas.size(); i++) {
            variables.put("REPLICA_" + (i + 1), replicas.get(i));
        }
        variables.put("IDLE_TIME", Durations.format(idleTime));
        variables.put("ACQUIRE_TIMEOUT", Durations.format(acquireTimeout));
        manager = PoolManager.start(
                ConfigReader.standard().withVariables(variables::get).read(FILE, file(database, replicas)));
    }

    /** Leaves out what was not given: an empty part of the login would override the URL's. */
    private static InputStream file(Database database, List<String> replicas) throws IOException {
        try (InputStream in = Objects.requireNonNull(Pools.class.getResourceAsStream(FILE), FILE)) {
            return new ByteArrayInputStream(new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> database.user() != null || !line.contains("${USER}"))
                    .filter(line -> database.password() != null || !line.contains("${PASSWORD}"))
                    .filter(line -> !replicas.isEmpty() || !line.contains("${REPLICA_"))
                    .collect(Collectors.joining("\n"))
                    .getBytes(UTF_8));
        }
    }

    /** Gives the first connection, made by a cold JVM, longer than a request would wait. */
    void awaitFirstAttempt(Duration patience, Interruption interruption) throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        PoolStats stats;
        do {
            stats = connectionStats();
        } while (stats.created() + stats.createFailures() == 0
                && System.nanoTime() - deadline < 0
                && interruption.pause(POLL));
    }

    ThreadPool threads() {
        return manager.threadPool(THREADS);
    }

    DataSource connections() {
        return manager.dataSource(CONNECTIONS);
    }

    int threadCount() {
        return threads().stats().threads();
    }

    PoolStats connectionStats() {
        return manager.get(CONNECTIONS, PoolControl.class).stats();
    }

    /** Returns the cluster's servers, in its order; none without a cluster. */
    List<ServerStats> servers() {
        return manager.get(CONNECTIONS, MillpondDataSource.class).servers();
    }

    @Override
    public void close() {
        // Nobody is left to read the answers of requests that are still queued.
        threads().shutdownNow();
        manager.close();
    }
}
