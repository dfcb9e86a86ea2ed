package dev.millpond.jdbc.internal.cluster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.jdbc.internal.ConnectionPool;
import dev.millpond.jdbc.internal.handle.ConnectionHandle;
import dev.millpond.jdbc.internal.handle.RoutedLoans;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One borrower's place at one server: first in its queue, and then with a connection. Thread-safe.
 *
 * <p>A borrower whose server no longer suits it is woken by an interrupt, which keeps the pool's own queue, order and counts
 * as they are. It is sent only while the thread is inside that wait, and is cleared before the thread does anything else.
 */
final class Claim implements ConnectionPool.Queueing {
    final Server server;
    final Need need;
    final String workload;
    final long since;
    final long timeout;

    private final boolean isReplica;

    /** An object's first identity hash takes a call into the JVM, and each claim goes into a set. */
    private final int hash = ThreadLocalRandom.current().nextInt();

    /** The borrower, while it may be interrupted. */
    @GuardedBy("this")
    private @Nullable Thread waiter;

    @GuardedBy("this")
    private boolean cameInterrupted;

    /** Whether the waiter's interrupt is this claim's, which must clear it. */
    @GuardedBy("this")
    private boolean hasInterrupted;

    @GuardedBy("this")
    private boolean woken;

    @GuardedBy("this")
    private boolean hasPermit;

    /** Written before the handle. */
    private @Nullable String identity;

    private volatile @Nullable ConnectionHandle handle;
    private volatile boolean writes;
    private volatile boolean fenced;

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

    /** Calls the borrower away. The pool lets an interrupted thread wait for a check, so this may have to be repeated. */
    synchronized void wake() {
        woken = true;
        if (waiter != null && !waiter.isInterrupted()) {
            hasInterrupted = true;
            waiter.interrupt();
        }
    }

    synchronized boolean wasWoken() {
        return woken;
    }

    @Override
    public synchronized void begin() throws InterruptedException {
        waiter = Thread.currentThread();
        cameInterrupted = waiter.isInterrupted();
        if (woken) {
            hasInterrupted = true; // Whoever catches this sets it.
            throw new InterruptedException();
        }
    }

    @Override
    public synchronized void end() {
        if (hasInterrupted && !cameInterrupted) {
            boolean unused = Thread.interrupted();
        }
        hasInterrupted = false;
        waiter = null;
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

    synchronized void notePermit() {
        hasPermit = true;
    }

    private synchronized void releasePermit() {
        if (hasPermit) {
            hasPermit = false;
            server.readPermits.release();
        }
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

    /** Makes a reader a writer if its server is the primary, and tells whether it did. */
    boolean tryToWrite(Cluster cluster) {
        if (!cluster.routes().isPrimary(identity)) {
            return false;
        }
        writes = true;
        releasePermit();
        return cluster.routes().isPrimary(identity); // Again, since a fence that came in between saw a reader.
    }

    /** Ends a writer's borrow unless it is on the primary, and tells whether it did. */
    boolean fenceUnlessOnPrimary(Routes routes) {
        ConnectionHandle held = handle;
        if (held == null || !writes || identity == null || routes.isPrimary(identity)) {
            return false;
        }
        fenced = true;
        RoutedLoans.abort(held);
        forget();
        return true;
    }

    boolean isFenced() {
        return fenced;
    }

    /** For a borrow that the pool has ended, as {@code reclaimAfter} does. */
    void forgetIfEnded() {
        ConnectionHandle held = handle;
        if (held != null && !RoutedLoans.isOpen(held)) {
            forget();
        }
    }

    /** Gives the connection back, if it has one, and its place. */
    void release() {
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

    private void forget() {
        server.claims.remove(this);
        releasePermit();
    }
}
