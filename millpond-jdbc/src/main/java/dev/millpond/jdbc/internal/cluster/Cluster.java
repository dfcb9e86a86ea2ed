package dev.millpond.jdbc.internal.cluster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.jdbc.ServerStats.State;
import dev.millpond.jdbc.internal.session.Untraced;
import dev.millpond.monitor.internal.PoolRuntime;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link Routes} true: it has each server asked, gives the answers to the {@link Topology}, and acts on what
 * changes. Each probe runs on a helper thread of its own, so a silent server delays no other. No I/O is done under the lock.
 */
final class Cluster {
    /** How long probes stay frequent after the last write. */
    private static final long BUSY = 1_000_000_000;

    /** The least time from any probe to one that a reader asks for. */
    private static final long READERS_GAP = 20_000_000;

    private final PoolRuntime runtime;
    private final Freshness freshness;

    /** False for a survey, whose servers get no work. */
    private final boolean logs;

    @GuardedBy("this")
    private Topology topology = new Topology();

    @GuardedBy("this")
    private List<Server> servers = List.of();

    /** Servers that are off the list, and may still have holders. */
    @GuardedBy("this")
    private final List<Server> former = new ArrayList<>();

    @GuardedBy("this")
    private long maxLag;

    @GuardedBy("this")
    private long wantedAt;

    /** Whether the whole data source is drained. */
    @GuardedBy("this")
    private boolean allDrained;

    @GuardedBy("this")
    private boolean closed;

    /** The identity of the only server on which a writer may hold a connection; null if there is none. */
    @GuardedBy("this")
    private @Nullable String writer;

    /** The primary's count of writers at the first tick that found it down; -1 while it is not. */
    @GuardedBy("this")
    private long writersWhenDown = -1;

    // Written under the lock.
    private volatile Routes routes = Routes.none();
    private volatile boolean hasConnected;

    private boolean hasWarnedOfServerId;
    private volatile long lastAskedAt;
    private volatile @Nullable SQLException firstServersFailure;

    Cluster(PoolRuntime runtime, Freshness freshness, boolean logs) {
        this.logs = logs;
        this.runtime = runtime;
        this.freshness = freshness;
        this.wantedAt = runtime.clock().now();
        this.lastAskedAt = wantedAt;
    }

    Routes routes() {
        return routes;
    }

    boolean hasConnected() {
        return hasConnected;
    }

    /** Tells whether each server has answered or failed. One that is only slow has done neither. */
    synchronized boolean hasHeardAll() {
        return topology.hasHeardAll();
    }

    /** Decides without the servers that have done neither. */
    synchronized void giveUpOnUnheard(long waitedNanos) {
        topology.giveUpOnUnheard(waitedNanos);
        publish();
    }

    /** Returns why the first server cannot be asked, while it cannot. */
    @Nullable
    SQLException firstServersFailure() {
        return firstServersFailure;
    }

    /** Sets the servers: either one without a probe, or several with. */
    synchronized void list(List<Server> next, long nextMaxLag) {
        for (Server server : servers) {
            if (!next.contains(server)) {
                dismiss(server);
            }
        }
        servers = next;
        maxLag = nextMaxLag;
        // The change may have mended a login.
        firstServersFailure = null;
        next.forEach(server -> server.schedule.urgent |= server.schedule.failed);
        if (!next.get(0).hasProbe()) {
            topology = new Topology();
            writer = null;
        }
        publish();
        askThoseDue(runtime.clock().now());
    }

    @GuardedBy("this")
    private void dismiss(Server server) {
        former.add(server);
        if (server.hasProbe()) {
            boolean isAsking = server.schedule.running;
            runtime.execute(() -> server.probe().close(isAsking));
        }
    }

    /** Forgets a former server whose pool has closed. */
    synchronized void forget(Server server) {
        former.remove(server);
    }

    synchronized void setDrained(Server server, boolean drained) {
        server.drained = drained;
        wakeIfResumed(server);
        publish();
    }

    synchronized void setAllDrained(boolean drained) {
        allDrained = drained;
        servers.forEach(this::wakeIfResumed);
        publish();
    }

    @GuardedBy("this")
    private void wakeIfResumed(Server server) {
        if (server.schedule.resting && !server.drained && !allDrained) {
            server.schedule.resting = false;
            topology.resumed(server.name);
            hurry(server);
        }
    }

    /** Tells whether a drained server's probe has let go of it. */
    synchronized boolean isResting(Server server) {
        if (!server.hasProbe() || !servers.contains(server) || closed) {
            return true;
        }
        askIfDue(server, runtime.clock().now(), false);
        return server.schedule.resting;
    }

