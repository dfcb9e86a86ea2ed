package dev.millpond.jdbc;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.jdbc.internal.session.Warnings;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.Sizing;
import dev.millpond.monitor.SizingPolicy;
import dev.millpond.pool.LendingOrder;
import dev.millpond.pool.PoolSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The properties of a {@link MillpondDataSource} that say how its pool behaves. Those that stand for {@link PoolSettings}
 * may change at any time; once the pool has started, the other setters throw {@link IllegalStateException} for a new value.
 */
public abstract sealed class PoolProperties extends ConnectionProperties permits LegacyProperties {
    private static final Duration NEVER = Duration.ofMillis(Long.MAX_VALUE);
    private static final AtomicInteger UNNAMED = new AtomicInteger();

    private @Nullable String poolName;
    private long initializationFailTimeout = 1;
    private boolean registerMbeans;
    private @Nullable ThreadFactory threadFactory;
    private MonotonicClock clock = MonotonicClock.SYSTEM;
    private @Nullable Supplier<? extends SizingPolicy> sizingPolicy;

    /** The last {@code minimumIdle} that was reported as too high, so that it is reported once. */
    private int excessiveIdle;

    PoolProperties() {}

    abstract boolean isStarted();

    /** Returns the pool's name, inventing one if need be. */
    final synchronized String nameOrDefault() {
        if (poolName == null) {
            poolName = "jdbc-" + UNNAMED.incrementAndGet();
        }
        return poolName;
    }

    /** Returns the settings, with HikariCP's reading of {@code minimumIdle} applied. */
    final synchronized Settings effectiveSettings() {
        Settings settings = getSettings();
        int max = getMaximumPoolSize();
        if (getMinimumIdle() > max) {
            if (excessiveIdle != getMinimumIdle()) {
                excessiveIdle = getMinimumIdle();
                Warnings.replaced("minimumIdle", excessiveIdle + ", above maximumPoolSize", max);
            }
            settings = settings.with(PoolSettings.MIN_IDLE, max);
        }
        return settings.with(PoolSettings.MIN_SIZE, getMinSize());
    }

    private long millis(Setting<Duration> setting) {
        Duration time = getSettings().get(setting);
        return time.compareTo(NEVER) >= 0 ? 0 : time.toMillis();
    }

    private static int atLeast(int least, String property, int value) {
        return (int) atLeast(least, property, (long) value);
    }

    private static long atLeast(long least, String property, long value) {
        if (value < least) {
            throw new IllegalArgumentException(property + " must be " + least + " or more, but is " + value);
        }
        return value;
    }

    private static Duration neverIfZero(String property, long millis) {
        return atLeast(0, property, millis) == 0 ? NEVER : Duration.ofMillis(millis);
    }

    private static Duration unlessNegative(String property, long millis, Duration instead) {
        if (millis >= 0) {
            return Duration.ofMillis(millis);
        }
        Warnings.replaced(property, millis, instead.toMillis());
        return instead;
    }

    /** HikariCP ignores such times, so working configurations hold them, often meant as seconds. */
    private static void warnIfShort(String property, long before, long millis, long least, String effect) {
        if (millis != before && millis > 0 && millis < least) {
            Warnings.warn(property + " is " + millis + " ms, so " + effect + ". HikariCP ignores a value below " + least
                    + " ms, but Millpond honours it. Raise or remove it unless you mean it.");
        }
    }

    /** Returns the URLs of the primary's replicas. */
    public List<String> getReplicas() {
        return getSettings().get(JdbcSettings.REPLICAS);
    }

    /**
     * Sets the URLs of the primary's replicas, which serve read-only connections. Each server has a pool with these
     * properties. It may be set at any time; a server that is no longer listed finishes its work and is closed.
     */
    public void setReplicas(List<String> value) {
        put(JdbcSettings.REPLICAS, List.copyOf(value));
    }

