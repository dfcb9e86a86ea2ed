package dev.millpond.pool.internal.state;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.pool.LendingOrder;
import dev.millpond.pool.PoolSettings;
import java.time.Duration;

/** The settings in force, with those that a borrow or a tick reads copied out of their map. Times are in nanoseconds. */
public record Limits(
        Settings settings,
        int min,
        int max,
        int minIdle,
        int maxWaiters,
        long acquireTimeout,
        long validateAfter,
        long idleTimeout,
        long maxLifetime,
        long keepaliveTime,
        long leakThreshold,
        long reclaimAfter,
        boolean rotating) {
    static final long SECOND = 1_000_000_000;

    public static Limits of(Settings settings) {
        return new Limits(
                settings,
                settings.get(PoolSettings.MIN_SIZE),
                settings.get(PoolSettings.MAX_SIZE),
                settings.get(PoolSettings.MIN_IDLE),
                settings.get(PoolSettings.MAX_WAITERS),
                settings.nanos(PoolSettings.ACQUIRE_TIMEOUT),
                settings.nanos(PoolSettings.VALIDATE_AFTER),
                settings.nanos(PoolSettings.IDLE_TIMEOUT),
                settings.nanos(PoolSettings.MAX_LIFETIME),
                settings.nanos(PoolSettings.KEEPALIVE_TIME),
                settings.nanos(PoolSettings.LEAK_THRESHOLD),
                settings.nanos(PoolSettings.RECLAIM_AFTER),
                settings.get(PoolSettings.LENDING_ORDER) == LendingOrder.ROTATE);
    }

    public boolean keepsStacks() {
        return leakThreshold > 0;
    }

    public long nanos(Setting<Duration> setting) {
        return settings.nanos(setting);
    }

    /** How long a waiter counts on one call to the factory. */
    long patience() {
        return Math.min(SECOND, acquireTimeout / 2);
    }
}
