package dev.millpond.manager;

import static dev.millpond.pool.PoolSettings.ACQUIRE_TIMEOUT;
import static dev.millpond.pool.PoolSettings.VALIDATION_TIMEOUT;

import dev.millpond.config.Durations;
import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.monitor.internal.PoolThreads;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One try of a pool's settings, on a thread of its own so that a hung driver cannot outlast the time limit. */
final class Probe {
    /** Few enough that a file with many pools on one server does not use up its connections. */
    private static final int AT_ONCE = 16;

    private final PoolDefinition pool;
    private final Duration timeout;
    private final boolean needsEveryServer;
    private final List<String> findings = new CopyOnWriteArrayList<>();
    private final long start = System.nanoTime();
    private final Thread thread;
    private volatile @Nullable ProbeResult result;

    private Probe(PoolDefinition pool, Duration timeout, boolean needsEveryServer) {
        this.pool = pool;
        this.timeout = timeout;
        this.needsEveryServer = needsEveryServer;
        this.thread = PoolThreads.daemon("millpond-" + pool.name() + "-probe", this::run);
        thread.setContextClassLoader(pool.loader);
    }

    static List<ProbeResult> all(
            List<PoolDefinition> pools,
            Function<PoolDefinition, Duration> timeout,
            Predicate<PoolDefinition> needsEveryServer)
            throws InterruptedException {
        List<ProbeResult> results = new ArrayList<>();
        Queue<Probe> running = new ArrayDeque<>();
        try {
            for (int next = 0; results.size() < pools.size(); ) {
                if (next < pools.size() && running.size() < AT_ONCE) {
                    PoolDefinition pool = pools.get(next++);
                    Probe probe = new Probe(pool, timeout.apply(pool), needsEveryServer.test(pool));
                    running.add(probe);
                    probe.thread.start();
                } else {
                    results.add(running.element().await());
                    running.remove();
                }
            }
            return results;
        } finally {
            running.forEach(probe -> probe.thread.interrupt());
        }
    }

    private void run() {
        Optional<String> fault = Optional.empty();
        try {
            if (needsEveryServer) {
                pool.kind.probe(pool.settings(), pool.loader);
            } else {
                pool.kind.survey(withinTheLimit(pool.settings()), pool.loader, line -> findings.add(pool.scrub(line)));
            }
        } catch (Throwable failure) {
            fault = Optional.of(pool.describe(failure));
        }
        result =
                new ProbeResult(pool.name(), Duration.ofNanos(System.nanoTime() - start), fault, List.copyOf(findings));
    }

    /** A kind learns the time limit from {@code acquireTimeout}, as in a reload. A hung ping must leave time for the rest. */
    private Settings withinTheLimit(Settings settings) {
        if (timeout.isNegative() || !pool.kind.settings().contains(VALIDATION_TIMEOUT)) {
            return settings;
        }
        Duration share = timeout.dividedBy(3).truncatedTo(ChronoUnit.MILLIS).plusMillis(1);
        Settings limited = settings.with(ACQUIRE_TIMEOUT, Collections.max(List.of(timeout, share)));
        return settings.get(VALIDATION_TIMEOUT).compareTo(share) > 0
                ? limited.with(VALIDATION_TIMEOUT, share)
                : limited;
    }

    private ProbeResult await() throws InterruptedException {
        TimeUnit.NANOSECONDS.timedJoin(thread, Setting.nanos(timeout) - (System.nanoTime() - start));
        ProbeResult finished = result;
        if (finished != null) {
            return finished;
        }
        thread.interrupt();
        return new ProbeResult(
                pool.name(),
                timeout,
                Optional.of("no answer within " + Durations.format(timeout)),
                List.copyOf(findings));
    }
}
