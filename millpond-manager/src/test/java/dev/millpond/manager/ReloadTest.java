package dev.millpond.manager;

import static dev.millpond.manager.Configs.ITEM;
import static dev.millpond.manager.Configs.await;
import static dev.millpond.manager.Configs.link;
import static dev.millpond.manager.Configs.pools;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.manager.LinkKind.Link;
import dev.millpond.monitor.Health;
import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolClosedException;
import dev.millpond.pool.PoolSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReloadTest {
    private static final String A = "a: { type: link, address: a }";
    private static final String B = "b: { type: link, address: b }";

    @AfterEach
    void nothingIsLeftOpen() {
        assertThat(LinkKind.OPEN).isEmpty();
    }

    private static Link peek(Pool<Link> pool) throws InterruptedException {
        return pool.call(link -> link);
    }

    @Test
    void resizesFromTheFileWithoutRenewing(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("pools.yaml"), link("max-size: 1", "fail-fast: true"));
        try (PoolManager manager = PoolManager.load(file)) {
            Pool<Link> pool = manager.pool("p", Link.class);
            Link link = peek(pool);
            assertThat(manager.reload()).isEqualTo(new Changes(List.of(), List.of(), List.of()));

            Files.writeString(file, link("max-size: 3"));

            assertThat(manager.reload().changed()).containsExactly("p");
            assertThat(pool.stats().maxSize()).isEqualTo(3);
            assertThat(pool.settings().get(PoolSettings.FAIL_FAST)).isFalse();
            assertThat(peek(pool)).isSameAs(link);

            Files.writeString(file, "");
            assertThatThrownBy(manager::reload).hasMessageContaining("the file is empty");
            assertThat(manager.names()).containsExactly("p");
        }
    }

    @Test
    void aNewAddressRenewsResourcesAndSparesHolders() throws Exception {
        try (PoolManager manager = PoolManager.start(pools(A))) {
            Pool<Link> pool = manager.pool("a", Link.class);
            Lease<Link> held = pool.acquire();
            Link old = held.get();

            manager.reload(pools("a: { type: link, address: moved }"));

            assertThat(peek(pool).address).isEqualTo("moved");
            assertThat(held.get().isOpen()).isTrue();
            held.close();
            await().until(() -> !old.isOpen());
        }
    }

    @Test
    void itemsAreReopenedWithNewSettings() throws Exception {
        String line = "p: { type: " + ITEM + ", settings: { v: %d } }";
        try (PoolManager manager = PoolManager.start(pools(line.formatted(1)))) {
            Pool<Item> pool = manager.pool("p", Item.class);
            pool.acquire().close();

            manager.reload(pools(line.formatted(2)));

            try (Lease<Item> lease = pool.acquire()) {
                assertThat(lease.get().settings).containsEntry("v", "2");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            b: { type: link, address: down }                           | its new settings do not work
            b: { type: link, address: hung, acquire-timeout: 20ms }    | no answer within 20ms
            b: { type: dev.millpond.manager.Item }                     | cannot change its type
            c: { type: link, address: unstartable }                    | cannot start
            b: { type: link, address: unstartable }                    | cannot start
            b: { type: link, address: unchangeable }                   | cannot change
            """)
    void aRefusedReloadChangesNothing(String last, String cause) throws Exception {
        PoolConfig first = pools(A, B);
        try (PoolManager manager = PoolManager.start(first)) {
            PoolConfig next =
                    pools("a: { type: link, address: a, max-size: 2 }", "new: { type: link, address: n }", last);

            assertThatThrownBy(() -> manager.reload(next))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContainingAll("pools.yaml:4:", cause);

            assertThat(manager.config()).isSameAs(first);
            assertThat(manager.names()).containsExactly("a", "b");
            assertThat(manager.stats().get("a").maxSize()).isEqualTo(10);
            assertThat(peek(manager.pool("b", Link.class)).address).isEqualTo("b");
            assertThat(LinkKind.OPEN).noneMatch(link -> link.address.equals("n"));
        }
    }

    @Test
    void anAddressThatDoesNotWorkYetIsTakenOnRequestOrWhenThePoolIsDownAnyway() {
        try (PoolManager manager = PoolManager.start(pools(A))) {
            assertThat(manager.reloadWithoutProbing(pools("a: { type: link, address: down }"))
                            .changed())
                    .containsExactly("a");
            await().until(() -> manager.health().get("a") == Health.DOWN);

            assertThat(manager.reload(pools("a: { type: link, address: down2 }"))
                            .changed())
                    .containsExactly("a");
        }
    }

    @Test
    void aKindNeedNotDeclareItsSettingsAsConstants() throws Exception {
        String line = "a: { type: link, address: a, path: /b, max-size: %d }";
        try (PoolManager manager = PoolManager.start(pools(line.formatted(1)))) {
            assertThat(manager.reload(pools(line.formatted(1))).changed()).isEmpty();

            manager.reload(pools(line.formatted(2)));

            assertThat(peek(manager.pool("a", Link.class)).address).isEqualTo("a/b");
        }
    }

    @Test
    void aRemovedPoolLetsItsResourcesGoAndStillServesItsHolders() throws Exception {
        String fixed = "b: { type: link, address: b, sizing: fixed, min-size: 2, min-idle: 1, max-size: 3 }";
        try (PoolManager manager = PoolManager.start(pools("a: { type: link, address: a, close-grace: 0 }", fixed))) {
            Pool<Link> idle = manager.pool("b", Link.class);
            Lease<Link> held = manager.acquire("a", Link.class);
            peek(idle);

            assertThat(manager.reload(pools("c: { type: link, address: c }")))
                    .isEqualTo(new Changes(List.of("c"), List.of(), List.of("a", "b")));

            assertThatIllegalArgumentException().isThrownBy(() -> manager.pool("a", Link.class));
            await().until(() -> LinkKind.OPEN.stream().noneMatch(link -> link.address.equals("b")));
            assertThat(held.get().isOpen()).isTrue();
            assertThat(peek(idle).address).isEqualTo("b");
            held.close();
            await().until(() -> LinkKind.OPEN.stream().allMatch(link -> link.address.equals("c")));

            manager.reload(pools(fixed));

            assertThat(manager.pool("b", Link.class)).isSameAs(idle);
            assertThat(idle.stats().minSize()).isEqualTo(2);
        }
    }

    @Test
    void aRemovedPoolWhoseServerIsGoneStopsTrying() {
        try (PoolManager manager = PoolManager.start(pools("a: { type: link, address: down, fail-fast: true }"))) {
            Pool<Link> pool = manager.pool("a", Link.class);
            await().until(() -> pool.health() == Health.DOWN);

            manager.reload(pools("{}"));

            await().untilAsserted(() -> assertThatThrownBy(pool::acquire).isInstanceOf(PoolClosedException.class));
        }
    }

    @Test
    void aPoolThatComesBackWhileInUseIsTheSamePool() throws Exception {
        try (PoolManager manager = PoolManager.start(pools(A, B));
                Lease<Link> held = manager.acquire("a", Link.class)) {
            Pool<Link> pool = manager.pool("a", Link.class);
            manager.reload(pools(B));

            assertThat(manager.reload(pools("a: { type: link, address: back }")).added())
                    .containsExactly("a");

            assertThat(manager.pool("a", Link.class)).isSameAs(pool);
            assertThat(peek(pool).address).isEqualTo("back");
        }
    }
}
