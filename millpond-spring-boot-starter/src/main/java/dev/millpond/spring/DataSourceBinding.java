package dev.millpond.spring;

import dev.millpond.config.Setting;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.pool.PoolSettings;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * Configures the main DataSource. Each source overrides those before it: {@code spring.datasource.*}, HikariCP's keys,
 * Millpond's own, and a bean of connection details. Boot applies the other three to HikariCP in the same order.
 */
final class DataSourceBinding {
    private static final Log LOG = LogFactory.getLog(DataSourceBinding.class);
    private static final String HIKARI = "spring.datasource.hikari";
    private static final String MILLPOND = "millpond.datasource";

    /** Spring's and HikariCP's keys give the JDBC settings before {@code sessionReset}; the rest are Millpond's own. */
    static final List<Setting<?>> SETTINGS = Stream.concat(
                    PoolSettings.ALL.stream(),
                    JdbcSettings.ALL.stream().dropWhile(setting -> !setting.equals(JdbcSettings.SESSION_RESET)))
            .toList();

    private DataSourceBinding() {}

    static MillpondDataSource create(Environment environment, @Nullable String name, Login login, boolean loginIsBean) {
        MillpondDataSource pool = new MillpondDataSource();
        if (StringUtils.hasText(name)) {
            pool.setPoolName(name);
        }
        logIn(pool, login, environment);
        bindHikariKeys(pool, environment);
        pool.setSettings(OwnKeys.read(environment, MILLPOND, SETTINGS));
        if (loginIsBean) {
            logIn(pool, login, environment);
        }
        return pool;
    }

    private static void logIn(MillpondDataSource pool, Login login, Environment environment) {
        if (!environment.containsProperty(HIKARI + ".data-source-class-name")) {
            pool.setDriverClassName(login.getDriverClassName());
        }
        pool.setJdbcUrl(login.getJdbcUrl());
        pool.setUsername(login.getUsername());
        pool.setPassword(login.getPassword());
    }

    private static void bindHikariKeys(MillpondDataSource pool, Environment environment) {
        Set<String> bound = new HashSet<>();
        var unused = Binder.get(environment).bind(HIKARI, Bindable.ofInstance(pool), new BindHandler() {
            @Override
            public Object onSuccess(
                    ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
                bound.add(PropertyNames.plain(name));
                return result;
            }
        });
        for (String unknown : namesOtherThan(bound, HIKARI, environment)) {
            LOG.warn(unknown + " is ignored: neither HikariCP nor Millpond has such a property");
        }
    }

    private static List<String> namesOtherThan(Set<String> plainNames, String prefix, Environment environment) {
        return PropertyNames.under(environment, prefix).stream()
                .filter(name -> !plainNames.contains(PropertyNames.plain(name)))
                .toList();
    }
}
