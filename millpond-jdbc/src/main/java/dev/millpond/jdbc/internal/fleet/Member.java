package dev.millpond.jdbc.internal.fleet;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.jdbc.FleetStats;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.internal.session.ConnectionSpec;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.monitor.internal.PoolThreads;
import dev.millpond.pool.internal.PoolOperations;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/**
 * One pool's place in its fleet: a thread that reads the server in rounds, and holds the pool to the result. Borrowers meet only
 * that cap. Thread-safe.
 */
final class Member {
    /** How long closing waits for the thread, after its connection has been aborted. */
    private static final long EXIT_MILLIS = 2_000;

    final Link link;
    private final PoolOperations<?> pool;
    private final IntSupplier outsideNeed;
    private final Report report;
    private final Thread thread;

    /** A permit ends the pause before the next round. */
    private final Semaphore hurry = new Semaphore(0);

    private final PoolListener joinSoon = new PoolListener() {
        @Override
        public void onCreate(String name, Duration took) {
            if (link.pool().stats().size() == 0) {
                hurry.release();
            }
        }
    };

    private volatile int budget;

    /** Once set, this member leaves the pool's cap alone. */
    @GuardedBy("this")
    private boolean left;

    // Only for the thread, once it runs.
    private final Demand demand = new Demand();
    private final Share share;
    private long lastReadAt = System.nanoTime();

    /** Holds the pool to what it has, or to its floor, and opens no connection yet. */
    Member(PoolSpec poolSpec, PoolOperations<?> pool, IntSupplier outsideNeed, ConnectionSpec spec)
            throws SQLException {
        this.outsideNeed = outsideNeed;
        this.pool = pool;
        this.budget = spec.settings().get(JdbcSettings.FLEET_BUDGET);
        this.link = new Link(poolSpec, spec);
        this.share = new Share(holdings(pool.stats()));
        this.report = new Report(poolSpec.name());
        this.thread = PoolThreads.detachedDaemon("millpond-" + poolSpec.name() + "-fleet", this::run);
    }

    void start() {
        applyShare();
        pool.addListener(joinSoon);
        thread.start();
    }

    void reconfigure(ConnectionSpec spec) throws SQLException {
        link.reconfigure(spec);
        budget = spec.settings().get(JdbcSettings.FLEET_BUDGET);
        hurry.release();
    }

    boolean drain(Duration timeout) throws InterruptedException {
        link.pool().suspend();
        hurry.release();
        return link.pool().drain(timeout);
    }

    FleetStats stats(String server) {
        return report.stats(server, budget, pool.stats());
    }

    boolean isRefused() {
        return report.isRefused();
    }

    private void run() {
        try {
            while (!hasLeft() && !isRefused()) {
                round();
                long start = System.nanoTime();
                boolean unused = hurry.tryAcquire(share.pause(), TimeUnit.NANOSECONDS);
                hurry.drainPermits();
                lapseIfLongSince(start);
            }
        } catch (InterruptedException leaving) {
            // The link closes below.
        } finally {
            pool.removeListener(joinSoon);
            link.close();
        }
    }

    private void round() throws InterruptedException {
        PoolStats own = link.pool().stats();
        // A newcomer's first place on a full server is for a borrower.
        if (own.suspended()
                || (!share.isHeld() && own.size() == 0 && pool.stats().size() == 0)) {
            share.lapse(0);
            report.away();
            lastReadAt = System.nanoTime();
        } else {
            try {
                link.use(this::read);
            } catch (SQLException | RuntimeException | Error failure) {
                missed(failure);
            }
        }
        applyShare();
    }

    private void read(Board board, boolean isNew) throws SQLException {
        long start = System.nanoTime();
        int known = report.fit(budget, board.limitFor(budget));
        if (isNew) {
            share.joined(known, start);
        }
        PoolStats before = pool.stats();
        int floor = Demand.floor(before);
        demand.needAtLeast(outsideNeed.getAsInt());
        int wants = demand.wants(before, share.allowed(floor), start);
        Roll roll = board.exchange(new Entry(known, floor, wants, holdings(before)));
        if (!lapseIfLongSince(start)) {
            lastReadAt = System.nanoTime();
            int has = holdings(pool.stats());
            report.read(share.read(roll, board.self, before.size(), has, lastReadAt), roll.sessions());
        }
    }

    private void missed(Throwable failure) {
        if (hasLeft() || link.pool().stats().suspended()) {
            return;
        }
        share.missed();
        if (!share.isHeld() && link.foundServerFull(failure)) {
            share.makeRoom(pool.stats().size());
        }
        if (failure instanceof SQLException error
                && (Board.isImpossible(error) || (Board.isRefusal(error) && !report.hasRead()))) {
            report.refused(String.valueOf(error.getMessage()));
        } else if (System.nanoTime() - lastReadAt > share.expiry()) { // One lost connection is not worth a warning.
            report.outOfContact(String.valueOf(failure.getMessage()));
        }
    }

    /** Notices that the process was frozen, so that the others have given this member up. */
    private boolean lapseIfLongSince(long start) {
        if (System.nanoTime() - start <= share.expiry()) {
            return false;
        }
        share.lapse(holdings(pool.stats()));
        applyShare();
        return true;
    }

    private static int holdings(PoolStats stats) {
        return Math.min(Entry.MOST_SHARE, stats.size() + stats.creating());
    }

    private synchronized void applyShare() {
        if (!left) {
            PoolStats stats = pool.stats();
            int most = isRefused() ? Integer.MAX_VALUE : share.allowed(Demand.floor(stats));
            pool.allow(most, Report.note(report.stats("", budget, stats)));
        }
    }

    private synchronized boolean hasLeft() {
        return left;
    }

    /** Has the thread disconnect, and returns at once. */
    synchronized void leave() {
        left = true;
        thread.interrupt();
    }

    /** Leaves, and waits for the connection and the thread to end. */
    void close() {
        leave();
        link.close();
        try {
            thread.join(EXIT_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
