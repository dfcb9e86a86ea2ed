package dev.millpond.monitor.internal.sizing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.SizingDecision;
import org.junit.jupiter.api.Test;

class QueueRatesTest {
    private final QueueRates rates = new QueueRates();
    private final Feed feed = new Feed(sample -> {
        rates.add(sample);
        return SizingDecision.of((int) Math.round(rates.sizeToClear(100e6)), "to clear the queue in 100 ms");
    });

    @Test
    void oneSlowTickMovesTheEstimateLittleAndALastingChangeMovesItFully() {
        feed.saturate(10, 100).completionsPerTick = 10;
        assertThat(feed.ticks(30).target()).isEqualTo(20);
        feed.completionsPerTick = 1;
        assertThat(feed.tick().target()).isEqualTo(23);
        assertThat(feed.ticks(30).target()).isEqualTo(110);
    }
}
