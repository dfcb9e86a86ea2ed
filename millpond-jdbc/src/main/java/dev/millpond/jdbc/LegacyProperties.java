package dev.millpond.jdbc;

import dev.millpond.jdbc.internal.MeterBinding;
import dev.millpond.jdbc.internal.session.Warnings;
import java.util.Properties;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** The properties of HikariCP that a {@link MillpondDataSource} accepts so that a configuration starts. It has no use for most. */
public abstract sealed class LegacyProperties extends PoolProperties permits MillpondDataSource {
    private final Properties healthCheckProperties = new Properties();
    private boolean allowPoolSuspension;
    private boolean isolateInternalQueries;
    private @Nullable ScheduledExecutorService scheduledExecutor;
    private @Nullable Object metricRegistry;
    private volatile @Nullable MeterBinding meters;
    private @Nullable Object healthCheckRegistry;

    LegacyProperties() {}

    private static void warnIfSet(String property, @Nullable Object value, String instead) {
        if (value != null) {
            Warnings.warn(property + " is a " + value.getClass().getName() + ", but none is used: " + instead);
        }
    }

    /** Returns a flag without effect: the pool can always be suspended. */
    public synchronized boolean isAllowPoolSuspension() {
        return allowPoolSuspension;
    }

    /** Sets a flag without effect: the pool can always be suspended. */
    public synchronized void setAllowPoolSuspension(boolean value) {
        allowPoolSuspension = value;
    }

    /** Returns a flag without effect: the pool's own statements never leave a transaction open. */
    public synchronized boolean isIsolateInternalQueries() {
        return isolateInternalQueries;
    }

    /** Sets a flag without effect: the pool's own statements never leave a transaction open. */
    public synchronized void setIsolateInternalQueries(boolean value) {
        isolateInternalQueries = value;
    }

    /** Returns an executor that is neither used nor shut down. */
    public synchronized @Nullable ScheduledExecutorService getScheduledExecutor() {
        return scheduledExecutor;
    }

    /** Sets an executor that is neither used nor shut down. */
    public synchronized void setScheduledExecutor(@Nullable ScheduledExecutorService value) {
        scheduledExecutor = value;
        warnIfSet("scheduledExecutor", value, "one monitor thread serves all pools");
    }

    /** Returns the registry that gets the pool's meters. */
    public synchronized @Nullable Object getMetricRegistry() {
        return metricRegistry;
    }

    /** Sets a Micrometer registry, which gets the pool's meters from its start. That needs millpond-micrometer. */
    public void setMetricRegistry(@Nullable Object value) {
        MeterBinding found = value == null ? null : MeterBinding.find(value);
        synchronized (this) {
            metricRegistry = value;
            meters = found;
        }
        if (found == null) {
            warnIfSet("metricRegistry", value, "give a Micrometer registry, and add millpond-micrometer");
        } else if (isStarted()) {
            publishMeters();
        }
    }

    /** Call it without this object's monitor, since a registry has locks of its own. */
    final void publishMeters() {
        MeterBinding binding = meters;
        if (binding != null) {
            binding.bind((MillpondDataSource) this);
        }
    }

    /** Returns a registry that is not used. */
    public synchronized @Nullable Object getHealthCheckRegistry() {
        return healthCheckRegistry;
    }

    /** Sets a registry that is not used. */
    public synchronized void setHealthCheckRegistry(@Nullable Object value) {
        healthCheckRegistry = value;
        warnIfSet("healthCheckRegistry", value, "register a check that reads health()");
    }

    /** Returns thresholds that are not used. */
    public Properties getHealthCheckProperties() {
        return healthCheckProperties;
    }

    /** Sets thresholds that are not used. */
    public void setHealthCheckProperties(Properties value) {
        healthCheckProperties.putAll(value);
    }

    /** Adds a threshold that is not used. */
    public void addHealthCheckProperty(String name, String value) {
        healthCheckProperties.setProperty(name, value);
    }

    /** Returns null. */
    public @Nullable Object getMetricsTrackerFactory() {
        return null;
    }

    /** Refuses any factory, since that is a type of HikariCP's. */
    public void setMetricsTrackerFactory(@Nullable Object value) {
        if (value != null) {
            throw new IllegalArgumentException(
                    "metricsTrackerFactory needs HikariCP's own types: use millpond-micrometer, or addTimer and addListener");
        }
    }
}
