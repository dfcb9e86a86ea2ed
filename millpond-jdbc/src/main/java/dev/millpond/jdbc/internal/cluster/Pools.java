package dev.millpond.jdbc.internal.cluster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.internal.session.ResetLog;
import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.PoolRuntime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * All of a router's pools, and what holds for each: timers and suspension. One that is off the list is closed when its
 * borrowers are done, and its counts are kept. Thread-safe.
 */
final class Pools {
    /** How long a pool that is off the list still lends, for borrowers that were on their way to it. */
    private static final long NOTICE = 1_000_000_000;

    private enum Step {
        LENDING,
        DRAINING,
        CLOSING
    }

    private record Leaving(long since, Step step) {}

    private final PoolRuntime runtime;
    private final Consumer<Server> whenClosed;

    @GuardedBy("this")
    private List<Server> listed = List.of();

    @GuardedBy("this")
    private final Map<Server, Leaving> leaving = new LinkedHashMap<>();

    /** For each leaving pool that was the data source's only one, the URL of the listed server that its holders are on. */
    @GuardedBy("this")
    private final Map<Server, String> homes = new HashMap<>();

    @GuardedBy("this")
    private final List<BorrowTimer> timers;

    @GuardedBy("this")
    private boolean suspended;

    // The counts of the pools that have closed.
    @GuardedBy("this")
    private List<PoolStats> gone = List.of();

    private final Map<String, Long> goneResets = new HashMap<>();
    private final Map<String, Long> goneReplacements = new HashMap<>();

    Pools(PoolRuntime runtime, boolean suspended, List<BorrowTimer> timers, Consumer<Server> whenClosed) {
        this.timers = new ArrayList<>(timers);
        this.runtime = runtime;
        this.suspended = suspended;
        this.whenClosed = whenClosed;
    }

    synchronized List<Server> listed() {
        return listed;
    }

    synchronized List<Server> all() {
        return Stream.concat(listed.stream(), leaving.keySet().stream()).toList();
    }

    /** Begins with a pool that is in service already, and has the timers. */
    synchronized void adopt(Server plain) {
        listed = List.of(plain);
    }

    /** Sets the pools in service. New ones come suspended. */
    synchronized void list(List<Server> next) {
        for (Server server : next) {
            if (!listed.contains(server)) {
                timers.forEach(server.pool.control()::addTimer);
                resumeIfFree(server);
            }
        }
        for (Server server : listed) {
            if (!next.contains(server)) {
                leaving.put(server, new Leaving(runtime.clock().now(), Step.LENDING));
            }
        }
        listed = next;
    }

    synchronized void tick(long now) {
        for (Map.Entry<Server, Leaving> entry : leaving.entrySet()) {
            Server server = entry.getKey();
            Leaving state = entry.getValue();
            server.tick(now);
            PoolStats stats = server.pool.control().stats();
            if (now - state.since < NOTICE || stats.waiting() > 0 || state.step == Step.CLOSING) {
                continue;
            }
            if (state.step == Step.LENDING) {
                entry.setValue(new Leaving(state.since, Step.DRAINING));
                server.pool.control().suspend();
                server.pool.control().renew();
            } else if (stats.inUse() == 0) {
                beginClosing(entry);
            }
        }
    }

    static String urlOf(Server server) {
        return server.pool.settings().find(JdbcSettings.URL).orElse("");
    }

    /**
     * Closes a pool from before the replicas once its server is not the primary. Its holders have no claims, so all count as
     * writers. If its URL is no longer listed, it is taken to have led to the first primary that is found.
     */
    synchronized void fencePlainPools(Server primary) {
        for (Map.Entry<Server, Leaving> entry : leaving.entrySet()) {
            Server server = entry.getKey();
            if (server.hasProbe() || entry.getValue().step == Step.CLOSING) {
                continue;
            }
            String url = urlOf(server);
            homes.putIfAbsent(server, listed.stream().map(Pools::urlOf).anyMatch(url::equals) ? url : urlOf(primary));
            if (!urlOf(primary).equals(homes.get(server))) {
                beginClosing(entry);
            }
        }
    }

    private void beginClosing(Map.Entry<Server, Leaving> entry) {
        Server server = entry.getKey();
        entry.setValue(new Leaving(entry.getValue().since, Step.CLOSING));
        runtime.execute(() -> close(server));
    }

    private void close(Server server) {
        server.pool.close(Duration.ZERO);
        synchronized (this) {
            leaving.remove(server);
            homes.remove(server);
            List<PoolStats> both = new ArrayList<>(gone);
            both.add(server.pool.control().stats());
            gone = List.of(new Tally(List.of(), both).sum("", Health.DOWN, false, 0, 0, 0));
            add(server.pool.resetLog().resets(), goneResets);
            add(server.pool.resetLog().replacements(), goneReplacements);
        }
        whenClosed.accept(server);
    }

    synchronized Tally tally() {
        Function<Server, PoolStats> stats = server -> server.pool.control().stats();
        return new Tally(
                listed.stream().map(stats).toList(),
                Stream.concat(leaving.keySet().stream().map(stats), gone.stream())
                        .toList());
    }

    synchronized Map<String, Long> resets() {
        return count(ResetLog::resets, goneResets);
    }

    synchronized Map<String, Long> replacements() {
        return count(ResetLog::replacements, goneReplacements);
    }

    private Map<String, Long> count(Function<ResetLog, Map<String, Long>> kind, Map<String, Long> earlier) {
        Map<String, Long> sum = new LinkedHashMap<>();
        all().forEach(server -> add(kind.apply(server.pool.resetLog()), sum));
        add(earlier, sum);
        return sum;
    }

    private static void add(Map<String, Long> counts, Map<String, Long> sum) {
        counts.forEach((reason, count) -> sum.merge(reason, count, Long::sum));
    }

    synchronized void addTimer(BorrowTimer timer) {
        timers.add(Objects.requireNonNull(timer, "timer"));
        all().forEach(server -> server.pool.control().addTimer(timer));
    }

    synchronized void removeTimer(BorrowTimer timer) {
        timers.remove(timer);
        all().forEach(server -> server.pool.control().removeTimer(timer));
    }

    synchronized boolean isSuspended() {
        return suspended;
    }

    synchronized void suspend() {
        suspended = true;
        all().forEach(server -> server.pool.control().suspend());
    }

    synchronized void resume() {
        suspended = false;
        listed.forEach(this::resumeIfFree);
        leaving.forEach((server, state) -> {
            if (state.step == Step.LENDING) {
                resumeIfFree(server);
            }
        });
    }

    synchronized void resumeIfFree(Server server) {
        if (!suspended && !server.drained) {
            server.pool.control().resume();
        }
    }
}
