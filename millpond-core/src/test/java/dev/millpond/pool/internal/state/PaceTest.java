package dev.millpond.pool.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.pool.PoolSettings;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PaceTest {
    private static final long MILLIS = 1_000_000;
    private static final Limits DEFAULTS = Limits.of(Settings.defaults());

    private final Pace pace = new Pace(0);

    private static Limits with(Setting<Duration> setting, long millis) {
        return Limits.of(Settings.defaults().with(setting, Duration.ofMillis(millis)));
    }

    @Test
    void aBusyPoolsBorrowersReadTheClockOnlyIfTicksCannotKeepValidateAfter() {
        pace.tick(10_000, 100 * MILLIS);

        assertThat(pace.borrowersReadClock(DEFAULTS)).isFalse();
        assertThat(pace.borrowersReadClock(with(PoolSettings.VALIDATE_AFTER, 100)))
                .isTrue();
    }

    @Test
    void aFewBorrowsBetweenTwoCloseTicksDoNotMakeAPoolBusy() {
        pace.tick(0, 100 * MILLIS);
        pace.tick(5, 100 * MILLIS + 1000);

        assertThat(pace.borrowersReadClock(DEFAULTS)).isTrue();
    }

    @Test
    void ticksSlowDownTwoSecondsAfterTheLastUse() {
        pace.noteActive(true, 5000 * MILLIS);

        assertThat(pace.calmInterval(true, DEFAULTS, 6999 * MILLIS)).isEqualTo(Watched.USUAL_TICK);
        assertThat(pace.calmInterval(true, DEFAULTS, 7000 * MILLIS)).isEqualTo(Watched.QUIET_TICK);
    }

    @Test
    void aQuietPoolIsTickedOftenEnoughToKeepShortSettings() {
        long quiet = 5000 * MILLIS;

        assertThat(pace.calmInterval(true, with(PoolSettings.IDLE_TIMEOUT, 1000), quiet))
                .isEqualTo(250 * MILLIS);
        assertThat(pace.calmInterval(true, with(PoolSettings.KEEPALIVE_TIME, 1000), quiet))
                .isEqualTo(250 * MILLIS);
        assertThat(pace.calmInterval(true, with(PoolSettings.MAX_LIFETIME, 1000), quiet))
                .isEqualTo(125 * MILLIS);
    }

    @Test
    void onlyTheFirstWaiterWakesTheMonitor() {
        pace.schedule(Watched.QUIET_TICK);

        assertThat(pace.quicken(Watched.URGENT_TICK)).isTrue();
        assertThat(pace.quicken(Watched.URGENT_TICK)).isFalse();
    }
}
