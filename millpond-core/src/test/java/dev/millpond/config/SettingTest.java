package dev.millpond.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.millpond.config.internal.Causes;
import dev.millpond.config.internal.Declarations;
import dev.millpond.pool.LendingOrder;
import dev.millpond.pool.PoolSettings;
import java.io.IOException;
import java.net.UnknownHostException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SettingTest {
    @Test
    void parsesEveryTypeThatTextCanSpell() {
        assertThat(PoolSettings.MAX_SIZE.parse(" 10_000 ")).isEqualTo(10_000);
        assertThat(PoolSettings.IDLE_TIMEOUT.parse("2min")).isEqualTo(Duration.ofMinutes(2));
        assertThat(PoolSettings.VALIDATE_AFTER.parse("0")).isZero();
        assertThat(PoolSettings.FAIL_FAST.parse("Yes")).isTrue();
        assertThat(PoolSettings.FAIL_FAST.parse("0")).isFalse();
        assertThat(PoolSettings.LENDING_ORDER.parse("ROTATE")).isEqualTo(LendingOrder.ROTATE);
        assertThat(Setting.list("routes", "").parse("a, b,")).containsExactly("a", "b");
        assertThat(Setting.secret("password", "").parse(" 007 ")).isEqualTo(" 007 ");
    }

    @Test
    void refusesTextThatIsUnreadableOrOutOfRange() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PoolSettings.MAX_SIZE.parse("ten"))
                .withMessage("expected a whole number, 1 or more");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Setting.map("properties", "").parse("a=b"))
                .withMessageContaining("keys with values");
        assertThat(catchThrowableOfType(SettingsException.class, () -> PoolSettings.MAX_SIZE.parse("0")))
                .hasMessage("maxSize must be 1 or more, but is 0");
    }

    @Test
    void aBrokenRuleCarriesItsSettings() {
        Settings settings = Settings.defaults().with(PoolSettings.MIN_SIZE, 9).with(PoolSettings.MAX_SIZE, 2);

        SettingsException rule = catchThrowableOfType(SettingsException.class, () -> PoolSettings.check(settings));

        assertThat(rule).hasMessage("minSize (9) must not exceed maxSize (2)");
        assertThat(rule.settings()).containsExactly(PoolSettings.MIN_SIZE, PoolSettings.MAX_SIZE);
        assertThat(rule.message(Setting::key)).isEqualTo("min-size (9) must not exceed max-size (2)");
    }

    @Test
    void aSettingCannotBeDeclaredBelowTheListOfAll() {
        Declarations declared = new Declarations();
        Setting<String> first = declared.add(Setting.text("first", ""));

        assertThat(declared.all()).containsExactly(first);
        assertThatIllegalStateException().isThrownBy(() -> declared.add(Setting.text("late", "")));
    }

    @Test
    void aChainOfCausesIsJoinedWithoutRepeatsEvenIfItLoops() {
        Exception root = new UnknownHostException("db");
        Exception failure = new IOException("No link to db.", new IllegalStateException("link to db", root));
        root.initCause(failure);

        assertThat(Causes.messages(failure)).isEqualTo("No link to db: unknown host db");
        assertThat(Causes.withTypes(failure))
                .isEqualTo("IOException: No link to db; caused by UnknownHostException: unknown host db");
    }
}
