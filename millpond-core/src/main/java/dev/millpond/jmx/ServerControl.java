package dev.millpond.jmx;

import dev.millpond.pool.PoolControl;
import java.time.Duration;
import java.util.Map;

/** A pool that may stand for several servers, and so gets a {@link DataSourceMXBean}. */
public interface ServerControl extends PoolControl {
    /** Returns each server by name, as JMX shows it. */
    Map<String, ServerFigures> serverFigures();

    /** Takes one server out until it is resumed, and returns whether no connection to it was left within the timeout. */
    boolean drain(String server, Duration timeout) throws InterruptedException;

    /** Ends the drain of one server. */
    void resume(String server);
}
