package dev.millpond.spring;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.pool.PoolControl;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.boot.jdbc.metadata.AbstractDataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** What Actuator's {@code jdbc.connections} meters and Boot's Hibernate set-up ask of a pool. */
final class PoolMetadata extends AbstractDataSourcePoolMetadata<MillpondDataSource> {
    private PoolMetadata(MillpondDataSource pool) {
        super(pool);
    }

    static @Nullable DataSourcePoolMetadata of(DataSource dataSource) {
        MillpondDataSource pool = unwrap(dataSource);
        return pool == null ? null : new PoolMetadata(pool);
    }

    /** Finds the pool behind tracing proxies and other wrappers. */
    static @Nullable MillpondDataSource unwrap(DataSource dataSource) {
        // A router is no wrapper of whichever target it picks just now.
        return router(dataSource) == null
                        && DataSourceUnwrapper.unwrap(dataSource, PoolControl.class) instanceof MillpondDataSource pool
                ? pool
                : null;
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
        return getDataSource().stats().inUse();
    }

    @Override
    public Integer getIdle() {
        return getDataSource().stats().idle();
    }

    @Override
    public Integer getMax() {
        return getDataSource().stats().maxSize();
    }

    @Override
    public Integer getMin() {
        return Math.max(getDataSource().stats().minSize(), getDataSource().getMinimumIdle());
    }

    @Override
    @SuppressWarnings("NullAway") // Documented as nullable; Boot 3 has no annotations.
    public @Nullable String getValidationQuery() {
        return getDataSource().getConnectionTestQuery();
    }

    /** When this is false, Boot tells Hibernate not to turn auto-commit off itself. */
    @Override
    public Boolean getDefaultAutoCommit() {
        return getDataSource().isAutoCommit();
    }
}
