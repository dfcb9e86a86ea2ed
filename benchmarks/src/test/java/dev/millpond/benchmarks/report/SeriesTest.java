package dev.millpond.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class SeriesTest {
    @Test
    void writesTheMedianAndThenEveryRoundInOrder() {
        assertThat(series(12_345, 1, 4, 2)).hasToString("3 (12300, 1, 4, 2)");
    }

    @Test
    void theSpreadPairsTheFiguresOfOneRound() {
        assertThat(series(30, 10, 20).ratioTo(series(5, 20, 10))).isEqualTo("2× (0.5–6)");
    }

    @Test
    void aDifferencePairsTheFiguresOfOneRound() {
        assertThat(series(30, 10, 20).minus(series(5, 9, 2)).withSpread()).isEqualTo("18 (1–25)");
    }

    private static Series series(double... figures) {
        Series series = new Series();
        DoubleStream.of(figures).forEach(series::add);
        return series;
    }
}
