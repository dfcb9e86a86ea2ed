package dev.millpond.monitor;

/** What every pool, of resources or of threads, lets you watch and size. All methods are thread-safe. */
public interface MonitoredPool {
    /** Returns the name used in thread names, logs, errors and metrics. */
    String name();

    /** Returns the pool's health, without queueing behind its traffic. */
    Health health();

    /**
     * Changes both limits in one step. Work in progress is never disturbed: a surplus goes as it becomes idle.
     *
     * @throws IllegalArgumentException if a limit is out of range or {@code min > max}; nothing then changes
     */
    void resize(int min, int max);

    /** Adds a listener for later events. If the pool has closed, it hears {@code onClose} at once. */
    void addListener(PoolListener listener);

    /** Removes a listener, if it was added. */
    void removeListener(PoolListener listener);
}
