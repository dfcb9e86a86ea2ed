package dev.millpond.jmx;

import java.util.Map;

/** A data source. With replicas, the figures of {@link PoolMXBean} are sums over its servers. */
public interface DataSourceMXBean extends PoolMXBean {
    /** Returns each server by its host and port; none unless there are replicas. */
    Map<String, ServerFigures> getServers();

    /**
     * Sends a server no more work until it is resumed, and waits for its holders to finish.
     *
     * @param timeout how long to wait, such as {@code 30s}, or {@code 0}
     * @return whether no connection to it is left; it stays out either way
     */
    boolean drainServer(String server, String timeout) throws InterruptedException;

    /** Puts a drained server back. */
    void resumeServer(String server);
}
