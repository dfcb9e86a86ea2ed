package dev.millpond.spring;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.SessionStateProvider;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanFactoryInitializer;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.context.weaving.LoadTimeWeaverAware;

/**
 * Sets the application's {@link SessionStateProvider} bean on its main DataSource. That happens after migrations and JPA's start,
 * which have no tenant, and before other beans are made, which may have one. The DataSource does not depend on the provider, so
 * the provider may depend on it.
 */
final class SessionStates implements BeanFactoryInitializer<ConfigurableListableBeanFactory>, BeanPostProcessor {
    /** A lazy bean that does nothing but depend on the migrations. */
    static final String DATABASE_READY = "millpondDatabaseReady";

    private static final Log LOG = LogFactory.getLog(SessionStates.class);

    private record Choice(String dataSource, SessionStateProvider provider) {}

    private volatile @Nullable Choice choice;

    @Override
    public void initialize(ConfigurableListableBeanFactory beans) {
        String[] providers =
                BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, SessionStateProvider.class, true, false);
        if (providers.length == 0) {
            return;
        }
        for (String jpa : beans.getBeanNamesForType(LoadTimeWeaverAware.class, false, false)) {
            beans.getBean(jpa); // As Spring would next; a weaver needs them before any entity class is loaded.
        }
        beans.getBean(DATABASE_READY);
        NamedBeanHolder<DataSource> main = mainDataSource(beans);
        MillpondDataSource pool = main == null ? null : PoolMetadata.unwrap(main.getBeanInstance());
        if (main == null || pool == null) {
            LOG.warn(
                    "The SessionStateProvider " + String.join(", ", providers)
                            + " is set on no DataSource by the starter,"
                            + " because the application has no single main one of Millpond's; call setSessionStateProvider on each pool");
            return;
        }
        SessionStateProvider provider = pool.getSessionStateProvider() == null ? provider(beans) : null;
        if (provider != null) {
            choice = new Choice(main.getBeanName(), provider);
            pool.setSessionStateProvider(provider);
        }
    }

    private static @Nullable NamedBeanHolder<DataSource> mainDataSource(ConfigurableListableBeanFactory beans) {
        try {
            return beans.resolveNamedBean(DataSource.class);
        } catch (NoSuchBeanDefinitionException noneOrSeveral) {
            return null;
        }
    }

    private static @Nullable SessionStateProvider provider(ConfigurableListableBeanFactory beans) {
        try {
            return beans.getBeanProvider(SessionStateProvider.class).getIfAvailable();
        } catch (NoUniqueBeanDefinitionException several) {
            throw new IllegalStateException(
                    "The main DataSource takes one SessionStateProvider bean, but there are "
                            + several.getBeanNamesFound() + "; mark one as @Primary",
                    several);
        }
    }

    /** A scope such as Spring Cloud's refresh replaces the pool behind the main bean. */
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        Choice made = choice;
        if (made != null
                && name.equals(ScopedProxyUtils.getTargetBeanName(made.dataSource()))
                && bean instanceof DataSource source) {
            MillpondDataSource pool = PoolMetadata.unwrap(source);
            if (pool != null && pool.getSessionStateProvider() == null) {
                pool.setSessionStateProvider(made.provider());
            }
        }
        return bean;
    }
}
