package dev.millpond.cli.size;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class CurveTest {
    private static Point point(int size, int throughput, int errors) {
        return new Point(size, throughput, 1, 2, throughput, errors);
    }

    private static Curve curve(Point... points) {
        return new Curve(List.of(points));
    }

    @Test
    void sizesEndAtTheMaximum() {
        assertThat(Curve.sizesUpTo(1)).containsExactly(1);
        assertThat(Curve.sizesUpTo(3)).containsExactly(1, 2, 3);
        assertThat(Curve.sizesUpTo(64)).containsExactly(1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64);
    }

    @Test
    void theKneeIsTheSmallestSizeNearTheBest() {
        Curve curve = curve(point(2, 940, 0), point(4, 960, 0), point(8, 1000, 0), point(16, 400, 0));
        assertThat(curve.verdict()).isEqualTo("Recommended maximum: 4");
        assertThat(curve.reason(curve.knee().orElseThrow())).contains("960 queries a second", "within 5%");
    }

    @Test
    void aCurveThatStillRisesSaysSo() {
        Curve curve = curve(point(1, 100, 0), point(2, 200, 0));
        assertThat(curve.reason(curve.knee().orElseThrow())).contains("a larger one may be faster");
    }

    @Test
    void aSizeWithManyErrorsNeitherWinsNorSetsTheBar() {
        assertThat(curve(point(1, 100, 0), point(2, 200, 2), point(4, 900, 10)).knee())
                .map(Point::size)
                .contains(2);
        assertThat(curve(point(1, 0, 50)).verdict()).startsWith("No recommendation");
    }
}
