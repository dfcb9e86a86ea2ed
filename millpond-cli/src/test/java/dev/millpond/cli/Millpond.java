package dev.millpond.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A command running in a process of its own, as a user would start it. */
final class Millpond implements AutoCloseable {
    static final Path JAR = Path.of("target", "millpond.jar").toAbsolutePath();
    static final Duration PATIENCE = Duration.ofMinutes(2);

    /** What a command left behind. */
    record Outcome(int exitCode, String out, String err) {
        /** Returns the cells of the table's rows, which begin with a number. */
        List<List<String>> rows() {
            return out.lines()
                    .filter(line -> line.matches(" +\\d+ .*"))
                    .map(line -> Arrays.asList(line.strip().split(" +")))
                    .toList();
        }

        Outcome succeeded() {
            assertThat(exitCode).as(out + err).isZero();
            return this;
        }

        /** Checks that it failed with one line and nothing else, and returns the line. */
        String complaint() {
            assertThat(exitCode).as(out + err).isNotZero();
            assertThat(out).isEmpty();
            assertThat(err).startsWith("millpond: ").hasLineCount(1).doesNotContain("Exception");
            return err;
        }
    }

    private final Process process;
    private final Path out;
    private final Path err;

    Millpond(Path folder, Map<String, String> environment, List<String> command) throws IOException {
        out = Files.createTempFile(folder, "out", ".txt");
        err = Files.createTempFile(folder, "err", ".txt");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().keySet().removeAll(List.of("MILLPOND_PASSWORD", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
        builder.environment().putAll(environment);
        process = builder.start();
    }

    static Millpond start(Path folder, Map<String, String> environment, String... args) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command =
                new ArrayList<>(List.of(java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", JAR.toString()));
        command.addAll(List.of(args));
        return new Millpond(folder, environment, command);
    }

    static Outcome run(Path folder, Map<String, String> environment, String... args) throws Exception {
        return start(folder, environment, args).finish();
    }

    static Outcome run(Path folder, String... args) throws Exception {
        return run(folder, Map.of(), args);
    }

    void awaitOutput(String text) {
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(Files.readString(out) + Files.readString(err))
                        .contains(text));
    }

    /** Sends SIGTERM. The JVM treats Ctrl-C alike, but ignores that one if the tests run as a background job. */
    Outcome interrupt() throws Exception {
        process.destroy();
        return finish();
    }

    Outcome finish() throws Exception {
        try (this) {
            assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .as("the command ended")
                    .isTrue();
            return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
        }
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
    }
}
