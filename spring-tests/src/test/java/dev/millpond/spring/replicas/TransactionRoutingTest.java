package dev.millpond.spring.replicas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.ServerStats;
import dev.millpond.testkit.PostgresServer;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.hibernate.Hibernate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Spring's transaction managers over a primary and a standby, where the read-only flag is all that an application sets. */
class TransactionRoutingTest {
    private static final String PORT = "SELECT current_setting('port')::int";

    private static PostgresServer primary;
    private static PostgresServer standby;
    private static MillpondDataSource pool;
    private static EntityManagerFactory entities;

    @BeforeAll
    static void start() throws SQLException {
        primary = PostgresServer.launchPrimary();
        primary.createLogin("shop", "secret");
        standby = primary.launchStandby();
        pool = new MillpondDataSource();
        pool.setJdbcUrl(primary.jdbcUrl());
        pool.setReplicas(List.of(standby.jdbcUrl()));
        pool.setMaxReplicaLag(600_000);
        pool.setUsername("shop");
        pool.setPassword("secret");

        LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
        factory.setDataSource(pool);
        factory.setPackagesToScan(Basket.class.getPackageName());
        factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        factory.setJpaPropertyMap(Map.of("hibernate.hbm2ddl.auto", "create-only"));
        factory.afterPropertiesSet();
        entities = factory.getObject();
    }

    @AfterAll
    static void stop() {
        entities.close();
        pool.close();
        standby.close();
        primary.close();
    }

    @BeforeEach
    void awaitTheReplica() {
        JdbcTemplate jdbc = new JdbcTemplate(pool);
        PlatformTransactionManager manager = new DataSourceTransactionManager(pool);
        eventually(() -> in(manager, true, () -> jdbc.queryForObject(PORT, Integer.class)) == standby.port());
    }

    private static void eventually(Callable<Boolean> condition) {
        await().pollInSameThread().atMost(Duration.ofSeconds(60)).until(condition);
    }

    private static <T> T in(PlatformTransactionManager manager, boolean readOnly, Supplier<T> work) {
        TransactionTemplate transaction = new TransactionTemplate(manager);
        transaction.setReadOnly(readOnly);
        return transaction.execute(status -> work.get());
    }

    private static long borrows() {
        return pool.servers().stream()
                .mapToLong(server -> server.reads() + server.writes())
                .sum();
    }

    @Test
    void jdbcTransactionsGoByTheirFlagAndLevel() {
        JdbcTemplate jdbc = new JdbcTemplate(pool);
        DataSourceTransactionManager manager = new DataSourceTransactionManager(pool);
        long before = borrows();
        in(manager, true, () -> null);
        in(manager, false, () -> null);
        assertThat(borrows()).as("an empty transaction borrows nothing").isEqualTo(before);

        TransactionTemplate read = new TransactionTemplate(manager);
        read.setReadOnly(true);
        read.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
        assertThat(read.<Integer>execute(status -> jdbc.queryForObject(PORT, Integer.class)))
                .isEqualTo(standby.port());
        read.setIsolationLevel(TransactionDefinition.ISOLATION_SERIALIZABLE);
        assertThat(read.<Integer>execute(status -> jdbc.queryForObject(PORT, Integer.class)))
                .isEqualTo(primary.port());
        manager.setEnforceReadOnly(true);
        assertThat(in(manager, true, () -> jdbc.queryForObject(PORT, Integer.class)))
                .isEqualTo(standby.port());
        assertThat(in(manager, false, () -> jdbc.queryForObject(PORT, Integer.class)))
                .isEqualTo(primary.port());
        assertThat(pool.servers()).extracting(ServerStats::pool).allMatch(stats -> stats.timeouts() == 0);
    }

    @Test
    void aNewWritingTransactionInsideAReadGoesToThePrimary() {
        JdbcTemplate jdbc = new JdbcTemplate(pool);
        PlatformTransactionManager manager = new DataSourceTransactionManager(pool);
        TransactionTemplate inner = new TransactionTemplate(manager);
        inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        List<Integer> ports = in(
                manager,
                true,
                () -> List.of(
                        jdbc.queryForObject(PORT, Integer.class),
                        inner.execute(status -> jdbc.queryForObject(PORT, Integer.class)),
                        jdbc.queryForObject(PORT, Integer.class)));
        assertThat(ports).containsExactly(standby.port(), primary.port(), standby.port());
    }

    /** Binds one entity manager, and so one connection, for a whole request, as open-in-view does. */
    private static void inView(Consumer<EntityManager> request) {
        try (EntityManager view = entities.createEntityManager()) {
            TransactionSynchronizationManager.bindResource(entities, new EntityManagerHolder(view));
            request.accept(view);
        } finally {
            TransactionSynchronizationManager.unbindResource(entities);
        }
    }

    private static int portOf(EntityManager view) {
        return (Integer) view.createNativeQuery(PORT).getSingleResult();
    }

    @Test
    void underOpenInViewEachTransactionGoesToItsServerAndLazyLoadsWork() {
        PlatformTransactionManager manager = new JpaTransactionManager(entities);
        inView(view -> {
            assertThat(in(manager, true, () -> portOf(view))).isEqualTo(standby.port());
            Basket basket = new Basket();
            assertThat(in(manager, false, () -> {
                        view.persist(basket);
                        return portOf(view);
                    }))
                    .isEqualTo(primary.port());
            view.clear();

            Basket found = in(manager, true, () -> view.find(Basket.class, basket.id));
            assertThat(Hibernate.isInitialized(found.items)).isFalse();
            assertThat(found.items).containsExactly("tea");

            eventually(() -> in(manager, true, () -> portOf(view)) == standby.port());
            in(manager, false, () -> found.items.add("milk"));
        });
        eventually(() -> pool.stats().inUse() == 0);
    }

    @Test
    void aWriteAfterAReadThatChangedItsSessionIsRefusedWithTheReason() {
        PlatformTransactionManager manager = new JpaTransactionManager(entities);
        inView(view -> {
            in(
                    manager,
                    true,
                    () -> view.createNativeQuery("SELECT set_config('app.note', 'x', false)")
                            .getSingleResult());
            assertThat(portOf(view)).as("a lazy load").isEqualTo(standby.port());
            assertThatThrownBy(() -> in(manager, false, () -> portOf(view)))
                    .rootCause()
                    .hasMessageContaining("its session may have been changed");
        });
    }
}
