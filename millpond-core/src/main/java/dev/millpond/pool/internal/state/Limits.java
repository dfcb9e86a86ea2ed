package dev.millpond.pool.internal.state;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.pool.LendingOrder;
import dev.millpond.pool.PoolSettings;
import java.time.Duration;

/** The settings in force, with those that a borrow reads copied out of their map. Times are in nanoseconds. */
public record Limits(
        Settings settings,
        int min,
        int max,
        int minIdle,
        int maxWaiters,
        long acquireTimeout,
        long validateAfter,
        boolean rotating,
        boolean keepsStacks) {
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
                settings.get(PoolSettings.LENDING_ORDER) == LendingOrder.ROTATE,
                !settings.get(PoolSettings.LEAK_THRESHOLD).isZero());
    }

    public long nanos(Setting<Duration> setting) {
        return settings.nanos(setting);
    }

    /** How long a waiter counts on one call to the factory. */
    long patience() {
        return Math.min(SECOND, acquireTimeout / 2);
    }
}
