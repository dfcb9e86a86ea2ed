package dev.millpond.jdbc.internal;

import dev.millpond.jdbc.internal.session.Beans;
import dev.millpond.jdbc.internal.session.Warnings;
import dev.millpond.pool.PoolControl;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A Micrometer registry, and the way to it through millpond-micrometer, which this module does not depend on. */
public record MeterBinding(Object registry, Method bindTo) {
    /** Returns null if the registry is not Micrometer's, or millpond-micrometer is missing. */
    public static @Nullable MeterBinding find(Object registry) {
        for (ClassLoader loader : new ClassLoader[] {MeterBinding.class.getClassLoader(), Beans.contextLoader()}) {
            try {
                Class<?> metrics = Class.forName("dev.millpond.micrometer.PoolMetrics", false, loader);
                Class<?> type = Class.forName("io.micrometer.core.instrument.MeterRegistry", false, loader);
                return type.isInstance(registry) ? new MeterBinding(registry, metrics.getMethod("bindTo", type)) : null;
            } catch (ReflectiveOperationException | LinkageError absent) {
                // The next loader may have it.
            }
        }
        return null;
    }

    /** Publishes the pool's meters, under HikariCP's names too, until it closes. Doing so again changes nothing. */
    public void bind(PoolControl pool) {
        Class<?> metrics = bindTo.getDeclaringClass();
        try {
            Object standard = metrics.getMethod("of", PoolControl.class).invoke(null, pool);
            bindTo.invoke(metrics.getMethod("withCompatibleNames").invoke(standard), registry);
        } catch (ReflectiveOperationException e) {
            Warnings.warn(
                    pool.name() + ": cannot publish to metricRegistry: " + Objects.requireNonNullElse(e.getCause(), e));
        }
    }
}
