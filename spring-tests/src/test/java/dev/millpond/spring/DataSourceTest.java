package dev.millpond.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.SessionReset;
import dev.millpond.pool.PoolSettings;
import java.beans.PropertyDescriptor;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;
import org.springframework.test.util.ReflectionTestUtils;

@ExtendWith(OutputCaptureExtension.class)
class DataSourceTest {
    private final ApplicationContextRunner application = Boot.application();

    private static String ask(ApplicationContext context, String sql) {
        return new JdbcTemplate(context.getBean(DataSource.class)).queryForObject(sql, String.class);
    }

    @Test
    void poolsTheEmbeddedDatabaseWithNoSettings() {
        application.run(context -> {
            assertThat(context).hasSingleBean(DataSource.class).hasSingleBean(MillpondDataSource.class);
            assertThat(ask(context, "select current_user")).isEqualTo("SA");
            assertThat(ReflectionTestUtils.<String>invokeMethod(context.getBean(Boot.CONNECTION_DETAILS), "getJdbcUrl"))
                    .isEqualTo(context.getBean(MillpondDataSource.class).getJdbcUrl());
        });
    }

    @Test
    void honoursBootsAndHikarisKeys(CapturedOutput log) {
        application
                .withPropertyValues(
                        "spring.datasource.url=jdbc:h2:mem:keys",
                        "spring.datasource.name=orders",
                        "spring.datasource.username=overridden",
                        "spring.datasource.hikari.username=ann",
                        "spring.datasource.hikari.maximumPoolSize=7",
                        "spring.datasource.hikari.minimum-idle=2",
                        "spring.datasource.hikari.connection-timeout=4000",
                        "spring.datasource.hikari.transaction-isolation=TRANSACTION_SERIALIZABLE",
                        "spring.datasource.hikari.connection-init-sql=set @shop = 'open'",
                        "spring.datasource.hikari.data-source-properties.MODE=MySQL")
                .run(context -> {
                    assertThat(ask(context, "select current_user || ' ' || @shop"))
                            .isEqualTo("ANN open");
                    assertThat(
                                    ask(
                                            context,
                                            "select setting_value from information_schema.settings where setting_name = 'MODE'"))
                            .isEqualTo("MySQL");
                    MillpondDataSource pool = context.getBean(MillpondDataSource.class);
                    assertThat(pool.name()).isEqualTo("orders");
                    assertThat(pool.getConnectionTimeout()).isEqualTo(4000);
                    DataSourcePoolMetadata metadata = context.getBean(
                                    "millpondPoolMetadataProvider", DataSourcePoolMetadataProvider.class)
                            .getDataSourcePoolMetadata(pool);
                    try (Connection connection = pool.getConnection()) {
                        assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
                        assertThat(List.of(metadata.getActive(), metadata.getMin(), metadata.getMax()))
                                .containsExactly(1, 2, 7);
                        assertThat(metadata.getDefaultAutoCommit()).isTrue();
                    }
                    assertThat(log).doesNotContain("is ignored");
                });
    }

    @Test
    void hasEveryPropertyThatBootCouldBindToHikari() {
        try (HikariDataSource hikari = new HikariDataSource();
                MillpondDataSource millpond = new MillpondDataSource()) {
            var ours = new BeanWrapperImpl(millpond);
            assertThat(new BeanWrapperImpl(hikari).getPropertyDescriptors())
                    .filteredOn(property -> property.getWriteMethod() != null)
                    .extracting(PropertyDescriptor::getName)
                    .hasSizeGreaterThan(30)
                    .allMatch(ours::isWritableProperty);
        }
    }

    @Test
    void warnsOfAnUnknownHikariKeyWithoutItsValue(CapturedOutput log) {
        application
                .withPropertyValues("spring.datasource.hikari.pasword=hunter2")
                .run(context -> {
                    assertThat(context).hasSingleBean(MillpondDataSource.class);
                    assertThat(log)
                            .containsOnlyOnce("spring.datasource.hikari.pasword is ignored")
                            .doesNotContain("hunter2");
                });
    }

    @Test
    void readsVariablesInBothSpellings(CapturedOutput log) {
        Boot.withVariables(Map.of(
                        "SPRING_DATASOURCE_HIKARI_MAXIMUM_POOL_SIZE", "6",
                        "SPRING_DATASOURCE_HIKARI_POOLNAME", "stock",
                        "MILLPOND_DATASOURCE_MAX_WAITERS", "9"))
                .run(context -> {
                    MillpondDataSource pool = context.getBean(MillpondDataSource.class);
                    assertThat(pool.getMaximumPoolSize()).isEqualTo(6);
                    assertThat(pool.name()).isEqualTo("stock");
                    assertThat(pool.getMaxWaiters()).isEqualTo(9);
                    assertThat(log).doesNotContain("is ignored");
                });
    }

