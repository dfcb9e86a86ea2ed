package dev.millpond.examples.monitoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.thread.ThreadPool;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class MonitoringTest {
    @Test
    void publishesAndAlerts() throws Exception {
        var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        List<String> pages = new CopyOnWriteArrayList<>();
        try (MillpondDataSource orders = new MillpondDataSource();
                ThreadPool workers = ThreadPool.builder().name("web").build()) {
            orders.setPoolName("orders");
            orders.setJdbcUrl("jdbc:h2:mem:monitoring");
            Monitoring.publish(orders, workers, registry);
            Monitoring.alert(orders, pages::add);
            orders.getConnection().close();
            orders.suspend();

            assertThat(registry.scrape()).contains("hikaricp_connections_max{pool=\"orders\"}", "millpond_threads_max");
            assertThat(ManagementFactory.getPlatformMBeanServer()
                            .getAttribute(new ObjectName("dev.millpond:type=Pool,name=orders"), "Borrows"))
                    .isEqualTo(1L);
            await().atMost(Duration.ofMinutes(1)).until(() -> pages.contains("orders is DEGRADED"));
        }
    }
}
