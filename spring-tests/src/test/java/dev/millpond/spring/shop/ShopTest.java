package dev.millpond.spring.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.manager.PoolManager;
import dev.millpond.testkit.PostgresServer;
import jakarta.persistence.EntityManagerFactory;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.ClassUtils;

/** One run of the shop on PostgreSQL. Its shutdown is the last test. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ShopTest {
    private static PostgresServer database;
    private static RunningShop shop;

    @BeforeAll
    static void open() {
        database = PostgresServer.launch();
        shop = new RunningShop(database);
    }

    @AfterAll
    static void close() {
        if (shop != null) {
            shop.close();
        }
        if (database != null) {
            database.close();
        }
    }

    private static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(1));
    }

    private static int sold(String item) throws SQLException {
        return Integer.parseInt(database.query("select count(*) from purchase where item = '" + item + "'"));
    }

    @Test
    void millpondIsTheDataSourceAlthoughHikariIsThere() {
        assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("expected.boot.version"));
        assertThat(shop.bean(DataSource.class)).isInstanceOf(MillpondDataSource.class);
        assertThat(ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", null))
                .isTrue();
        assertThat(shop.bean(JdbcTemplate.class).queryForObject("show application_name", String.class))
                .isEqualTo("shop");
    }

    @Test
    void transactionsCommitAndRollBack() throws Exception {
        assertThat(shop.post("/sales/tea").get()).isEqualTo(200);
        assertThat(shop.post("/declined-sales/tea").get()).isEqualTo(500);
        assertThat(sold("tea")).isEqualTo(1);
        assertThat(shop.bean(EntityManagerFactory.class).getProperties())
                .containsEntry("hibernate.connection.provider_disables_autocommit", "true");
    }

    @Test
    void asynchronousWorkRunsOnTheThreadPool() throws Exception {
        assertThat(shop.bean(Till.class).sellLater("jam", () -> {}).get()).startsWith("task-");
        assertThat(shop.get("/sales/jam").body()).startsWith("1 on task-");
        patiently()
                .until(() ->
                        shop.bean(PoolManager.class).threadPool("task").stats().completed() >= 2);
    }

    @Test
    void prometheusGetsNewAndOldNames() {
        assertThat(shop.get("/actuator/prometheus").body())
                .contains(
                        "millpond_pool_max{pool=\"shop\"} 4.0",
                        "millpond_pool_max{pool=\"reports\"} 2.0",
                        "millpond_threads_max{pool=\"task\"} 16.0",
                        "hikaricp_connections_max{pool=\"shop\"} 4.0",
                        "hikaricp_connections_acquire_seconds_count{pool=\"shop\"}",
                        "executor_pool_max_threads{name=\"applicationTaskExecutor\"} 16.0",
                        "jdbc_connections_max{name=\"dataSource\"} 4.0")
                .doesNotContain("shop#2", database.password());
    }

    @Test
    void healthAnswersWhileEveryConnectionIsTaken() throws Exception {
        var sales = IntStream.range(0, 6)
                .mapToObj(sale -> shop.post("/slow-sales/cake"))
                .toList();
        try {
            patiently()
                    .until(() -> shop.bean(MillpondDataSource.class).stats().waiting() == 2
                            && shop.bean(Counter.class).payments.getQueueLength() == 4);
            var health = shop.get("/actuator/health/db");
            assertThat(health.statusCode()).isEqualTo(200);
            assertThat(health.body()).contains("\"state\":\"SATURATED\"", "\"waiting\":2");
        } finally {
            shop.bean(Counter.class).payments.release(6);
        }
        assertThat(sales).allMatch(sale -> sale.join() == 200);
        assertThat(sold("cake")).isEqualTo(6);
    }

    @Test
    void healthNoticesAnOutageWithNoTraffic() throws Exception {
        database.stop();
        try {
            patiently().until(() -> shop.get("/actuator/health/db").statusCode() == 503);
            patiently()
                    .until(() -> shop.get("/actuator/health/millpond/reports").statusCode() == 503);
            assertThat(shop.get("/actuator/health").body()).contains("SQLState").doesNotContain(database.password());
        } finally {
            database.start();
        }
        patiently().until(() -> shop.get("/actuator/health").statusCode() == 200);
    }

    @Test
    void salesGoOnAfterADatabaseRestart() throws Exception {
        AtomicBoolean open = new AtomicBoolean(true);
        Set<String> confirmed = ConcurrentHashMap.newKeySet();
        ExecutorService customers = Executors.newCachedThreadPool();
        for (int customer = 0; customer < 3; customer++) {
            customers.execute(() -> {
                while (open.get()) {
                    String item = UUID.randomUUID().toString();
                    if (shop.post("/sales/" + item).join() == 200) {
                        confirmed.add(item);
                    }
                }
            });
        }
        try {
            patiently().until(() -> confirmed.size() >= 20);
            database.restart();
            int before = confirmed.size();
            patiently().until(() -> confirmed.size() >= before + 20);
        } finally {
            open.set(false);
            customers.shutdown();
        }
        assertThat(customers.awaitTermination(1, TimeUnit.MINUTES)).isTrue();

        assertThat(database.query("select string_agg(item, ' ') from purchase").split(" ", -1))
                .containsAll(confirmed);
        assertThat(shop.bean(MillpondDataSource.class).stats().broken()).isPositive();
        for (int sale = 0; sale < 10; sale++) {
            assertThat(shop.post("/sales/milk").get()).isEqualTo(200);
        }
        patiently().until(() -> shop.get("/actuator/health").statusCode() == 200);
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void shutdownFinishesRequestsThenTasksThenBeans() throws Exception {
        Semaphore payments = shop.bean(Counter.class).payments;
        Semaphore courier = new Semaphore(0);
        SmartLifecycle pools = shop.context().getBean("millpondPoolsLifecycle", SmartLifecycle.class);
        var request = shop.post("/slow-sales/last-request");
        var task = shop.bean(Till.class).sellLater("last-task", courier::acquireUninterruptibly);
        patiently().until(() -> payments.hasQueuedThreads() && courier.hasQueuedThreads());

        ConfigurableApplicationContext context = shop.context();
        var closing = CompletableFuture.runAsync(shop::close, job -> new Thread(job).start());
        try {
            patiently().until(context::isClosed);
            payments.release();
            assertThat(request.get()).isEqualTo(200);
            patiently().until(() -> !pools.isRunning());
            assertThat(sold("cashed up")).isZero();
        } finally {
            payments.release();
            courier.release();
        }
        closing.get();

        assertThat(task).isCompleted().isNotCompletedExceptionally();
        assertThat(database.query("select string_agg(item, ', ' order by id) from purchase"))
                .endsWith("last-request, last-task, cashed up");
        patiently()
                .until(() -> database.query("select count(*) from pg_stat_activity where application_name = 'shop'")
                        .equals("0"));
        patiently()
                .until(() -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().matches("(shop|reports|task)-.*")));
    }
}
