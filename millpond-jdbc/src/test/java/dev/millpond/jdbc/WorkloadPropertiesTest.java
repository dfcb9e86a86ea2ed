package dev.millpond.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;

/** Workloads that are declared in the properties of a data source. */
class WorkloadPropertiesTest {
    private static MillpondDataSource of(Map<String, String> values) {
        Properties properties = new Properties();
        properties.putAll(values);
        return new MillpondDataSource(properties);
    }

    @Test
    void declaresWorkloads() {
        try (MillpondDataSource pool = of(Map.of(
                "workloads.web.reserve", "150",
                "workloads.night.jobs.max", "6",
                "workloads.night.jobs.timeout", "5m",
                "maximumPoolSize", "200"))) {
            Workload jobs = Workload.named("night.jobs").withMax(6).withTimeout(Duration.ofMinutes(5));
            assertThat(pool.getSettings().get(PoolSettings.WORKLOADS).byName())
                    .isEqualTo(Map.of(
                            "web", Workload.named("web").withReserve(150).settings(), jobs.name(), jobs.settings()));
        }
    }

    @Test
    void refusesOtherFormsAndReservesThatDoNotFit() {
        for (String name : List.of("workloads", "workloads.web", "workloads.web.size")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> of(Map.of(name, "3")))
                    .withMessageContainingAll(name, "workloads.NAME.KEY");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> of(Map.of("workloads.web.reserve", "3", "maximumPoolSize", "2")))
                .withMessageContaining("reserves");
    }
}
