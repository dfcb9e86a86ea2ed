package dev.millpond.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.manager.PoolManager;
import dev.millpond.testkit.FaultProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** The ways to list replicas. The main DataSource does not start here. */
class ReplicaKeysTest {
    private static final String KEY = "millpond.datasource.replicas";
    private static final String VARIABLE = "MILLPOND_DATASOURCE_REPLICAS";
    private static final String WITH_COMMA = "jdbc:postgresql://db2/shop?options=-c search_path=a, b";
    private static final String PLAIN = "jdbc:postgresql://db3/shop";

    private static void expect(ApplicationContextRunner application, String... replicas) {
        application.run(
                context -> assertThat(context.getBean(MillpondDataSource.class).getReplicas())
                        .containsExactly(replicas));
    }

    @Test
    void aCommaAmongAUrlsParametersStaysInEveryForm() {
        String both = WITH_COMMA + ", " + PLAIN;
        expect(
                Boot.application().withPropertyValues(KEY + "[0]=" + WITH_COMMA, KEY + "[1]=" + PLAIN),
                WITH_COMMA,
                PLAIN);
        expect(Boot.application().withPropertyValues(KEY + "=" + both), WITH_COMMA, PLAIN);
        expect(Boot.withVariables(Map.of(VARIABLE + "_0", WITH_COMMA, VARIABLE + "_1", PLAIN)), WITH_COMMA, PLAIN);
        expect(Boot.withVariables(Map.of(VARIABLE, PLAIN + "," + WITH_COMMA + ",")), PLAIN, WITH_COMMA);
    }

    @Test
    void theHighestSourceGivesTheWholeList() {
        ApplicationContextRunner indexed = Boot.withVariables(Map.of(VARIABLE + "_0", PLAIN));
        expect(indexed.withPropertyValues(KEY + "=" + WITH_COMMA), PLAIN);
        expect(Boot.withVariables(Map.of(VARIABLE, "")).withPropertyValues(KEY + "[0]=" + PLAIN));
    }

    @Test
    void aFurtherPoolTakesTheSameKeys() throws IOException {
        try (ServerSocket unused = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                FaultProxy one = FaultProxy.to(unused.getLocalPort());
                FaultProxy two = FaultProxy.to(unused.getLocalPort())) {
            one.refuse();
            two.refuse();
            String replica = "jdbc:postgresql://127.0.0.1:" + two.port() + "/shop?options=a,b";
            Boot.withVariables(
                            Map.of("MILLPOND_POOLS_DB_REPLICAS_0", replica, "MILLPOND_POOLS_DB_MAX_REPLICA_LAG", "5s"))
                    .withPropertyValues(
                            "millpond.pools.db.type=jdbc",
                            "millpond.pools.db.url=jdbc:postgresql://127.0.0.1:" + one.port() + "/shop")
                    .run(context -> {
                        MillpondDataSource pool =
                                context.getBean(PoolManager.class).get("db", MillpondDataSource.class);
                        assertThat(pool.getReplicas()).isEqualTo(List.of(replica));
                        assertThat(pool.getSettings().get(JdbcSettings.MAX_REPLICA_LAG))
                                .isEqualTo(Duration.ofSeconds(5));
                    });
        }
    }
}
