package dev.millpond.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TableTest {
    @Test
    void aFigureThatNoRoundHadKeepsItsColumnAndLeavesItsCellEmpty() {
        Table table = new Table("Pool");
        table.add(
                0,
                List.of("one"),
                new Figures().putMillis("Wait", 50, LongStream.empty()).put("Rate", 4));
        table.add(0, List.of("two"), new Figures().put("Wait", 7).put("Rate", 1));
        table.add(1, List.of("two"), new Figures().put("Wait", 9).put("Rate", 3));

        assertThat(table).hasToString("""
                | Pool | Wait | Rate |
                |---|--:|--:|
                | one |  | 4 (4–4) |
                | two | 8 (7–9) | 2 (1–3) |
                """);
    }

    @Test
    void aPercentileIsTheLeastTimeThatCoversItsShare() {
        Figures figures = new Figures();
        for (int percentile : List.of(0, 50, 99, 100)) {
            figures.putMillis(
                    "p" + percentile, percentile, LongStream.range(0, 150).map(i -> (150 - i) * 1_000_000));
        }

        assertThat(figures.byTitle().values()).containsExactly(1.0, 75.0, 149.0, 150.0);
    }
}
