package dev.millpond.jdbc.internal.cluster;

import dev.millpond.jdbc.ServerStats.State;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A {@link View} with its servers, and the choice among them. Immutable, so choosing takes no lock. */
final class Routes {
    /**
     * A server that may be given work.
     *
     * @param report null for the one pool of a data source that has no replicas any more
     * @param covered for a replica, the last probe whose sample it has reached
     */
    record Route(Server server, @Nullable Report report, boolean isReplica, long covered) {}

    private static final View NO_VIEW = new View(List.of(), null, "", false, null, false);

    final View view;

    /** In the order of the view. */
    final List<Server> servers;

    private final @Nullable Route primary;
    private final boolean primaryAnswers;
    private final Route[] replicas;
    private final long era;
    private final CountDownLatch replaced = new CountDownLatch(1);

    private Routes(View view, List<Server> servers, @Nullable Route primary) {
        this.view = view;
        this.servers = servers;
        this.primary = primary;
        this.primaryAnswers = view.primary() != null && view.primary().state() == State.SERVING;
        this.era = view.sample() == null ? -1 : Token.eraOf(view.sample().report());
        this.replicas = IntStream.range(0, view.servers().size())
                .filter(i -> view.servers().get(i).servesReads()
                        && !servers.get(i).schedule.isDoubted())
                .mapToObj(i -> replica(servers.get(i), view.servers().get(i)))
                .toArray(Route[]::new);
    }

    private static Route replica(Server server, Standing standing) {
        History.Progress progress = standing.progress();
        return new Route(server, standing.report(), true, progress == null ? 0 : progress.covered());
    }

    /** Leaves out the servers that are doubted. The caller holds the cluster's lock. */
    static Routes of(View view, List<Server> servers) {
        Standing writer = view.primary();
        if (writer == null || writer.state() == State.DRAINED) {
            return new Routes(view, servers, null);
        }
        Server server = servers.get(view.servers().indexOf(writer));
        return new Routes(
                view, servers, server.schedule.isDoubted() ? null : new Route(server, writer.report(), false, 0));
    }

    /** Stands in until the servers are listed. */
    static Routes none() {
        return new Routes(NO_VIEW, List.of(), null);
    }

    /** Sends everything to one pool. */
    static Routes onlyTo(Server plain) {
        return new Routes(NO_VIEW, List.of(plain), new Route(plain, null, false, 0));
    }

    Routes withoutPrimary() {
        return new Routes(
                new View(view.servers(), null, "it is changing", true, view.sample(), view.anyIsOut()), servers, null);
    }

    boolean primaryAnswers() {
        return primaryAnswers;
    }

    boolean isRouted() {
        return !view.servers().isEmpty();
    }

    /** Returns the pool that takes the writes, even if it is drained. */
    @Nullable
    Server primaryServer() {
        if (!isRouted()) {
            return servers.isEmpty() ? null : servers.get(0);
        }
        return view.primary() == null ? null : servers.get(view.servers().indexOf(view.primary()));
    }

    /** Returns the least loaded replica that will do, or else the primary, or null if the borrower must wait. */
    @Nullable
    Route choose(Need need) {
        if (need.takesReplica()) {
            Route replica = leastLoaded(need, false);
            if (replica == null && !primaryAnswers) {
                replica = leastLoaded(need, true);
            }
            if (replica != null) {
                return replica;
            }
        }
        return primary;
    }

    private @Nullable Route leastLoaded(Need need, boolean evenIfStalled) {
        int count = replicas.length;
        int first = count < 2 ? 0 : ThreadLocalRandom.current().nextInt(count);
        Route best = null;
        int least = Integer.MAX_VALUE;
        for (int i = 0; i < count && least > 0; i++) {
            Route route = replicas[(first + i) % count];
            if (suits(route, need) && (evenIfStalled || !route.server.isStalled())) {
                int load = route.server.load();
                if (load < least) {
                    least = load;
                    best = route;
                }
            }
        }
        return best;
    }

    private boolean suits(Route replica, Need need) {
        if (replica.covered < need.round()) {
            return false;
        }
        for (int i = 0; i < need.tokens().size(); i++) {
            if (!need.tokens().get(i).isMetBy(Objects.requireNonNull(replica.report), era)) {
                return false;
            }
        }
        return true;
    }

    /** Tells whether a replica serves that is not yet known to have the reader's finished writes. */
    boolean awaitsProbe(Need need) {
        if (need.takesReplica() && need.round() != Long.MAX_VALUE) {
            for (Route replica : replicas) {
                if (replica.covered < need.round()) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Tells whether a borrower that has that server, or waits for it, has no reason but load to choose again. */
    boolean keeps(Server server, Need need) {
        if (need.takesReplica() && !server.isStalled()) {
            for (Route replica : replicas) {
                if (replica.server.equals(server) && suits(replica, need)) {
                    return true;
                }
            }
        }
        Route chosen = choose(need);
        return chosen != null && chosen.server.equals(server);
    }

    /** Tells whether the server of that identity gets the writes. */
    boolean isPrimary(@Nullable String identity) {
        Standing writer = view.primary();
        return writer == null
                ? !isRouted() && identity == null
                : Objects.requireNonNull(writer.report()).identity().equals(identity);
    }

    void noteReplaced() {
        replaced.countDown();
    }

    void awaitNext(long nanos) throws InterruptedException {
        boolean unused = replaced.await(nanos, TimeUnit.NANOSECONDS);
    }

    /** Says why there is no primary, and how each server stands. */
    String explain() {
        Standing writer = view.primary();
        StringBuilder text = new StringBuilder(
                writer == null
                        ? "There is no primary: " + view.whyNoPrimary() + "."
                        : "The primary is " + writer.name() + ".");
        for (Standing server : view.servers()) {
            if (!server.why().isEmpty() && !server.why().equals(view.whyNoPrimary())) {
                text.append("\n").append(server.name()).append(": ").append(server.why());
            }
        }
        return text.toString();
    }
}