    /** Returns how far a replica may fall behind and still serve (0 is any distance), in milliseconds. */
    public long getMaxReplicaLag() {
        return millis(JdbcSettings.MAX_REPLICA_LAG);
    }

    /** Sets how far a replica may fall behind and still serve (0 is any distance), in milliseconds. */
    public void setMaxReplicaLag(long value) {
        put(JdbcSettings.MAX_REPLICA_LAG, neverIfZero("maxReplicaLag", value));
    }

    /** Tells whether a thread reads only from replicas that have its writes. */
    public boolean isReadYourWrites() {
        return getSettings().get(JdbcSettings.READ_YOUR_WRITES);
    }

    /** Sets whether a thread reads only from replicas that have its writes. */
    public void setReadYourWrites(boolean value) {
        put(JdbcSettings.READ_YOUR_WRITES, value);
    }

    /** Returns the most connections open at once. */
    public int getMaximumPoolSize() {
        return getSettings().get(PoolSettings.MAX_SIZE);
    }

    /** Sets the most connections open at once. */
    public void setMaximumPoolSize(int value) {
        put(PoolSettings.MAX_SIZE, atLeast(1, "maximumPoolSize", value));
    }

    /** Returns how many spare idle connections are kept; unset, the pool sizes itself. */
    public int getMinimumIdle() {
        return getSettings().get(PoolSettings.MIN_IDLE);
    }

    /** Sets how many spare idle connections are kept; unset, the pool sizes itself. */
    public void setMinimumIdle(int value) {
        put(PoolSettings.MIN_IDLE, atLeast(0, "minimumIdle", value));
    }

    /** Returns the fewest connections kept, idle or lent; 0 if only {@code minimumIdle} is set. */
    public int getMinSize() {
        Settings settings = getSettings();
        boolean onlySpares = settings.isSet(PoolSettings.MIN_IDLE) && !settings.isSet(PoolSettings.MIN_SIZE);
        return onlySpares ? 0 : settings.get(PoolSettings.MIN_SIZE);
    }

    /** Sets the fewest connections kept, idle or lent. */
    public void setMinSize(int value) {
        put(PoolSettings.MIN_SIZE, value);
    }

    /** Returns how long a borrower waits (0 is for ever), in milliseconds. */
    public long getConnectionTimeout() {
        return millis(PoolSettings.ACQUIRE_TIMEOUT);
    }

    /** Sets how long a borrower waits (0 is for ever), in milliseconds. */
    public void setConnectionTimeout(long value) {
        put(PoolSettings.ACQUIRE_TIMEOUT, neverIfZero("connectionTimeout", value));
    }

    /** Returns how long a peak is remembered before the surplus goes (0 is for ever), in milliseconds. */
    public long getIdleTimeout() {
        return millis(PoolSettings.IDLE_TIMEOUT);
    }

    /** Sets how long a peak is remembered before the surplus goes (0 is for ever), in milliseconds. */
    public void setIdleTimeout(long value) {
        warnIfShort(
                "idleTimeout",
                getIdleTimeout(),
                value,
                10_000,
                "connections above the minimum close that soon after a peak");
        put(PoolSettings.IDLE_TIMEOUT, neverIfZero("idleTimeout", value));
    }

    /** Returns the age at which a connection is renewed (0 is never), in milliseconds. */
    public long getMaxLifetime() {
        return millis(PoolSettings.MAX_LIFETIME);
    }

    /** Sets the age at which a connection is renewed (0 is never), in milliseconds. */
    public void setMaxLifetime(long value) {
        warnIfShort("maxLifetime", getMaxLifetime(), value, 30_000, "each connection is replaced that often");
        put(
                PoolSettings.MAX_LIFETIME,
                unlessNegative("maxLifetime", value, Settings.defaults().get(PoolSettings.MAX_LIFETIME)));
    }

