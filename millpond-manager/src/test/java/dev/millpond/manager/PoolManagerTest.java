package dev.millpond.manager;

import static dev.millpond.manager.Configs.ITEM;
import static dev.millpond.manager.Configs.await;
import static dev.millpond.manager.Configs.pools;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.manager.LinkKind.Link;
import dev.millpond.monitor.Health;
import dev.millpond.pool.Lease;
import dev.millpond.pool.PoolClosedException;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.PoolItem;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PoolManagerTest {
    @AfterEach
    void nothingIsLeft() {
        assertThat(LinkKind.OPEN).isEmpty();
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("millpond")));
    }

    @Test
    void anItemIsOpenedResetRepairedInPlaceAndClosed() throws Exception {
        Item item;
        try (PoolManager manager =
                PoolManager.start(pools("p: { type: " + ITEM + ", max-size: 1, settings: { Grammar_1: sql } }"))) {
            Lease<Item> lease = manager.acquire("p", Item.class);
            item = lease.get();
            assertThat(item.settings).isEqualTo(Map.of("Grammar_1", "sql"));

            manager.repair(lease, new IllegalStateException("broken"));

            try (Lease<PoolItem> again = manager.acquire("p", PoolItem.class)) {
                assertThat(again.get()).isSameAs(item);
                assertThat(item.repaired).isTrue();
            }
            assertThat(item.resets).isOne();
            assertThat(item.closed).isFalse();
        }
        assertThat(item.closed).isTrue();
    }

    @Test
    void poolsKeepTheReadersClassLoader() throws Exception {
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        ClassLoader own = new ClassLoader(before) {};
        PoolConfig config = ConfigReader.standard().withClassLoader(own).read(Map.of("p", Map.of("type", ITEM)));

        try (PoolManager manager = PoolManager.start(config);
                Lease<Item> lease = manager.acquire("p", Item.class)) {
            assertThat(lease.get().openedUnder).isSameAs(own);
            assertThat(Thread.currentThread().getContextClassLoader()).isSameAs(before);
        }
    }

    @Test
    void aWrongLookUpSaysWhatIsThere() {
        try (PoolManager manager = PoolManager.start(pools("orders: { type: link, address: a }"))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> manager.pool("order", Link.class))
                    .withMessage("pools.yaml has no pool named \"order\"; did you mean \"orders\"?");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> manager.pool("orders", String.class))
                    .withMessageEndingWith("LinkKind$Link, not java.lang.String");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> manager.dataSource("orders"))
                    .withMessage("Pool orders has the type link, and is no DataSource");
            assertThat(manager.get("orders", PoolControl.class)).isSameAs(manager.pool("orders", Link.class));
        }
    }

    @Test
    void reportsOnEveryPoolAndStartsWithAServerDown() throws Exception {
        try (PoolManager manager =
                        PoolManager.start(pools("z: { type: link, address: a }", "a: { type: link, address: down }"));
                Lease<Link> lease = manager.acquire("z", Link.class)) {
            assertThat(manager.names()).containsExactly("z", "a");
            assertThat(manager.stats().get("z").inUse()).isOne();
            await().until(() -> manager.health().equals(Map.of("z", Health.HEALTHY, "a", Health.DOWN)));
        }
    }

    @Test
    void aPoolThatFailsToStartTakesTheOthersWithIt() {
        PoolConfig config = pools("a: { type: link, address: a }", "b: { type: link, address: unstartable }");

        assertThatThrownBy(() -> PoolManager.start(config))
                .isInstanceOf(ConfigException.class)
                .hasMessage("pools.yaml:3: pool \"b\": IllegalStateException: cannot start");
    }

    @Test
    void aClosedManagerLendsAndReloadsNothing() {
        PoolConfig config = pools("a: { type: link, address: a }");
        PoolManager manager = PoolManager.start(config);
        manager.close();
        manager.close();

        assertThatThrownBy(() -> manager.acquire("a", Link.class)).isInstanceOf(PoolClosedException.class);
        assertThatThrownBy(() -> manager.reload(config)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void probesSayWhatIsWrongWithoutSecrets() throws Exception {
        List<ProbeResult> results = pools(
                        "good: { type: link, address: a }",
                        "down: { type: link, address: 'down://me:hunter2@db', password: swordfish }",
                        "sick: { type: " + ITEM + ", settings: { sick: yes } }")
                .probe(Duration.ofMinutes(1));

        assertThat(results)
                .extracting(ProbeResult::fault)
                .containsExactly(
                        Optional.empty(),
                        Optional.of("IOException: cannot reach down://me:****@db with ****"),
                        Optional.of("PoolException: A resource was opened, but failed its check"));
    }

    @Test
    void aKindLearnsAProbesLimitFromItsSettings() throws Exception {
        PoolConfig config = pools("p: { type: link, address: timed, acquire-timeout: 1h, validation-timeout: 1h }");

        assertThat(config.probe(Duration.ofMinutes(1)).get(0).findings()).containsExactly("has 60 s, a ping 20 s");
    }

    @Test
    void aHungProbeEndsAtItsLimit() throws Exception {
        assertThat(pools("p: { type: link, address: hung }").probe(Duration.ofMillis(20)))
                .extracting(ProbeResult::fault)
                .containsExactly(Optional.of("no answer within 20ms"));
    }
}
