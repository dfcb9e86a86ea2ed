package dev.millpond.spring.tenants;

import static dev.millpond.spring.tenants.Notebook.as;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.monitor.WorkloadStats;
import dev.millpond.testkit.PostgresServer;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** Tenants and a workload in a real application, with JPA and Flyway on PostgreSQL. */
class NotebookTest {
    private static PostgresServer database;
    private static ConfigurableApplicationContext context;
    private static Desk desk;

    @BeforeAll
    static void start() {
        database = PostgresServer.launch();
        context = SpringApplication.run(
                Notebook.class,
                "--spring.main.web-application-type=none",
                "--spring.main.banner-mode=off",
                "--spring.datasource.url=" + database.jdbcUrl(),
                "--spring.datasource.username=" + database.username(),
                "--spring.datasource.password=" + database.password(),
                "--spring.flyway.locations=classpath:db/notebook",
                "--spring.jpa.hibernate.ddl-auto=validate",
                "--millpond.datasource.max-size=3",
                "--millpond.datasource.workloads.batch.max=1");
        desk = context.getBean(Desk.class);
    }

    @AfterAll
    static void stop() {
        try (PostgresServer last = database;
                ConfigurableApplicationContext first = context) {
            // Closes both.
        }
    }

    private static void fail() {
        throw new ArithmeticException();
    }

    private static WorkloadStats batch() {
        return context.getBean(MillpondDataSource.class).stats().workloads().get(1);
    }

    @Test
    void eachTenantSeesItsOwnCommittedRows() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(6);
        try {
            List<Callable<Boolean>> tenants = IntStream.range(0, 12)
                    .<Callable<Boolean>>mapToObj(number -> () -> as("t" + number, () -> work("t" + number)))
                    .toList();
            for (Future<Boolean> tenant : threads.invokeAll(tenants)) {
                tenant.get();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private static boolean work(String tenant) {
        List<String> own = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
            own.add(tenant + "-" + round);
            assertThat(desk.write(own.get(round), () -> {})).containsExactlyInAnyOrderElementsOf(own);
            assertThatThrownBy(() -> desk.write(tenant + "-undone", NotebookTest::fail))
                    .isInstanceOf(ArithmeticException.class);
            assertThat(desk.read()).containsExactlyInAnyOrderElementsOf(own);
        }
        return true;
    }

    @Test
    void aBeanHasItsTenantWhileItIsMadeAndABorrowWithNoneFails() {
        assertThat(as("first", desk::read)).containsExactly("seed");
        assertThatThrownBy(desk::read).hasStackTraceContaining("no tenant");
    }

    @Test
    void aWorkloadsBeansKeepTheTenantAndLeaveBootsOwnInPlace() {
        long before = batch().borrows();
        as("night", () -> desk.write("stale", () -> {}));
        assertThat(as(
                        "night",
                        () -> context.getBean(JdbcTemplate.class).queryForList("select words from note", String.class)))
                .containsExactly("stale");
        assertThat(batch().borrows()).isEqualTo(before);

        assertThatThrownBy(() -> as("night", () -> desk.clear(NotebookTest::fail)))
                .isInstanceOf(ArithmeticException.class);
        assertThat(as(
                        "night",
                        () -> desk.clear(() -> assertThat(batch().inUse()).isOne())))
                .isOne();
    }

    @Test
    void aWorkloadsBeanDoublesNoMeter() {
        MeterRegistry meters = context.getBean(MeterRegistry.class);
        for (String name : List.of("jdbc.connections.max", "hikaricp.connections.max", "millpond.pool.max")) {
            assertThat(meters.get(name).meters()).as(name).hasSize(1);
        }
        assertThat(meters.get("millpond.pool.workload.max")
                        .tag("workload", "batch")
                        .gauge()
                        .value())
                .isOne();
    }
}
