package dev.millpond.manager;

import dev.millpond.pool.PoolItem;
import java.util.Map;

/** An item that remembers what was done to it. */
public final class Item implements PoolItem {
    volatile Map<String, String> settings;
    volatile ClassLoader openedUnder;
    volatile int resets;
    volatile boolean repaired;
    volatile boolean closed;

    @Override
    public void open(Map<String, String> settings) {
        this.settings = settings;
        this.openedUnder = Thread.currentThread().getContextClassLoader();
    }

    @Override
    public boolean isHealthy() {
        return !settings.containsKey("sick");
    }

    @Override
    public void reset() {
        resets = 1;
    }

    @Override
    public boolean repair() {
        repaired = true;
        return true;
    }

    @Override
    public void close() {
        closed = true;
    }
}
