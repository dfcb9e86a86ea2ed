package dev.millpond.spring;

import dev.millpond.jdbc.MillpondDataSource;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Lets {@code @Bean DataSource batch(MillpondDataSource pool)} stand beside the starter's DataSource. Any DataSource bean would
 * make that one back off, and with it the very pool that the method asks for; so such a bean becomes no default candidate.
 */
final class WorkloadBeans implements ImportBeanDefinitionRegistrar {
    @Override
    public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
        if (!(registry instanceof ConfigurableListableBeanFactory beans)
                || BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, MillpondDataSource.class, true, false)
                                .length
                        > 0) {
            return;
        }
        List<String> plain = Stream.of(beans.getBeanNamesForType(DataSource.class, true, false))
                .filter(name -> !beans.containsBeanDefinition(name)
                        || !(beans.getBeanDefinition(name) instanceof AbstractBeanDefinition definition)
                        || definition.isDefaultCandidate())
                .toList();
        if (plain.isEmpty() || !plain.stream().allMatch(name -> asksForThePool(beans, name))) {
            return;
        }
        for (String name : plain) {
            ((AbstractBeanDefinition) beans.getBeanDefinition(name)).setDefaultCandidate(false);
            ((AbstractBeanDefinition) beans.getMergedBeanDefinition(name)).setDefaultCandidate(false);
        }
        SmartInitializingSingleton check = () -> plain.forEach(name -> requireWorkload(beans, name));
        registry.registerBeanDefinition(
                "millpondWorkloadBeans", new RootBeanDefinition(SmartInitializingSingleton.class, () -> check));
    }

    private static boolean asksForThePool(ConfigurableListableBeanFactory beans, String name) {
        if (!beans.containsBeanDefinition(name)
                || !(beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition)) {
            return false;
        }
        Method method = definition.getResolvedFactoryMethod();
        return method != null
                && !definition.isPrimary()
                && List.of(method.getParameterTypes()).contains(MillpondDataSource.class);
    }

    /** A wrapper that was meant as the main DataSource must not be passed over in silence. */
    private static void requireWorkload(ConfigurableListableBeanFactory beans, String name) {
        if (!PoolMetadata.isWorkload(beans.getBean(name, DataSource.class))) {
            throw new IllegalStateException(
                    "The DataSource bean " + name + " asks for the starter's pool, but is none of its workloads."
                            + " Give it defaultCandidate = false to keep it beside the main DataSource, or declare a pool of your own");
        }
    }
}