    /** Has a server asked now, or as soon as it has answered the last question. */
    synchronized void hurry(Server server) {
        server.schedule.urgent = true;
        if (servers.contains(server)) {
            askIfDue(server, runtime.clock().now(), false);
        }
    }

    /** Asks early if a read has gone to the primary only for want of newer answers, so that the next need not. */
    void noteRoute(Routes.Route route, Need need, long now) {
        if (!route.isReplica() && routes.awaitsProbe(need) && now - lastAskedAt >= READERS_GAP) {
            askThoseServing(now);
        }
    }

    private synchronized void askThoseServing(long now) {
        if (now - lastAskedAt >= READERS_GAP) {
            lastAskedAt = now;
            List<Standing> standings = routes.view.servers();
            for (int i = 0; i < standings.size(); i++) {
                if (standings.get(i).state() == State.SERVING) {
                    askIfDue(routes.servers.get(i), now, true);
                }
            }
        }
    }

    /** Sends no more work to a server until it has been asked again. */
    synchronized void doubt(Server server) {
        if (!closed && servers.contains(server) && !server.schedule.resting) {
            server.schedule.doubt(freshness.lastRound() + 1, runtime.clock().now());
            publish();
            hurry(server);
        }
    }

    synchronized void tick(long now, long pausedNanos) {
        boolean isNews = noteUnseenWrites();
        for (Server server : servers) {
            server.tick(now);
            Schedule schedule = server.schedule;
            schedule.startedAt += schedule.running ? pausedNanos : 0;
            isNews |= schedule.running && topology.waited(server.name, now - schedule.startedAt);
        }
        if (isNews || routes.view.starting()) {
            publish();
        }
        redirectWaiters();
        askThoseDue(now);
    }

    /** A dead primary lends nothing, so one that lends while it is down still takes writes. */
    @GuardedBy("this")
    private boolean noteUnseenWrites() {
        Standing primary = routes.view.primary();
        if (primary == null || primary.state() != State.DOWN) {
            writersWhenDown = -1;
            return false;
        }
        long writers = Objects.requireNonNull(routes.primaryServer()).writes.sum();
        if (writersWhenDown < 0) {
            writersWhenDown = writers;
        }
        if (writers == writersWhenDown) {
            return false;
        }
        topology.wroteUnseen();
        return true;
    }

    @GuardedBy("this")
    private void askThoseDue(long now) {
        View view = routes.view;
        if (freshness.takeWanted() || view.primary() == null || view.primary().state() == State.DOWN) {
            wantedAt = now;
        }
        boolean busy = now - wantedAt < BUSY;
        servers.forEach(server -> askIfDue(server, now, busy));
    }

    @GuardedBy("this")
    private void askIfDue(Server server, long now, boolean busy) {
        Schedule schedule = server.schedule;
        if (closed || !server.hasProbe() || schedule.running || schedule.resting) {
            return;
        }
        // A drained primary is asked once more, so that its last writers can read from replicas.
        boolean isLast =
                (server.drained || allDrained) && server.claims.stream().allMatch(Claim::isWaiting);
        if (isLast || schedule.isDue(now, busy)) {
            schedule.running = true;
            schedule.urgent = false;
            schedule.startedAt = now;
            lastAskedAt = now;
            runtime.execute(() -> ask(server, isLast));
        }
    }

    private void ask(Server server, boolean isLast) {
        Probe probe = server.probe();
        long round = freshness.beginRound();
        Answer answer = null;
        SQLException failure = null;
        try (Untraced own = Untraced.begin()) {
            if (!isLast || probe.isConnected()) {
                long asked = runtime.clock().now();
                Report report = probe.ask();
                answer = new Answer(
                        report,
                        round,
                        freshness.lastRound(),
                        asked,
                        runtime.clock().now());
            }
        } catch (SQLException unanswered) {
            failure = unanswered;
        } finally {
            if (isLast) {
                probe.disconnect();
            }
            record(server, round, answer, failure, isLast);
        }
    }

    private synchronized void record(
            Server server, long round, @Nullable Answer answer, @Nullable SQLException failure, boolean wasLast) {
        Schedule schedule = server.schedule;
        schedule.noteEnd(round, answer != null, wasLast, runtime.clock().now());
        if (closed || !servers.contains(server)) {
            return;
        }
        if (answer != null) {
            hasConnected = true;
            topology.answered(server.name, answer);
            warnOfSharedServerId(server.name);
        } else if (failure != null) {
            topology.failed(server.name, Failure.of(failure));
        }
        if (server.equals(servers.get(0))) {
            firstServersFailure = failure;
        }
        if (wasLast) {
            topology.resting(server.name);
            schedule.resting = true;
            wakeIfResumed(server);
        }
        publish();
        if (schedule.urgent) {
            askIfDue(server, runtime.clock().now(), false);
        }
    }

