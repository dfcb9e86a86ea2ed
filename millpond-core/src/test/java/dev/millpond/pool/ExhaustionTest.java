package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.testing.ChildJvm;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A borrower's stack, or the heap, runs out at every point of the pool's work. Each case needs a JVM that is new. */
class ExhaustionTest {
    @ParameterizedTest
    @ValueSource(strings = {"stack plain", "stack keyed", "heap plain", "heap keyed", "stack workloads"})
    void fullCapacityReturnsAndNoResourceIsLeftOpen(String scenario, @TempDir Path folder) throws Exception {
        assertThat(ChildJvm.run(folder, ExhaustionScenario.class, "-Xmx24m", "-Dscenario=" + scenario))
                .contains("healed");
    }
}
