package dev.millpond.spring;

import dev.millpond.manager.PoolManager;
import dev.millpond.monitor.MonitoredPool;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import javax.sql.DataSource;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ClassUtils;

/** Finds an application's pools: its DataSources, those of its managers, and those that it declares as beans. */
final class ApplicationPools {
    private final ListableBeanFactory beans;

    ApplicationPools(ListableBeanFactory beans) {
        this.beans = beans;
    }

    /** Returns each pool once, creating beans that are lazy. */
    List<MonitoredPool> all() {
        Set<MonitoredPool> pools = new LinkedHashSet<>(singletons(MonitoredPool.class));
        if (ClassUtils.isPresent(
                        "org.springframework.boot.jdbc.DataSourceUnwrapper",
                        getClass().getClassLoader())
                && ClassUtils.isPresent(
                        "org.springframework.jdbc.core.JdbcTemplate", getClass().getClassLoader())) {
            singletons(DataSource.class).stream()
                    .map(PoolMetadata::unwrap)
                    .filter(Objects::nonNull)
                    .forEach(pools::add);
        }
        for (PoolManager manager : singletons(PoolManager.class)) {
            pools.addAll(manager.pools().values());
        }
        return List.copyOf(pools);
    }

    <T> List<T> ofType(Class<T> type) {
        return all().stream().filter(type::isInstance).map(type::cast).toList();
    }

    private <T> Collection<T> singletons(Class<T> type) {
        return beans.getBeansOfType(type, false, true).values();
    }
}