    @GuardedBy("this")
    private Routes decide(long now) {
        if (!servers.get(0).hasProbe()) {
            return Routes.onlyTo(servers.get(0));
        }
        topology.list(servers.stream().map(server -> server.name).toList());
        servers.forEach(server -> topology.setDrained(server.name, server.drained));
        return Routes.of(topology.decide(now, maxLag), servers);
    }

    @GuardedBy("this")
    private void publish() {
        Routes before = routes;
        Routes next = decide(runtime.clock().now());
        Standing primary = next.view.primary();
        String identity = primary == null
                ? null
                : Objects.requireNonNull(primary.report()).identity();
        if (next.isRouted() && !next.view.starting() && !Objects.equals(identity, writer)) {
            writer = identity;
            // A binder sets its claim and then reads the routes; so it sees these, or is seen.
            Routes between = before.withoutPrimary();
            routes = between;
            fence(next);
            routes = next;
            between.noteReplaced();
        }
        routes = next;
        before.noteReplaced();
        if (report(before, next)) {
            redirectWaiters();
        }
    }

    /** Ends the writers' connections to any other server, before the first write goes to the new one. */
    @GuardedBy("this")
    private void fence(Routes next) {
        List<Server> all = new ArrayList<>(servers);
        if (next.view.primary() != null) {
            all.addAll(former);
        }
        for (Server server : all) {
            List<Claim> ended = new ArrayList<>();
            for (Claim claim : server.claims) {
                if (claim.fenceUnlessOnPrimary(next)) {
                    ended.add(claim);
                }
            }
            if (!ended.isEmpty()) {
                log(
                        Level.WARNING,
                        ended.size() + " lent connections were closed, since "
                                + ended.get(0).whyFenced());
            }
        }
    }

    @GuardedBy("this")
    private void redirectWaiters() {
        Routes current = routes;
        for (List<Server> some : List.of(servers, former)) {
            for (Server server : some) {
                for (Claim claim : server.claims) {
                    if (claim.isWaiting() && (claim.wasWoken() || !current.keeps(server, claim.need))) {
                        claim.wake();
                    }
                }
            }
        }
    }

    /** Logs what has changed, tells the pools concerned, and returns whether anything has. */
    private boolean report(Routes before, Routes next) {
        boolean changed = !before.servers.equals(next.servers);
        String why = next.view.whyNoPrimary();
        if (!why.equals(before.view.whyNoPrimary()) || before.view.starting() != next.view.starting()) {
            changed = true;
            if (!why.isEmpty() && !next.view.starting()) {
                log(Level.WARNING, "there is no primary, so writes wait: " + why);
            }
        }
        for (int i = 0; i < next.view.servers().size(); i++) {
            Server server = next.servers.get(i);
            Standing now = next.view.servers().get(i);
            int at = before.isRouted() ? before.servers.indexOf(server) : -1;
            Standing was = at < 0 ? null : before.view.servers().get(at);
            if (was == null || was.state() != now.state() || was.role() != now.role()) {
                changed = true;
                tellPool(server, was == null ? State.STARTING : was.state(), now.state());
            }
            server.stateLog.note(now, runtime.clock().now(), this::log);
        }
        return changed;
    }

    private static void tellPool(Server server, State was, State now) {
        if (now == State.DOWN) {
            server.pool.suspectAll();
        } else if (was == State.DOWN) {
            server.endStall();
            server.pool.retryNow();
        }
    }

    private synchronized void warnOfSharedServerId(String name) {
        String other = hasWarnedOfServerId ? null : topology.sharesServerIdWith(name);
        if (other != null) {
            hasWarnedOfServerId = true;
            log(
                    Level.WARNING,
                    name + " and " + other
                            + " have the same server_id, so the pool cannot tell their transactions apart."
                            + " Give each server its own. This is logged once.");
        }
    }

    private void log(Level level, String message) {
        if (logs) {
            runtime.events().log(level, message, null);
        }
    }

    /** Stops asking, and wakes all who wait for a route. */
    synchronized void close() {
        if (!closed) {
            closed = true;
            servers.forEach(this::dismiss);
            routes.noteReplaced();
        }
    }
}
