package dev.millpond.spring.market;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.jmx.DataSourceMXBean;
import dev.millpond.testkit.PostgresServer;
import java.lang.management.ManagementFactory;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.management.JMX;
import javax.management.ObjectName;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PostgresMarketTest extends MarketContract {
    @BeforeAll
    void launch() throws SQLException {
        start(
                PostgresServer.launchPrimary(),
                "--market.where=SELECT current_setting('port') || coalesce(current_setting('app.tenant', true), '')");
    }

    private String name(int port) {
        return primary.host() + ":" + port;
    }

    private HttpResponse<String> health() {
        return send("GET", "/actuator/health/db", "none=0");
    }

    @Test
    void aTenantFollowsItsRequestFromServerToServerAndIntoAWorkload() {
        awaitATour("?tenant=acme", "acme");
        await().until(() -> answer("GET", "/batch?tenant=bolt"), (standby.port() + "bolt")::equals);
        assertThat(replica().pool().workloads())
                .anyMatch(workload -> workload.name().equals("batch") && workload.borrows() > 0);
        awaitATour("", "");
    }

    @Test
    void healthShowsEachServerAndIsUpWhileThePrimaryIsFull() throws SQLException {
        List<Connection> held = new ArrayList<>();
        try {
            while (held.size() < 4) {
                held.add(pool.getConnection());
                held.get(held.size() - 1).getMetaData();
            }
            await().untilAsserted(() -> assertThat(answer("GET", "/actuator/health/db"))
                    .contains(
                            "\"status\":\"UP\"",
                            "\"state\":\"DEGRADED\"",
                            name(primary.port()) + "\":{\"role\":\"PRIMARY\",\"state\":\"SERVING\",\"inUse\":4,",
                            name(standby.port()) + "\":{\"role\":\"REPLICA\",\"state\":\"SERVING\",\"lagMillis\":",
                            name(absent.port()) + "\":{\"role\":\"UNKNOWN\",\"state\":\"DOWN\",\"inUse\":0,")
                    .doesNotContain("hunter2", "jdbc:"));
            assertThat(pool.stats().waiting()).as("the check queued").isZero();
        } finally {
            for (Connection connection : held) {
                connection.close();
            }
        }
    }

    @Test
    void healthFollowsThePrimaryThroughADrainAndAnOutage() throws InterruptedException {
        assertThat(pool.drain(name(primary.port()), Duration.ofMinutes(1))).isTrue();
        try {
            assertThat(health().body()).contains("\"status\":\"OUT_OF_SERVICE\"");
        } finally {
            pool.resume(name(primary.port()));
        }
        awaitATour("", "");
        assertThat(health().statusCode()).isEqualTo(200);

        primary.stop();
        try {
            await().until(() -> health().body().contains("\"status\":\"DOWN\""));
        } finally {
            primary.start();
        }
        await().until(() -> health().statusCode() == 200);
        awaitATour("", "");
    }

    @Test
    void anOperatorDrainsAReplicaThroughJmxAndPutsItBack() throws Exception {
        DataSourceMXBean bean = JMX.newMXBeanProxy(
                ManagementFactory.getPlatformMBeanServer(),
                new ObjectName("dev.millpond:type=Pool,name=market"),
                DataSourceMXBean.class);
        String replica = name(standby.port());
        try {
            assertThat(bean.drainServer(replica, "1min")).isTrue();
            assertThat(bean.getServers().get(replica).state()).isEqualTo("DRAINED");
            assertThat(answer("GET", "/batch")).isEqualTo(Integer.toString(primary.port()));
        } finally {
            bean.resumeServer(replica);
        }
        awaitATour("", "");
        assertThat(bean.getServers().get(replica).reads()).isPositive();
    }

    @Test
    void prometheusGetsEachServerBesideTheSumsAndTimers() {
        awaitATour("", "");
        String replica = "{pool=\"market\",server=\"" + name(standby.port()) + "\"} ";
        await().untilAsserted(() -> assertThat(answer("GET", "/actuator/prometheus"))
                .contains(
                        "millpond_pool_server_primary{pool=\"market\",server=\"" + name(primary.port()) + "\"} 1.0",
                        "millpond_pool_server_serving{pool=\"market\",server=\"" + name(absent.port()) + "\"} 0.0",
                        "millpond_pool_server_serving" + replica + "1.0",
                        "millpond_pool_server_reads_total" + replica
                                + (double) replica().reads(),
                        "millpond_pool_server_writes_total" + replica + "0.0",
                        "millpond_pool_max{pool=\"market\"} 12.0")
                .containsPattern("millpond_pool_acquire_seconds_count\\{pool=\"market\"} [1-9]")
                .containsPattern("hikaricp_connections_usage_seconds_count\\{pool=\"market\"} [1-9]")
                .doesNotContain("hunter2"));
    }
}
