package dev.millpond.spring;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.WorkloadDataSource;
import dev.millpond.pool.PoolControl;
import java.sql.SQLException;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.boot.jdbc.metadata.AbstractDataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** What Actuator's {@code jdbc.connections} meters and Boot's Hibernate set-up ask of a pool. */
final class PoolMetadata extends AbstractDataSourcePoolMetadata<DataSource> {
    private PoolMetadata(DataSource dataSource) {
        super(dataSource);
    }

    /** A workload has none, or Boot would publish its pool's figures a second time. */
    static @Nullable DataSourcePoolMetadata of(DataSource dataSource) {
        return unwrap(dataSource) == null || isWorkload(dataSource) ? null : new PoolMetadata(dataSource);
    }

    static boolean isWorkload(DataSource dataSource) {
        try {
            return unwrap(dataSource) != null && dataSource.isWrapperFor(WorkloadDataSource.class);
        } catch (SQLException cannotTell) {
            return false;
        }
    }

    /** Finds the pool that is now behind aspects, scopes, tracing proxies and other wrappers. */
    static @Nullable MillpondDataSource unwrap(DataSource dataSource) {
        if (router(dataSource) != null) {
            return null; // A router is no wrapper of whichever target it picks just now.
        }
        // A proxy answers unwrap with itself, so look behind both a proxy of a wrapper and a proxy in a wrapper.
        Object found = DataSourceUnwrapper.unwrap(behindProxies(dataSource), PoolControl.class);
        // A mock has the class, but answers null and has nothing to report.
        return found instanceof DataSource inner
                        && behindProxies(inner) instanceof MillpondDataSource pool
                        && pool.getSettings() != null
                ? pool
                : null;
    }

    /** Returns the pool of a DataSource that is known to have one. Ask each time, since a scope may replace it. */
    static MillpondDataSource currentPool(DataSource dataSource) {
        return Objects.requireNonNull(unwrap(dataSource), "The DataSource no longer has a Millpond pool");
    }

    private static DataSource behindProxies(DataSource source) {
        try {
            return source instanceof Advised proxy && proxy.getTargetSource().getTarget() instanceof DataSource target
                    ? behindProxies(target)
                    : source;
        } catch (Exception e) {
            throw new IllegalStateException("Cannot get the pool behind a proxy", e);
        }
    }

    private MillpondDataSource pool() {
        return currentPool(getDataSource());
    }

    static @Nullable AbstractRoutingDataSource router(DataSource dataSource) {
        try {
            return dataSource.isWrapperFor(AbstractRoutingDataSource.class)
                    ? dataSource.unwrap(AbstractRoutingDataSource.class)
                    : null;
        } catch (SQLException cannotTell) {
            return null;
        }
    }

    @Override
    public Integer getActive() {
        return pool().stats().inUse();
    }

    @Override
    public Integer getIdle() {
        return pool().stats().idle();
    }

    @Override
    public Integer getMax() {
        return pool().stats().maxSize();
    }

    @Override
    public Integer getMin() {
        return Math.max(pool().stats().minSize(), pool().getMinimumIdle());
    }

    @Override
    @SuppressWarnings("NullAway") // Documented as nullable; Boot 3 has no annotations.
    public @Nullable String getValidationQuery() {
        return pool().getConnectionTestQuery();
    }

    /** When this is false, Boot tells Hibernate not to turn auto-commit off itself. */
    @Override
    public Boolean getDefaultAutoCommit() {
        return pool().isAutoCommit();
    }
}
