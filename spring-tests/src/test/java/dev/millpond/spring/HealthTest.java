package dev.millpond.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

class HealthTest {
    private static final String DB = "dbHealthContributor";
    private static final Duration LIMIT = Duration.ofMinutes(1);

    private static MillpondDataSource pool(String url) {
        MillpondDataSource pool = new MillpondDataSource();
        pool.setJdbcUrl(url);
        return pool;
    }

    @Test
    void aSuspendedPoolIsOutOfService() {
        Boot.application().run(context -> {
            assertThat(Boot.health(context, DB)).startsWith("UP");
            context.getBean(MillpondDataSource.class).suspend();
            assertThat(Boot.health(context, DB)).startsWith("OUT_OF_SERVICE");
        });
    }

    @Test
    void aPoolThatCannotStartIsDown() {
        Boot.application()
                .withBean(MillpondDataSource.class, () -> pool("jdbc:nothing:shop?password=hunter2"))
                .run(context -> await().atMost(LIMIT)
                        .untilAsserted(() -> assertThat(Boot.health(context, DB))
                                .startsWith("DOWN")
                                .doesNotContain("hunter2")));
    }

    @Test
    void aSilentLinkIsDownAndNeverHangsTheCheck() {
        try (PostgresServer database = PostgresServer.launch();
                FaultProxy link = FaultProxy.to(database.port())) {
            Boot.application()
                    .withPropertyValues(
                            "spring.datasource.url=" + database.jdbcUrl(link.port()),
                            "spring.datasource.username=" + database.username(),
                            "spring.datasource.password=" + database.password(),
                            "millpond.datasource.acquire-timeout=1h",
                            "millpond.datasource.validation-timeout=1s")
                    .run(context -> {
                        context.getBean(DataSource.class).getConnection().close();
                        link.silence();
                        await().atMost(LIMIT)
                                .until(() -> Boot.health(context, DB).startsWith("DOWN"));
                        link.restore();
                        await().atMost(LIMIT)
                                .until(() -> Boot.health(context, DB).startsWith("UP"));
                    });
        }
    }

    @Test
    void aFailingTestQueryIsDown() throws SQLException {
        String url = "jdbc:h2:mem:heartbeat";
        try (Connection admin = DriverManager.getConnection(url, "sa", "");
                Statement sql = admin.createStatement()) {
            sql.execute("CREATE TABLE heartbeat (id INT)");
            Boot.application()
                    .withPropertyValues(
                            "spring.datasource.url=" + url,
                            "spring.datasource.username=sa",
                            "spring.datasource.hikari.connection-test-query=SELECT id FROM heartbeat",
                            "millpond.datasource.validate-after=1h")
                    .run(context -> {
                        context.getBean(DataSource.class).getConnection().close();
                        assertThat(Boot.health(context, DB)).startsWith("UP");
                        sql.execute("DROP TABLE heartbeat");
                        await().atMost(LIMIT)
                                .untilAsserted(() ->
                                        assertThat(Boot.health(context, DB)).startsWith("DOWN"));
                        sql.execute("CREATE TABLE heartbeat (id INT)");
                        await().atMost(LIMIT)
                                .untilAsserted(() ->
                                        assertThat(Boot.health(context, DB)).startsWith("UP"));
                    });
        }
    }

    @Test
    void otherDataSourcesKeepBootsCheck() {
        MillpondDataSource main = pool("jdbc:h2:mem:main");
        DataSource legacy = new DriverManagerDataSource("jdbc:h2:mem:legacy");
        AbstractRoutingDataSource router = new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
                return "east";
            }
        };
        router.setTargetDataSources(Map.of("east", main, "west", legacy));
        Boot.application()
                .withBean("main", MillpondDataSource.class, () -> main, definition -> definition.setPrimary(true))
                .withBean("legacy", DataSource.class, () -> legacy)
                .withBean("router", DataSource.class, () -> router)
                .run(context -> {
                    assertThat(Boot.health(context, DB, "main")).contains("state=HEALTHY");
                    assertThat(Boot.health(context, DB, "legacy")).contains("validationQuery=isValid()");
                    assertThat(Boot.health(context, DB, "router", "east")).contains("state=HEALTHY");
                    assertThat(Boot.health(context, DB, "router", "west")).contains("database=H2");
                });
    }

    @Test
    void eachDeclaredPoolHasACheckThatCanBeTurnedOff() {
        var application = Boot.application().withPropertyValues("millpond.pools.web.type=threads");
        application.run(context -> assertThat(Boot.health(context, "millpondHealthContributor", "web"))
                .startsWith("UP"));
        application
                .withPropertyValues("management.health.db.enabled=false", "management.health.millpond.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(DB).doesNotHaveBean("millpondHealthContributor"));
    }
}