    @Test
    void takesAVendorsDataSourceClass() {
        application
                .withPropertyValues(
                        "spring.datasource.hikari.data-source-class-name=org.h2.jdbcx.JdbcDataSource",
                        "spring.datasource.hikari.data-source-properties.URL=jdbc:h2:mem:vendor")
                .run(context ->
                        assertThat(ask(context, "select current_catalog")).isEqualTo("VENDOR"));
    }

    @Test
    void ownKeysOverrideHikaris() {
        application
                .withPropertyValues(
                        "spring.datasource.hikari.maximum-pool-size=7",
                        "millpond.datasource.max-size=20",
                        "millpond.datasource.min-size=12",
                        "millpond.datasource.acquire-timeout=2min",
                        "millpond.datasource.session-reset=never")
                .run(context -> {
                    MillpondDataSource pool = context.getBean(MillpondDataSource.class);
                    assertThat(pool.getMaximumPoolSize()).isEqualTo(20);
                    assertThat(pool.getSettings().get(PoolSettings.MIN_SIZE)).isEqualTo(12);
                    assertThat(pool.getConnectionTimeout()).isEqualTo(120_000);
                    assertThat(pool.getSessionReset()).isEqualTo(SessionReset.NEVER);
                });
    }

    @Test
    void ownKeysReadAsInAFileAndAnEmptyOneIsNotSet() {
        application
                .withPropertyValues(
                        "spring.datasource.hikari.minimum-idle=8",
                        "millpond.datasource.max-size=5",
                        "millpond.datasource.max-waiters=10_000",
                        "millpond.datasource.fail-fast=yes",
                        "millpond.datasource.min-size=")
                .run(context -> assertThat(context.getBean(MillpondDataSource.class)
                                .getSettings()
                                .only(PoolSettings.ALL))
                        .hasToString("{failFast=true, maxSize=5, maxWaiters=10000, minIdle=8}"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"max-sise=3", "max-size=0", "acquire-timeout=30", "sizing=huge"})
    void aMistakeInOwnKeysStopsTheStartAndIsNamed(String mistake) {
        application
                .withPropertyValues("millpond.datasource." + mistake)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContaining("millpond.datasource." + mistake.substring(0, mistake.indexOf('='))));
    }

    @Test
    void connectionDetailsOverrideEveryKey() {
        Boot.withConnectionDetails(Boot.CONNECTION_DETAILS, "jdbc:h2:mem:details", "dee")
                .withPropertyValues(
                        "spring.datasource.url=jdbc:h2:mem:unused",
                        "spring.datasource.hikari.jdbc-url=jdbc:h2:mem:unused",
                        "spring.datasource.hikari.username=unused",
                        "spring.datasource.hikari.maximum-pool-size=3")
                .run(context -> {
                    assertThat(ask(context, "select current_user || '@' || current_catalog"))
                            .isEqualTo("DEE@DETAILS");
                    assertThat(context.getBean(MillpondDataSource.class).getPassword())
                            .isEqualTo("from-details");
                    assertThat(context.getBean(MillpondDataSource.class).getMaximumPoolSize())
                            .isEqualTo(3);
                });
    }

    @Test
    void backsOffForTheApplicationsOwnDataSource() {
        application
                .withBean(SimpleDriverDataSource.class)
                .run(context ->
                        assertThat(context).hasSingleBean(DataSource.class).doesNotHaveBean(MillpondDataSource.class));
    }

    @ParameterizedTest
    @ValueSource(classes = {HikariDataSource.class, MillpondDataSource.class})
    void obeysTheTypeProperty(Class<?> type) {
        application
                .withPropertyValues(
                        "spring.datasource.type=" + type.getName(), "spring.datasource.hikari.pool-name=typed")
                .run(context -> assertThat(context.getBean(DataSource.class))
                        .isInstanceOf(type)
                        .hasFieldOrPropertyWithValue("poolName", "typed"));
    }

    @Test
    void leavesJndiToBoot() {
        application
                .withPropertyValues("spring.datasource.jndi-name=jdbc/shop")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("JNDI"));
    }

    @EnableAutoConfiguration
    static class WholeApplication {}

    @Test
    void makesNoDataSourceIfBootsIsExcluded() {
        new ApplicationContextRunner()
                .withUserConfiguration(WholeApplication.class)
                .withPropertyValues("spring.autoconfigure.exclude=" + Boot.DATA_SOURCE.getName())
                .run(context ->
                        assertThat(context).doesNotHaveBean(DataSource.class).hasSingleBean(ApplicationPools.class));
    }

    @Test
    void fetchesConnectionsLazilyOnRequest() {
        application
                .withPropertyValues("spring.datasource.connection-fetch=lazy")
                .run(context -> {
                    assertThat(context.getBean(DataSource.class)).isInstanceOf(LazyConnectionDataSourceProxy.class);
                    assertThat(context.getBean(ApplicationPools.class).all())
                            .singleElement()
                            .isInstanceOf(MillpondDataSource.class);
                    assertThat(Boot.health(context, "dbHealthContributor"))
                            .startsWith("UP")
                            .contains("state=HEALTHY");
                });
    }
}
