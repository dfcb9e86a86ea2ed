package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A borrower's stack, or the heap, runs out at every point of the pool's work. Each case needs a JVM that is new. */
class ExhaustionTest {
    @ParameterizedTest
    @ValueSource(strings = {"stack plain", "stack keyed", "heap plain", "heap keyed"})
    void fullCapacityReturnsAndNoResourceIsLeftOpen(String scenario) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx24m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                ExhaustionScenario.class.getName()));
        command.addAll(List.of(scenario.split(" ", -1)));
        Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            String output = new String(child.getInputStream().readAllBytes(), java.nio.charset.StandardCharsets.UTF_8);

            assertThat(output).contains("healed");
        } finally {
            child.destroyForcibly();
        }
    }
}
