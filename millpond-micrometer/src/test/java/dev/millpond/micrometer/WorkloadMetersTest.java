package dev.millpond.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.PoolRefusedException;
import dev.millpond.pool.PoolTimeoutException;
import dev.millpond.pool.Workload;
import dev.millpond.testkit.ManualClock;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class WorkloadMetersTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String WORKLOAD = "millpond_pool_workload_";

    private final Scrape scrape = new Scrape();

    private void awaitOfBatch(String meter, double value) {
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(scrape.samples())
                        .containsEntry(WORKLOAD + meter + "{pool=\"p\",workload=\"ba\\\"tch\"}", value));
    }

    @Test
    void comeAndGoWithTheirWorkloadsBesideAPoolThatHasNone() throws Exception {
        try (Pool<Object> plain = Pool.builder(Object::new).name("plain").build();
                Pool<Object> pool =
                        Pool.builder(Object::new).name("p").maxWaiters(1).build()) {
            PoolMetrics.of(plain).bindTo(scrape.registry);
            PoolMetrics.of(pool).bindTo(scrape.registry);
            assertThat(scrape.shape(WORKLOAD)).isEmpty();

            pool.addWorkload(Workload.named("ba\"tch").withReserve(1).withMax(2));
            var batch = pool.workload("ba\"tch");
            try (Lease<Object> first = batch.acquire();
                    Lease<Object> second = batch.acquire()) {
                assertThatThrownBy(() -> batch.acquire(Duration.ofMillis(1))).isInstanceOf(PoolTimeoutException.class);
                CompletableFuture<Lease<Object>> waiter = batch.acquireAsync(Duration.ofHours(1));
                for (int i = 0; i < 3; i++) {
                    assertThatThrownBy(batch::acquire).isInstanceOf(PoolRefusedException.class);
                }
                awaitOfBatch("refused_total", 3);
                awaitOfBatch("active", 2);
                awaitOfBatch("waiting", 1);
                awaitOfBatch("reserve", 1);
                awaitOfBatch("max", 2);
                awaitOfBatch("borrows_total", 2);
                awaitOfBatch("timeouts_total", 1);
                awaitOfBatch("shed_total", 0);
                waiter.cancel(false);
            }
            assertThat(scrape.shape(WORKLOAD)).noneMatch(series -> series.contains("plain"));

            pool.removeWorkload("ba\"tch");
            await().atMost(PATIENCE).until(() -> scrape.shape(WORKLOAD).isEmpty());
            pool.addWorkload(Workload.named("ba\"tch"));
            awaitOfBatch("borrows_total", 0);
        }
        assertThat(scrape.samples()).isEmpty();
    }

    @Test
    void countWaitsAndWhatIsShed() throws Exception {
        ManualClock clock = new ManualClock();
        try (Pool<Object> pool = Pool.builder(Object::new)
                .name("p")
                .maxSize(1)
                .clock(clock)
                .workloads(Workload.named("ba\"tch").withTargetWait(Duration.ofSeconds(1)))
                .build()) {
            PoolMetrics.of(pool).bindTo(scrape.registry);
            var batch = pool.workload("ba\"tch");
            Lease<Object> held = pool.acquire();
            CompletableFuture<Lease<Object>> served = batch.acquireAsync();
            clock.advance(Duration.ofMillis(250));
            held.close();
            try (Lease<Object> next = served.get()) {
                CompletableFuture<Lease<Object>> shed = batch.acquireAsync(Duration.ofDays(1));
                await().pollInterval(Duration.ofMillis(5)).atMost(PATIENCE).until(() -> {
                    clock.advance(Duration.ofMillis(100));
                    return shed.isDone();
                });
            }
            awaitOfBatch("shed_total", 1);
            awaitOfBatch("wait_seconds_total", 0.25);
            assertThat(scrape.samples()).containsEntry("millpond_pool_shed_total{pool=\"p\"}", 1.0);
        }
    }

    @Test
    void aScrapeDoesNotReadThePoolForEachOfThem() {
        try (Pool<Object> pool = Pool.builder(Object::new).build()) {
            for (int i = 0; i < 64; i++) {
                pool.addWorkload(Workload.named("w" + i));
            }
            AtomicInteger calls = new AtomicInteger();
            PoolControl counted = (PoolControl) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {PoolControl.class}, (proxy, method, arguments) -> {
                        calls.incrementAndGet();
                        return method.invoke(pool, arguments);
                    });
            PoolMetrics.of(counted).bindTo(scrape.registry);
            calls.set(0);

            assertThat(scrape.samples().keySet())
                    .filteredOn(series -> series.startsWith(WORKLOAD))
                    .hasSize(65 * 9);
            assertThat(calls.get()).isLessThan(65 * 3);
        }
    }
}
