package dev.millpond.pool;

import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.MonitoredPool;
import dev.millpond.monitor.PoolStats;
import java.time.Duration;
import java.util.Map;

/** What an operator can do with a resource pool, whatever it lends. All methods are thread-safe. */
public interface PoolControl extends MonitoredPool {
    /** Returns a snapshot of the pool. */
    PoolStats stats();

    /** Counts, by reason, the sessions that were reset in place. Only a DataSource has reasons, and always the same ones. */
    default Map<String, Long> resets() {
        return Map.of();
    }

    /** Counts, by reason, the connections that were replaced because they could not be reset or restored. */
    default Map<String, Long> replacements() {
        return Map.of();
    }

    /**
     * Replaces every resource, for when an address or a login has changed. Idle ones go now and lent ones when they
     * come back, so none made before this call is lent after it. Any back-off ends.
     */
    void renew();

    /**
     * Adds a workload, or replaces the one of its name. No holder is disturbed: a new limit holds as leases end.
     *
     * @throws IllegalArgumentException if its reserve exceeds its maximum, or all reserves exceed the pool's; nothing then
     *     changes
     */
    void addWorkload(Workload workload);

    /**
     * Removes a workload. Its holders, waiters and later borrowers count as the default workload's.
     *
     * @throws IllegalArgumentException if the pool has no workload of this name
     */
    void removeWorkload(String name);

    /** Stops lending and creating. Holders carry on; new borrowers wait, within their deadlines. */
    void suspend();

    /**
     * Suspends the pool and destroys every resource as it becomes idle, until {@link #resume()}.
     *
     * @return whether nothing was left open, or being opened, within the timeout
     */
    boolean drain(Duration timeout) throws InterruptedException;

    /** Ends a suspension or a drain. */
    void resume();

    /** Starts timing every borrow, at the cost of two readings of the clock each. One that finds an idle resource waits 0 ns. */
    void addTimer(BorrowTimer timer);

    /** Removes a timer, if it was added. */
    void removeTimer(BorrowTimer timer);
}