    /** Returns how often an idle connection is checked (0 is never), in milliseconds. */
    public long getKeepaliveTime() {
        return millis(PoolSettings.KEEPALIVE_TIME);
    }

    /** Sets how often an idle connection is checked (0 is never), in milliseconds. */
    public void setKeepaliveTime(long value) {
        warnIfShort("keepaliveTime", getKeepaliveTime(), value, 30_000, "each idle connection is checked that often");
        put(PoolSettings.KEEPALIVE_TIME, unlessNegative("keepaliveTime", value, Duration.ZERO));
    }

    /** Returns the hold time after which a borrow is logged with its stack (0 is never), in milliseconds. */
    public long getLeakDetectionThreshold() {
        return millis(PoolSettings.LEAK_THRESHOLD);
    }

    /** Sets the hold time after which a borrow is logged with its stack (0 is never), in milliseconds. */
    public void setLeakDetectionThreshold(long value) {
        warnIfShort(
                "leakDetectionThreshold",
                getLeakDetectionThreshold(),
                value,
                2_000,
                "each longer borrow is logged as a leak");
        put(PoolSettings.LEAK_THRESHOLD, unlessNegative("leakDetectionThreshold", value, Duration.ZERO));
    }

    /** Returns the limit on one check, in milliseconds. */
    public long getValidationTimeout() {
        return millis(PoolSettings.VALIDATION_TIMEOUT);
    }

    /** Sets the limit on one check, in milliseconds. */
    public void setValidationTimeout(long value) {
        put(PoolSettings.VALIDATION_TIMEOUT, Duration.ofMillis(value));
    }

    /** Returns how long a connection may be idle and still be lent unchecked (0 checks before every borrow), in milliseconds. */
    public long getValidateAfter() {
        return millis(PoolSettings.VALIDATE_AFTER);
    }

    /** Sets how long a connection may be idle and still be lent unchecked (0 checks before every borrow), in milliseconds. */
    public void setValidateAfter(long value) {
        put(PoolSettings.VALIDATE_AFTER, Duration.ofMillis(value));
    }

    /** Returns the limit on cleaning a connection that comes back, in milliseconds. */
    public long getResetTimeout() {
        return millis(PoolSettings.RESET_TIMEOUT);
    }

    /** Sets the limit on cleaning a connection that comes back, in milliseconds. */
    public void setResetTimeout(long value) {
        put(PoolSettings.RESET_TIMEOUT, Duration.ofMillis(value));
    }

    /** Returns how long closing the pool waits for holders, in milliseconds. */
    public long getCloseGrace() {
        return millis(PoolSettings.CLOSE_GRACE);
    }

    /** Sets how long closing the pool waits for holders, in milliseconds. */
    public void setCloseGrace(long value) {
        put(PoolSettings.CLOSE_GRACE, Duration.ofMillis(value));
    }

    /** Returns the hold time after which a connection is taken back (0 is never), in milliseconds. */
    public long getReclaimAfter() {
        return millis(PoolSettings.RECLAIM_AFTER);
    }

    /** Sets the hold time after which a connection is taken back (0 is never), in milliseconds. */
    public void setReclaimAfter(long value) {
        put(PoolSettings.RECLAIM_AFTER, Duration.ofMillis(value));
    }

    /** Returns the most borrowers that may wait. */
    public int getMaxWaiters() {
        return getSettings().get(PoolSettings.MAX_WAITERS);
    }

    /** Sets the most borrowers that may wait. */
    public void setMaxWaiters(int value) {
        put(PoolSettings.MAX_WAITERS, value);
    }

    /** Returns whether borrowers are refused at once while the database is down. */
    public boolean isFailFast() {
        return getSettings().get(PoolSettings.FAIL_FAST);
    }

    /** Sets whether borrowers are refused at once while the database is down. */
    public void setFailFast(boolean value) {
        put(PoolSettings.FAIL_FAST, value);
    }

