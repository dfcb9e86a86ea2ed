package dev.millpond.spring;

import dev.millpond.jdbc.MillpondDataSource;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.support.SimpleAutowireCandidateResolver;
import org.springframework.boot.jdbc.metadata.CompositeDataSourcePoolMetadataProvider;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/**
 * Builds Actuator's {@code db} check in the shape that Boot gives it, and keeps Boot's own check for every DataSource
 * that is not Millpond's.
 *
 * @param <C> the {@code HealthContributor} of one line of Boot
 */
final class DatabaseHealth<C> {
    private final HealthChecks<C> checks;
    private final BootsCheck<C> bootsCheck;
    private final ConfigurableApplicationContext context;

    interface BootsCheck<C> {
        C of(DataSource dataSource, @Nullable String validationQuery);
    }

    DatabaseHealth(HealthChecks<C> checks, BootsCheck<C> bootsCheck, ConfigurableApplicationContext context) {
        this.checks = checks;
        this.bootsCheck = bootsCheck;
        this.context = context;
    }

    C ofAllBeans() {
        Map<String, DataSource> beans = new LinkedHashMap<>(SimpleAutowireCandidateResolver.resolveAutowireCandidates(
                context.getBeanFactory(), DataSource.class, false, true));
        if (context.getEnvironment()
                .getProperty("management.health.db.ignore-routing-data-sources", Boolean.class, false)) {
            beans.values().removeIf(source -> PoolMetadata.router(source) != null);
        }
        dropWorkloadsOfCheckedPools(beans.values());
        return beans.size() == 1 ? of(beans.values().iterator().next()) : ofEach(beans);
    }

    private static void dropWorkloadsOfCheckedPools(Collection<DataSource> sources) {
        Set<MillpondDataSource> checked = sources.stream()
                .filter(source -> !PoolMetadata.isWorkload(source))
                .map(PoolMetadata::unwrap)
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(HashSet::new));
        sources.removeIf(source -> PoolMetadata.isWorkload(source) && !checked.add(PoolMetadata.currentPool(source)));
    }

    private C of(DataSource source) {
        AbstractRoutingDataSource router = PoolMetadata.router(source);
        if (router != null) {
            return ofEach(router.getResolvedDataSources());
        }
        if (PoolMetadata.unwrap(source) != null) {
            return checks.asking().apply(new DatabaseProbe(() -> PoolMetadata.currentPool(source)));
        }
        DataSourcePoolMetadata metadata = new CompositeDataSourcePoolMetadataProvider(
                        context.getBeanProvider(DataSourcePoolMetadataProvider.class)
                                .orderedStream()
                                .toList())
                .getDataSourcePoolMetadata(source);
        return bootsCheck.of(source, metadata == null ? null : metadata.getValidationQuery());
    }

    private C ofEach(Map<?, DataSource> sources) {
        Map<String, C> each = new LinkedHashMap<>();
        sources.forEach(
                (key, source) -> each.put(HealthChecks.pathSegment(Objects.toString(key, "unnamed")), of(source)));
        return checks.composite().apply(each);
    }
}
