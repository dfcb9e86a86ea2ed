package dev.millpond.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({
        "500ms, PT0.5S, 500ms",
        "30 s, PT30S, 30s",
        "30\u00a0s, PT30S, 30s",
        "2min, PT2M, 2min",
        "2m, PT2M, 2min",
        "90 Seconds, PT90S, 90s",
        "1.5h, PT90M, 90min",
        "1h 30m, PT90M, 90min",
        "1m30s, PT90S, 90s",
        "2 days, PT48H, 2d",
        "PT30S, PT30S, 30s",
        "pt0.0001s, PT0.0001S, PT0.0001S",
        "0, PT0S, 0",
        "0s, PT0S, 0"
    })
    void readsAndWritesTimes(String text, Duration time, String written) {
        assertThat(Durations.parse(text)).isEqualTo(time);
        assertThat(Durations.format(time)).isEqualTo(written);
        assertThat(Durations.parse(written)).isEqualTo(time);
    }

    @ParameterizedTest
    @ValueSource(strings = {"30", "1.5", "30_000"})
    void refusesBareNumbersAsAmbiguous(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse(text))
                .withMessageContaining("ambiguous");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "s", "-5s", "1,5s", "1m30", "30 000ms", "2 months", "P1M", "999999999999999999d", "0:30"})
    void refusesWhatIsNoTime(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse(text))
                .withMessageContaining("expected a time");
    }
}