    /** Returns the wait past which borrowers are refused in an overload (0 is never), in milliseconds. */
    public long getTargetWait() {
        return millis(PoolSettings.TARGET_WAIT);
    }

    /** Sets the wait past which borrowers are refused in an overload (0 is never), in milliseconds. */
    public void setTargetWait(long value) {
        put(PoolSettings.TARGET_WAIT, Duration.ofMillis(value));
    }

    /** Returns how long waits must stay past the target to count as an overload, in milliseconds. */
    public long getOverloadAfter() {
        return millis(PoolSettings.OVERLOAD_AFTER);
    }

    /** Sets how long waits must stay past the target to count as an overload, in milliseconds. */
    public void setOverloadAfter(long value) {
        put(PoolSettings.OVERLOAD_AFTER, Duration.ofMillis(value));
    }

    /** Returns which idle connection a borrower gets. */
    public LendingOrder getLendingOrder() {
        return getSettings().get(PoolSettings.LENDING_ORDER);
    }

    /** Sets which idle connection a borrower gets. */
    public void setLendingOrder(LendingOrder value) {
        put(PoolSettings.LENDING_ORDER, value);
    }

    /** Returns the built-in sizing policy. */
    public Sizing getSizing() {
        return getSettings().get(PoolSettings.SIZING);
    }

    /** Sets the built-in sizing policy. */
    public void setSizing(Sizing value) {
        put(PoolSettings.SIZING, value);
    }

    /** Returns a policy of your own, in place of {@code sizing}. */
    public synchronized @Nullable Supplier<? extends SizingPolicy> getSizingPolicy() {
        return sizingPolicy;
    }

    /** Sets a policy of your own, in place of {@code sizing}. */
    public synchronized void setSizingPolicy(@Nullable Supplier<? extends SizingPolicy> value) {
        checkUnchangedIf(isStarted(), "sizingPolicy", sizingPolicy, value);
        sizingPolicy = value;
    }

    /** Returns the name used in threads, logs, errors and metrics. */
    public synchronized @Nullable String getPoolName() {
        return poolName;
    }

    /** Sets the name used in threads, logs, errors and metrics. */
    public synchronized void setPoolName(@Nullable String value) {
        checkUnchangedIf(isStarted(), "poolName", poolName, trimmed(value));
        poolName = trimmed(value);
    }

    /** Returns how many milliseconds the first borrow retries before it fails with the cause; below 1 it waits as any other does. */
    public synchronized long getInitializationFailTimeout() {
        return initializationFailTimeout;
    }

    /** Sets how many milliseconds the first borrow retries before it fails with the cause; below 1 it waits as any other does. */
    public synchronized void setInitializationFailTimeout(long value) {
        checkUnchangedIf(isStarted(), "initializationFailTimeout", initializationFailTimeout, value);
        initializationFailTimeout = value;
    }

    /** Returns whether the pool is published through JMX. */
    public synchronized boolean isRegisterMbeans() {
        return registerMbeans;
    }

    /** Sets whether the pool is published through JMX. */
    public synchronized void setRegisterMbeans(boolean value) {
        checkUnchangedIf(isStarted(), "registerMbeans", registerMbeans, value);
        registerMbeans = value;
    }

    /** Returns what makes the threads that talk to the database for the pool. */
    public synchronized @Nullable ThreadFactory getThreadFactory() {
        return threadFactory;
    }

    /** Sets what makes the threads that talk to the database for the pool. */
    public synchronized void setThreadFactory(@Nullable ThreadFactory value) {
        checkUnchangedIf(isStarted(), "threadFactory", threadFactory, value);
        threadFactory = value;
    }

    /** Returns the clock, which tests replace. */
    public synchronized MonotonicClock getClock() {
        return clock;
    }

    /** Sets the clock, which tests replace. */
    public synchronized void setClock(MonotonicClock value) {
        checkUnchangedIf(isStarted(), "clock", clock, value);
        clock = value;
    }
}
