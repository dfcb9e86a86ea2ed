package dev.millpond.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.thread.ThreadPool;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compares Millpond's compatible meters with the real ones, in the same state. */
class CompatibleNamesTest {
    private final Scrape theirs = new Scrape();
    private final Scrape ours = new Scrape();

    private void awaitEqual(String... series) {
        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            for (String each : series) {
                assertThat(ours.samples().get(each))
                        .as(each)
                        .isNotNull()
                        .isEqualTo(theirs.samples().get(each));
            }
        });
    }

    @Test
    void aDataSourcePublishesWhatHikariDoes() throws Exception {
        try (HikariDataSource hikari = new HikariDataSource();
                MillpondDataSource millpond = new MillpondDataSource()) {
            hikari.setJdbcUrl("jdbc:h2:mem:meters");
            hikari.setPoolName("orders");
            hikari.setMaximumPoolSize(5);
            hikari.setMinimumIdle(2);
            hikari.setMetricRegistry(theirs.registry);
            millpond.setJdbcUrl("jdbc:h2:mem:meters");
            millpond.setPoolName("orders");
            millpond.setMaximumPoolSize(5);
            millpond.setMinimumIdle(2);
            PoolMetrics.of(millpond).withCompatibleNames().bindTo(ours.registry);

            hikari.getConnection().close();
            millpond.getConnection().close();
            try (Connection one = hikari.getConnection();
                    Connection other = millpond.getConnection()) {
                assertThat(ours.shape("hikaricp")).isNotEmpty().isEqualTo(theirs.shape("hikaricp"));
                awaitEqual(Stream.of(
                                "_active",
                                "_pending",
                                "_max",
                                "_min",
                                "_timeout_total",
                                "_acquire_seconds_count",
                                "_usage_seconds_count")
                        .map(meter -> "hikaricp_connections" + meter + "{pool=\"orders\"}")
                        .toArray(String[]::new));
            }
        }
        assertThat(ours.samples()).isEmpty();
    }

    @Test
    void aThreadPoolPublishesWhatMicrometersBinderDoes() throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        var jdk = new ThreadPoolExecutor(1, 1, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(10));
        try (ThreadPool millpond =
                ThreadPool.builder().maxThreads(1).queueCapacity(10).build()) {
            try {
                new ExecutorServiceMetrics(jdk, "web", Tags.empty()).bindTo(theirs.registry);
                PoolMetrics.of(millpond).withCompatibleNames("web").bindTo(ours.registry);
                for (ExecutorService executor : List.of(jdk, millpond)) {
                    assertThatThrownBy(executor.submit(() -> Files.size(Path.of("missing")))::get)
                            .hasCauseInstanceOf(IOException.class);
                    for (int task = 0; task < 3; task++) {
                        var unused = executor.submit(() -> release.await(1, TimeUnit.HOURS));
                    }
                }

                assertThat(ours.shape("executor")).isNotEmpty().isEqualTo(theirs.shape("executor"));
                awaitEqual(theirs.samples().keySet().toArray(String[]::new));
            } finally {
                release.countDown();
                jdk.shutdown();
            }
        }
    }
}
