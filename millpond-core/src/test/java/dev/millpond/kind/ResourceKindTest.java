package dev.millpond.kind;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.pool.KeyedPool;
import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.ResourceFactory;
import dev.millpond.pool.internal.Invariants;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ResourceKindTest {
    private static final Setting<String> ADDRESS = Setting.text("address", "").required();
    private static final Setting<Integer> RETRIES = Setting.integer("retries", 0, 0, 9, "");
    private static final ClassLoader LOADER = ResourceKindTest.class.getClassLoader();

    private final List<String> events = new CopyOnWriteArrayList<>();

    private final class Factory implements ResourceFactory<StringBuilder>, AutoCloseable {
        private final String address;

        Factory(String address) {
            this.address = address;
        }

        @Override
        public StringBuilder create() {
            return new StringBuilder(address);
        }

        @Override
        public boolean validate(StringBuilder resource) {
            return !address.equals("sick");
        }

        @Override
        public void reset(StringBuilder resource) {
            events.add(address + " resets " + resource);
        }

        @Override
        public void destroy(StringBuilder resource) {
            events.add(address + " destroys " + resource);
        }

        @Override
        public void close() {
            events.add(address + " closes");
        }
    }

    private final PoolKind kind = new ResourceKind<>("test", StringBuilder.class, List.of(ADDRESS, RETRIES)) {
        @Override
        protected ResourceFactory<StringBuilder> factory(Settings settings, ClassLoader loader) {
            if (settings.get(ADDRESS).isEmpty()) {
                throw new IllegalArgumentException("address is empty");
            }
            return new Factory(settings.get(ADDRESS));
        }

        @Override
        protected boolean needsRenewal(Settings before, Settings after) {
            return before.differs(after, List.of(ADDRESS));
        }
    };

    private static Settings at(String address) {
        return Settings.defaults().with(ADDRESS, address).with(PoolSettings.MIN_SIZE, 0);
    }

    @Test
    void aResourceStaysWithItsFactoryWhichClosesAfterIt() throws Exception {
        try (RunningPool running = kind.start("p", at("old"), LOADER)) {
            Pool<?> pool = (Pool<?>) running.pool();
            Lease<?> held = pool.acquire();

            running.reconfigure(at("new"));

            try (Lease<?> next = pool.acquire()) {
                assertThat(next.get()).hasToString("new");
                assertThat(events).isEmpty();
                held.close();
                await().atMost(Duration.ofMinutes(1)).until(() -> events.contains("old closes"));
                assertThat(events).containsExactly("old resets old", "old destroys old", "old closes");
            }
        }
        assertThat(events).endsWith("new destroys new", "new closes").containsOnlyOnce("old closes", "new closes");
    }

    @Test
    void keepsResourcesWhenTheyStillFit() throws Exception {
        Settings one = at("same").with(PoolSettings.MAX_SIZE, 1);
        try (RunningPool running = kind.start("p", one, LOADER)) {
            Pool<?> pool = (Pool<?>) running.pool();
            Object first = pool.call(resource -> resource);

            running.reconfigure(one.with(RETRIES, 3).with(PoolSettings.FAIL_FAST, true));

            assertThat(pool.<Object, RuntimeException>call(resource -> resource))
                    .isSameAs(first);
            assertThat(pool.settings().get(PoolSettings.FAIL_FAST)).isTrue();
        }
    }

    @Test
    void aPoolFromAFileTakesTheSamePathAsOneFromABuilder() throws Exception {
        PoolKind plain = new ResourceKind<>("plain", Object.class, List.of()) {
            @Override
            protected ResourceFactory<Object> factory(Settings settings, ClassLoader loader) {
                return Object::new;
            }
        };
        try (RunningPool running = plain.start("p", Settings.defaults(), LOADER)) {
            Pool<?> pool = (Pool<?>) running.pool();
            pool.acquire().close();

            assertThat(Invariants.takesFastPath(pool)).isTrue();
        }
    }

    @Test
    void aKeyedPoolFromAFileSkipsTheCallsThatItsFactoryLacks() throws Exception {
        Setting<String> host = Setting.text("host", "Where.");
        PoolKind keyed = new KeyedKind<>(new ResourceKind<>("plain", Object.class, List.of(host)) {
            @Override
            protected ResourceFactory<Object> factory(Settings settings, ClassLoader loader) {
                return Object::new;
            }
        });
        Settings settings = Settings.defaults().with(host, "any").with(KeyedKind.KEYED_BY, "host");
        try (RunningPool running = keyed.start("p", settings, LOADER)) {
            @SuppressWarnings("unchecked")
            KeyedPool<String, ?> pool = (KeyedPool<String, ?>) running.pool();
            pool.acquire("a").close();

            assertThat(Invariants.takesFastPath(pool)).isTrue();
        }
    }

    @Test
    void aProbeLeavesNothingOpenEvenIfItFails() {
        assertThatThrownBy(() -> kind.probe(at("sick"), LOADER)).hasMessageContaining("failed its check");
        assertThat(events).containsExactly("sick destroys sick", "sick closes");
    }

    @Test
    void checksItsOwnRulesAndThePoolsTogether() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> kind.check(at("").with(PoolSettings.MIN_SIZE, 11), LOADER))
                .withMessage("address is empty")
                .satisfies(failure -> assertThat(failure.getSuppressed()[0]).hasMessageContaining("minSize (11)"));
    }
}
