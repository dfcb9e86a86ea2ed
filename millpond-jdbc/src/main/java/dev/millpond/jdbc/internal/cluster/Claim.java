package dev.millpond.jdbc.internal.cluster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.jdbc.internal.ConnectionPool;
import dev.millpond.jdbc.internal.cluster.ReadPermits.Permit;
import dev.millpond.jdbc.internal.handle.ConnectionHandle;
import dev.millpond.jdbc.internal.handle.RoutedLoans;
import dev.millpond.pool.internal.slot.Recall;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One borrower's place at one server: first in its queue, and then with a connection. Thread-safe. */
final class Claim implements ConnectionPool.Queueing {
    final Server server;
    final Need need;
    final String workload;
    final long since;
    final long timeout;

    private final boolean isReplica;

    /** An object's first identity hash takes a call into the JVM, and each claim goes into a set. */
    private final int hash = ThreadLocalRandom.current().nextInt();

    private final Recall recall = new Recall();

    @GuardedBy("this")
    private @Nullable Permit permit;

    /** Whether it has lost its place, and so must take no permit. */
    @GuardedBy("this")
    private boolean forgotten;

    /** Its holder's writes, while this is the connection that they go to. */
    private volatile Freshness.@Nullable Writes holdersWrites;

    /** Written before the handle. */
    private @Nullable String identity;

    private volatile @Nullable ConnectionHandle handle;
    private volatile boolean writes;
    private volatile boolean fenced;

    /** Whether the fence met a write that had not ended. Written before {@link #fenced}. */
    private boolean lostWrites;

    /** Written before {@link #fenced}. */
    private String whyFenced = "";

    Claim(Routes.Route route, Need need, String workload, long since, long timeout) {
        this.server = route.server();
        this.isReplica = route.isReplica();
        this.need = need;
        this.workload = workload;
        this.since = since;
        this.timeout = timeout;
    }

    boolean isReplica() {
        return isReplica;
    }

    boolean isWaiting() {
        return handle == null;
    }

    /** Calls the borrower away, if it still waits. */
    void wake() {
        recall.set();
    }

    boolean wasWoken() {
        return recall.isSet();
    }

    @Override
    public Recall recall() {
        return recall;
    }

    /** A session may have to be told when it changes between reading and writing, so each keeps to one kind if it can. */
    @Override
    public @Nullable Object label() {
        return need.readOnly() && !isReplica && server.hasProbe() ? "read-only" : null;
    }

    /** A replica that goes silent must leave time for another server. */
    @Override
    public long stateLimit() {
        return isReplica ? timeout / 2 : Long.MAX_VALUE;
    }

    synchronized Permit requestPermit() {
        Permit place = server.readPermits.request(workload);
        permit = place;
        return place;
    }

    /** Counts a writer that stays on the primary to read among the reads there. */
    synchronized void becomeReader() {
        if (permit == null && !forgotten && server.hasProbe()) {
            permit = server.readPermits.take(workload);
        }
    }

    private synchronized void releasePermit() {
        if (permit != null) {
            server.readPermits.release(permit);
            permit = null;
        }
    }

    /** Has these writes ended if the pool ends the borrow. */
    void carry(Freshness.@Nullable Writes holders) {
        holdersWrites = holders;
    }

    void hold(ConnectionHandle lent) {
        identity = RoutedLoans.serverOf(lent);
        writes = !need.readOnly();
        handle = lent;
    }

    ConnectionHandle handle() {
        return Objects.requireNonNull(handle);
    }

    @Nullable
    String identity() {
        return identity;
    }

    /** Tells whether its server takes the writes. The pool of a data source without replicas is known only by its URL. */
    boolean isOnPrimary(Routes routes) {
        if (identity != null && routes.isRouted()) {
            return routes.isPrimary(identity);
        }
        Server primary = routes.primaryServer();
        return primary != null && Pools.urlOf(primary).equals(Pools.urlOf(server));
    }

    /** Makes a reader a writer if its server is the primary, and tells whether it did. */
    boolean tryToWrite(Cluster cluster) {
        if (!isOnPrimary(cluster.routes())) {
            return false;
        }
        writes = true;
        releasePermit();
        return isOnPrimary(cluster.routes()); // Again, since a fence that came in between saw a reader.
    }

    /** Ends a writer's borrow unless it is on the primary, and tells whether it did. */
    boolean fenceUnlessOnPrimary(Routes routes) {
        ConnectionHandle held = handle;
        if (held == null || !writes || identity == null || routes.isPrimary(identity)) {
            return false;
        }
        Freshness.Writes holders = holdersWrites;
        lostWrites = holders != null && holders.isOpen();
        whyFenced = server.name
                + (server.equals(routes.primaryServer())
                        ? " has restarted, or its name leads to another server"
                        : " is no longer the primary");
        fenced = true;
        RoutedLoans.abort(held);
        if (holders != null && lostWrites) {
            holders.close();
        }
        forget();
        return true;
    }

    boolean isFenced() {
        return fenced;
    }

    /** Asked of one that is fenced. */
    boolean hasLostWrites() {
        return lostWrites;
    }

    /** Asked of one that is fenced. */
    String whyFenced() {
        return whyFenced;
    }

    /** For a borrow that the pool has ended, as {@code reclaimAfter} does. */
    void forgetIfEnded() {
        ConnectionHandle held = handle;
        if (held != null && !RoutedLoans.isOpen(held)) {
            Freshness.Writes holders = holdersWrites; // Read second, since a release clears it first.
            if (holders != null && !fenced) {
                holders.close();
            }
            forget();
        }
    }

    /** Gives the connection back, if it has one, and its place. */
    void release() {
        holdersWrites = null;
        ConnectionHandle held = handle;
        try {
            if (held != null) {
                held.close();
            }
        } finally {
            forget();
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return hash;
    }

    private synchronized void forget() {
        forgotten = true;
        server.claims.remove(this);
        releasePermit();
    }
}
