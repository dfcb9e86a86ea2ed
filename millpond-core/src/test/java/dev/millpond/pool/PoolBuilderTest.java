package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.config.Setting;
import java.io.StringReader;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PoolBuilderTest {
    static List<Setting<?>> settings() {
        return PoolSettings.ALL.stream()
                .filter(setting -> setting.members().isEmpty())
                .toList();
    }

    @ParameterizedTest
    @MethodSource("settings")
    void eachSettingHasABuilderMethodThatSetsItAlone(Setting<?> setting) throws Exception {
        Class<?> type = setting.type();
        Object value = type.isEnum()
                ? type.getEnumConstants()[0]
                : type == Duration.class ? Duration.ofSeconds(7) : type == Integer.class ? (Object) 3 : true;
        PoolBuilder<Object> builder = Pool.builder(Object::new);

        PoolBuilder.class
                .getMethod(setting.name(), MethodType.methodType(type).unwrap().returnType())
                .invoke(builder, value);

        try (Pool<Object> pool = builder.build()) {
            assertThat(PoolSettings.ALL).filteredOn(pool.settings()::isSet).containsExactly(setting);
            assertThat(pool.settings().get(setting)).isEqualTo(value);
        }
    }

    @Test
    void aValueOutOfRangeIsRefusedWithTheSettingsNameAndRange() {
        assertThatThrownBy(() -> Pool.builder(Object::new).acquireTimeout(Duration.ZERO))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("acquireTimeout must be 1 ms or more");
    }

    @Test
    void rulesBetweenSettingsAreCheckedAtBuild() {
        PoolBuilder<Object> builder = Pool.builder(Object::new).minSize(20);
        assertThatThrownBy(builder::build).hasMessage("minSize (20) must not exceed maxSize (10)");

        try (Pool<Object> pool = builder.maxSize(20).build()) {
            assertThat(pool.stats().minSize()).isEqualTo(20);
        }
    }

    @Test
    void theLargestValuesDoNotOverflow() throws Exception {
        Duration forever = ChronoUnit.FOREVER.getDuration();
        try (Pool<Object> pool = Pool.builder(Object::new)
                .minSize(0)
                .maxSize(Integer.MAX_VALUE)
                .acquireTimeout(forever)
                .idleTimeout(forever)
                .maxLifetime(forever)
                .closeGrace(forever)
                .build()) {
            try (Lease<Object> first = pool.acquire();
                    Lease<Object> second = pool.acquire(forever)) {
                assertThat(first.get()).isNotSameAs(second.get());
            }
        }
    }

    @Test
    void anAutoCloseableIsClosedByDefault() throws Exception {
        StringReader reader = new StringReader("x");
        try (Pool<StringReader> pool = Pool.builder(() -> reader).maxSize(1).build()) {
            pool.acquire().close();
        }

        assertThatThrownBy(reader::read).hasMessageContaining("closed");
    }
}
