package dev.millpond.pool.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.config.Settings;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.internal.state.FactoryCall.Kind;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TimeLimitsTest {
    private static final long SECOND = 1_000_000_000;
    private static final Limits LIMITS = Limits.of(Settings.defaults());

    private final TimeLimits times = new TimeLimits();

    private long creationLimit() {
        return times.limit(Kind.CREATE, false, LIMITS);
    }

    @Test
    void theFirstCreationGetsASecondAndTheAttemptBesideItTen() {
        assertThat(creationLimit()).isEqualTo(SECOND);
        assertThat(times.limit(Kind.CREATE, true, LIMITS)).isEqualTo(10 * SECOND);
    }

    @Test
    void aSlowFactoryIsLearnedFromItsFirstCreationAndUnlearnedFromAQuickOne() {
        times.noteCreation(4 * SECOND, LIMITS);
        assertThat(creationLimit()).isEqualTo(12 * SECOND);

        times.noteCreation(SECOND / 100, LIMITS);
        assertThat(creationLimit()).isEqualTo(SECOND);
    }

    @Test
    void oneHangBarelyRaisesTheLimit() {
        times.noteCreation(0, LIMITS);
        times.noteCreation(600 * SECOND, LIMITS);

        assertThat(creationLimit()).isEqualTo(SECOND * 3 / 2);
    }

    @Test
    void pastTheCapEachHungCallSlowsCreationByASecondUpToAMinute() {
        times.noteAbandoned(0);

        assertThat(times.mayCreate(TimeLimits.excess(15, 35, LIMITS), 0)).isTrue();
        assertThat(times.mayCreate(TimeLimits.excess(18, 0, LIMITS), 3 * SECOND - 1))
                .isFalse();
        assertThat(times.mayCreate(TimeLimits.excess(0, 38, LIMITS), 3 * SECOND - 1))
                .isFalse();
        assertThat(times.mayCreate(TimeLimits.excess(18, 0, LIMITS), 3 * SECOND))
                .isTrue();
        assertThat(times.mayCreate(TimeLimits.excess(500, 0, LIMITS), 60 * SECOND))
                .isTrue();
    }

    @Test
    void eachInterruptedCreationIsTwiceAsOldAsTheLast() {
        assertThat(times.interruptCreation(16 * SECOND)).isTrue();
        assertThat(times.interruptCreation(31 * SECOND)).isFalse();
        assertThat(times.interruptCreation(32 * SECOND)).isTrue();
    }

    @Test
    void aCheckIsHurriedOnlyAfterAQuickOneOrForABorrowerThatIsHalfWayToItsTimeout() {
        assertThat(times.hurryCheck(SECOND, LIMITS)).isTrue();
        assertThat(times.hurryCheck(SECOND, LIMITS)).isFalse();
        assertThat(times.hurryCheck(15 * SECOND, LIMITS)).isTrue();
        times.noteCheck(SECOND / 2);
        assertThat(times.hurryCheck(SECOND, LIMITS)).isTrue();
    }

    @Test
    void aCreationIsSparedTenMinutesAtMostAndOnlyUntilOneSucceeds() {
        assertThat(times.interruptCreation(500 * SECOND)).isTrue();
        assertThat(times.interruptCreation(600 * SECOND)).isTrue();

        times.noteCreation(0, LIMITS);

        assertThat(times.interruptCreation(16 * SECOND)).isTrue();
    }

    @Test
    void theSecondAttemptGetsNoLongerThanABorrowerWaits() {
        Limits impatient = Limits.of(Settings.defaults().with(PoolSettings.ACQUIRE_TIMEOUT, Duration.ofSeconds(2)));

        assertThat(times.limit(Kind.CREATE, true, impatient)).isEqualTo(2 * SECOND);
    }
}
