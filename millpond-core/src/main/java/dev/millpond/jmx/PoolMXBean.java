package dev.millpond.jmx;

import java.util.Map;

/** A resource pool as JMX shows it. Attributes mean what they do in {@link dev.millpond.monitor.PoolStats}. */
public interface PoolMXBean {
    /** Returns the pool's name, as it was given. */
    String getName();

    /** Returns the name of a {@link dev.millpond.monitor.Health} constant. */
    String getHealth();

    /** Returns the fewest resources kept. */
    int getMinSize();

    /** Returns the most resources open at once. */
    int getMaxSize();

    /** Returns the most resources lent at once, which a sizing policy may hold below the maximum. */
    int getLimit();

    /** Returns the resources in the pool. */
    int getSize();

    /** Returns the resources lent. */
    int getInUse();

    /** Returns the resources not lent. */
    int getIdle();

    /** Returns the borrowers waiting. */
    int getWaiting();

    /** Returns the creations in flight. */
    int getCreating();

    /** Returns the calls to the factory that the pool has stopped waiting for. */
    int getOverdue();

    /** Tells whether lending is suspended. */
    boolean isSuspended();

    /** Returns the leases given out. */
    long getBorrows();

    /** Returns the borrows that reached their deadline. */
    long getTimeouts();

    /** Returns the borrows refused before their deadline. */
    long getRefused();

    /** Returns those of the refused borrows that were shed in an overload. */
    long getShed();

    /** Returns each workload by name; none if the pool has been given none. */
    Map<String, WorkloadFigures> getWorkloads();

    /** Returns the resources created. */
    long getCreated();

    /** Returns the resources destroyed. */
    long getDestroyed();

    /** Returns the resources found broken. */
    long getBroken();

    /** Returns the creations that failed. */
    long getCreateFailures();

    /** Returns, by reason, a DataSource's sessions that were reset in place. */
    Map<String, Long> getResets();

    /** Returns, by reason, a DataSource's connections that were replaced because they could not be reset. */
    Map<String, Long> getReplacements();

    /** Returns the time that served borrowers spent waiting. */
    long getTotalWaitMillis();

    /** Returns the class of the exception that fails creation, or "". Its message could hold a secret, and is left out. */
    String getLastFailure();

    /** Returns the latest decision to grow or shrink, with its reason, or "". */
    String getLastSizeChange();

    /** Changes both limits in one step. */
    void resize(int min, int max);

    /**
     * Adds a workload, or replaces all settings of the one of this name.
     *
     * @param max 0 for no maximum of its own
     * @param timeout a time such as {@code 5s}, or "" for the pool's
     * @param targetWait a time, "0" for no shedding, or "" for the pool's
     */
    void setWorkload(String name, int reserve, int max, String timeout, String targetWait);

    /** Removes a workload. Its holders, waiters and later borrowers count as the default workload's. */
    void removeWorkload(String name);

    /** Replaces every resource: idle ones now, lent ones when they come back. */
    void renew();

    /** Stops lending and creating. */
    void suspend();

    /** Ends a suspension. */
    void resume();
}
