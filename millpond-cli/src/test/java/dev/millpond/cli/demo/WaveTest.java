package dev.millpond.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WaveTest {
    @ParameterizedTest
    @ValueSource(ints = {3, 30, 3600})
    void theOutageIsAtThePeakAndThePoolsHaveTimeToShrink(int seconds) {
        Wave wave = new Wave(seconds, Duration.ofMillis(100));
        double idleSeconds = Wave.idleTime(seconds).toMillis() / 1e3;

        assertThat(wave.rateAt(0)).isEqualTo(10);
        assertThat(wave.rateAt(wave.stopSecond())).isEqualTo(120);
        assertThat(wave.rateAt(wave.restartSecond())).isEqualTo(120);
        assertThat(wave.rateAt(seconds - 3 * idleSeconds)).isEqualTo(10);
        assertThat(wave.rateAt(seconds * 2)).isEqualTo(10);
    }

    @Test
    void aSlowQueryGetsFewerRequests() {
        assertThat(new Wave(30, Duration.ofSeconds(2)).rateAt(15)).isEqualTo(6);
    }
}
