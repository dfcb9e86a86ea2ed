package dev.millpond.jdbc;

import static dev.millpond.jdbc.SessionState.none;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class SessionStateTest {
    private static final List<Function<String, SessionState>> NAMED = List.of(
            none()::withCatalog,
            none()::withSchema,
            none()::withRole,
            name -> none().withSearchPath("a", name),
            name -> none().withSetting(name, ""));

    @Test
    void isAValue() {
        SessionState one = none().withSetting("app.b", "1").withRole("r").withSetting("App.A", "2");
        SessionState other =
                none().withSetting("app.a", "0").withSetting("app.a", "2").withSetting("app.b", "1");
        assertThat(other.withRole("r")).isEqualTo(one).hasSameHashCodeAs(one).isNotEqualTo(other);
        assertThat(NAMED.stream().map(part -> part.apply("x")))
                .doesNotHaveDuplicates()
                .noneMatch(SessionState::isEmpty);
        assertThat(none().isEmpty()).isTrue();
        assertThatThrownBy(() -> one.settings().clear()).isInstanceOf(UnsupportedOperationException.class);
    }

    @Test
    void statesWhoseHashesCollideDiffer() {
        assertThat(none().withSetting("a.b", "Aa"))
                .hasSameHashCodeAs(none().withSetting("a.b", "BB"))
                .isNotEqualTo(none().withSetting("a.b", "BB"));
        assertThat(none().withSchema("Aa")).isNotEqualTo(none().withSchema("BB"));
        assertThat(none().withCatalog("Aa")).isNotEqualTo(none().withCatalog("BB"));
        assertThat(none().withRole("Aa")).isNotEqualTo(none().withRole("BB"));
    }

    @Test
    void showsNoValue() {
        assertThat(none().withSchema("acme").withRole("tenant").withSetting("app.key", "secret"))
                .hasToString("SessionState[schema=acme, role=tenant, settings=[app.key]]");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> none().withSetting("app.key", "secret\0"))
                .withMessageContaining("app.key")
                .withMessageNotContaining("secret");
    }

    @Test
    void refusesBadNames() {
        for (Function<String, SessionState> part : NAMED) {
            assertThatNullPointerException().isThrownBy(() -> part.apply(null)).withMessageContaining("is null");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> part.apply(" "))
                    .withMessageContaining("blank");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> part.apply("a\0"))
                    .withMessageContaining("NUL");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> part.apply("a" + (char) 0xD800))
                    .withMessageContaining("surrogate");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> part.apply("a".repeat(129)))
                    .withMessageContaining("128");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> none().withRole("None"))
                .withMessageContaining("no role");
    }

    @Test
    void refusesTooMuch() {
        SessionState state = none();
        for (int i = 0; i < 64; i++) {
            state = state.withSetting("app.n" + i, "");
        }
        SessionState full = state.withSetting("app.n0", "replaced");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> full.withSetting("app.more", ""))
                .withMessageContaining("64");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> none().withSetting("a.b", "x".repeat(65_537)))
                .withMessageContaining("65536");
    }
}
