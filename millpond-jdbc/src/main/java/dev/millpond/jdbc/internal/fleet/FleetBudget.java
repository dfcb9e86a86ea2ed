package dev.millpond.jdbc.internal.fleet;

import dev.millpond.config.SettingsException;
import dev.millpond.jdbc.FleetStats;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.internal.session.ConnectionSpec;
import dev.millpond.jdbc.internal.vendor.Dialect;
import dev.millpond.jdbc.internal.vendor.Dialects;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.internal.PoolOperations;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Makes one pool a member of its fleet for as long as its settings have a budget. Thread-safe. */
public final class FleetBudget {
    private final PoolSpec poolSpec;
    private final PoolOperations<?> pool;

    private volatile IntSupplier outsideNeed = () -> 0;

    // Written under this object's monitor.
    private volatile @Nullable Member member;
    private boolean drained;
    private boolean closed;

    /** Does nothing until it is given a budget. */
    public FleetBudget(PoolSpec poolSpec, PoolOperations<?> pool) {
        this.poolSpec = poolSpec;
        this.pool = pool;
    }

    /** Throws a {@link SettingsException} if there is a budget, and the settings name a database that cannot have one. */
    public static void check(ConnectionSpec spec) {
        Dialect named = Dialects.of(spec.text(JdbcSettings.DATA_SOURCE_CLASS_NAME), spec.text(JdbcSettings.URL));
        if (isSetIn(spec) && spec.dataSource() == null && named.isKnown() && !Board.existsOn(named)) {
            throw new SettingsException("cannot use ", JdbcSettings.FLEET_BUDGET, ": " + Board.OTHER_DATABASE);
        }
    }

    private static boolean isSetIn(ConnectionSpec spec) {
        return spec.settings().get(JdbcSettings.FLEET_BUDGET) > 0;
    }

    /** Joins, leaves or changes the budget. One that was refused is tried again. */
    public synchronized void use(ConnectionSpec spec) throws SQLException {
        Member current = member;
        if (current != null && isSetIn(spec) && !current.isRefused()) {
            current.reconfigure(spec);
            return;
        }
        if (current != null) {
            member = null;
            current.close();
            pool.allow(Integer.MAX_VALUE, "");
        }
        if (isSetIn(spec) && !closed) {
            Member joining = new Member(poolSpec, pool, () -> outsideNeed.getAsInt(), spec);
            if (drained) {
                joining.link.pool().suspend();
            }
            member = joining;
            joining.start();
        }
    }

    /** Says how to learn the size that borrowers need which wait outside the pool, where its statistics miss them. */
    public void countNeed(IntSupplier need) {
        outsideNeed = need;
    }

    /** Returns nothing if there is no budget. */
    public Optional<FleetStats> stats(String server) {
        return Optional.ofNullable(member).map(current -> current.stats(server));
    }

    /** Replaces the coordinating connection. */
    public void renew() {
        onLink(PoolControl::renew);
    }

    /** Disconnects until {@link #resume()}, and tells whether that happened in time. */
    public boolean drain(Duration timeout) throws InterruptedException {
        Member current;
        synchronized (this) {
            drained = true;
            current = member;
        }
        return current == null || current.drain(timeout);
    }

    /** Ends a drain. */
    public synchronized void resume() {
        drained = false;
        onLink(PoolControl::resume);
    }

    private void onLink(Consumer<PoolControl> call) {
        Member current = member;
        if (current != null) {
            call.accept(current.link.pool());
        }
    }

    /** Leaves the fleet at once, closes the pool, and waits for the member's thread. */
    public void closeAround(Runnable closePool) {
        Member current;
        synchronized (this) {
            closed = true;
            current = member;
            member = null;
        }
        if (current == null) {
            closePool.run();
            return;
        }
        current.leave();
        try {
            closePool.run();
        } finally {
            current.close();
        }
    }
}
