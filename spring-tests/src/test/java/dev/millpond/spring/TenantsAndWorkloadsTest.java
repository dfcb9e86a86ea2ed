package dev.millpond.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.SessionState;
import dev.millpond.jdbc.SessionStateProvider;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.cloud.context.scope.refresh.RefreshScope;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;

/** How the beans of a provider and of workloads are wired. */
class TenantsAndWorkloadsTest {
    private static final String DB = "dbHealthContributor";
    private static final String SCHEMA = "INFORMATION_SCHEMA";
    private static final SessionStateProvider PROVIDER =
            () -> SessionState.none().withSchema(SCHEMA);

    private final ApplicationContextRunner application =
            Boot.application().withPropertyValues("millpond.datasource.workloads.batch.max=2");

    record Jobs(DataSource main, DataSource batch) {}

    static class PlainBean {
        @Bean
        DataSource batch(MillpondDataSource pool) {
            return pool.workload("batch");
        }

        @Bean
        Jobs jobs(DataSource main, @Qualifier("batch") DataSource other) {
            return new Jobs(main, other);
        }
    }

    static class Wrapper {
        @Bean
        DataSource lazy(MillpondDataSource pool) {
            return new LazyConnectionDataSourceProxy(pool);
        }
    }

    static class ProviderThatQueries {
        @Bean
        SessionStateProvider provider(DataSource source) {
            String schema = new JdbcTemplate(source).queryForObject("select '" + SCHEMA + "'", String.class);
            return () -> SessionState.none().withSchema(schema);
        }
    }

    private static String schema(DataSource source) {
        return new JdbcTemplate(source).queryForObject("select current_schema", String.class);
    }

    @Test
    void aPlainBeanOfAWorkloadStandsBesideTheMainDataSource() {
        application
                .withUserConfiguration(PlainBean.class)
                .withBean(SessionStateProvider.class, () -> PROVIDER)
                .run(context -> {
                    MillpondDataSource pool = context.getBean(MillpondDataSource.class);
                    Jobs jobs = context.getBean(Jobs.class);
                    assertThat(jobs.main()).isSameAs(pool);
                    assertThat(schema(jobs.batch())).isEqualTo(SCHEMA);
                    assertThat(pool.stats().workloads().get(1).borrows()).isOne();
                    assertThat(Boot.health(context, DB)).startsWith("UP");

                    ((DefaultListableBeanFactory) context.getBeanFactory()).destroySingleton("batch");
                    assertThat(pool.isClosed()).isFalse();
                });
    }

    @Test
    void aProviderInAParentContextIsUsed() {
        new ApplicationContextRunner()
                .withBean(SessionStateProvider.class, () -> PROVIDER)
                .run(parent -> application
                        .withParent(parent)
                        .run(context -> assertThat(schema(context.getBean(DataSource.class)))
                                .isEqualTo(SCHEMA)));
    }

    @Test
    void aWrapperIsNotTakenForAWorkload() {
        application
                .withUserConfiguration(Wrapper.class)
                .run(context -> assertThat(context).getFailure().hasMessageContainingAll("lazy", "defaultCandidate"));
    }

    @Test
    void theHealthCheckNeedsNoTenantAndFindsRoomAmongReserves() {
        SessionStateProvider strict = () -> {
            throw new SQLException("no tenant");
        };
        application
                .withPropertyValues("millpond.datasource.max-size=2", "millpond.datasource.workloads.web.reserve=2")
                .withBean(SessionStateProvider.class, () -> strict)
                .run(context -> {
                    MillpondDataSource pool = context.getBean(MillpondDataSource.class);
                    await().atMost(Duration.ofSeconds(20)).untilAsserted(() -> {
                        assertThat(Boot.health(context, DB)).startsWith("UP");
                        assertThat(pool.stats().borrows()).isPositive();
                    });
                    assertThat(pool.stats().refused()).isZero();
                });
    }

    @Test
    void aProviderMayNeedTheDataSource() {
        application
                .withUserConfiguration(ProviderThatQueries.class)
                .run(context ->
                        assertThat(schema(context.getBean(DataSource.class))).isEqualTo(SCHEMA));
    }

    @Test
    void twoProvidersStopTheStartUnlessThePoolHasOne() {
        ApplicationContextRunner two = application
                .withBean("red", SessionStateProvider.class, () -> SessionState::none)
                .withBean("blue", SessionStateProvider.class, () -> SessionState::none);
        two.run(context -> assertThat(context).getFailure().hasMessageContainingAll("red", "blue", "@Primary"));

        two.withBean(MillpondDataSource.class, () -> {
                    MillpondDataSource own = new MillpondDataSource();
                    own.setSessionStateProvider(PROVIDER);
                    return own;
                })
                .run(context -> assertThat(
                                context.getBean(MillpondDataSource.class).getSessionStateProvider())
                        .isSameAs(PROVIDER));
    }

    @Test
    void theProviderIsSetBehindALazyProxyAndInALazyContext() {
        application
                .withPropertyValues("spring.datasource.connection-fetch=lazy")
                .withBean(SessionStateProvider.class, () -> PROVIDER, definition -> definition.setLazyInit(true))
                .run(context ->
                        assertThat(schema(context.getBean(DataSource.class))).isEqualTo(SCHEMA));
    }

    @Test
    void theProviderOutlastsARefresh() {
        application
                .withConfiguration(AutoConfigurations.of(RefreshAutoConfiguration.class))
                .withPropertyValues("spring.cloud.refresh.extra-refreshable=" + MillpondDataSource.class.getName())
                .withBean(SessionStateProvider.class, () -> PROVIDER)
                .run(context -> {
                    DataSource source = context.getBean(DataSource.class);
                    MillpondDataSource first = PoolMetadata.currentPool(source);
                    assertThat(schema(source)).isEqualTo(SCHEMA);

                    context.getBean(RefreshScope.class).refreshAll();

                    assertThat(schema(source)).isEqualTo(SCHEMA);
                    assertThat(PoolMetadata.currentPool(source)).isNotSameAs(first);
                });
    }
}
