package dev.millpond.cli;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.cli.Millpond.Outcome;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the launcher in a miniature checkout, where a script that copies the real jar stands in for Maven. */
class LauncherIT {
    @TempDir
    Path folder;

    private Path source;

    @BeforeEach
    void makeCheckout() throws Exception {
        Path checkout = folder.resolve("my checkout");
        source = Files.createDirectories(checkout.resolve("millpond-cli/src/main"))
                .resolve("Main.java");
        Files.writeString(source, "one");
        Files.writeString(checkout.resolve("pom.xml"), "");
        Files.copy(Path.of("../millpond"), checkout.resolve("millpond"), COPY_ATTRIBUTES);
        Files.createSymbolicLink(folder.resolve("link"), Path.of("my checkout/millpond"));
        mavenDoes("cp '" + Millpond.JAR + "' millpond-cli/target/");
    }

    private void mavenDoes(String script) throws Exception {
        Path maven = Files.writeString(folder.resolve("mvn"), "#!/bin/sh\n" + script + "\n");
        assertThat(maven.toFile().setExecutable(true)).isTrue();
    }

    private Millpond launch(String... args) throws Exception {
        List<String> command = new ArrayList<>(List.of("./link"));
        command.addAll(List.of(args));
        String path = folder + File.pathSeparator + System.getenv("PATH");
        return new Millpond(folder, Map.of("PATH", path, "JAVA_HOME", System.getProperty("java.home")), command);
    }

    private String saysOnLaunch() throws Exception {
        return launch("--version").finish().succeeded().err();
    }

    @Test
    void buildsOnlyWhenSourcesChange() throws Exception {
        assertThat(saysOnLaunch()).startsWith("Building Millpond").hasLineCount(1);
        Files.writeString(source, "one");
        assertThat(saysOnLaunch()).isEmpty();
        Files.writeString(source, "two");
        assertThat(saysOnLaunch()).startsWith("Building");
        Files.delete(source);
        assertThat(saysOnLaunch()).startsWith("Building");
    }

    @Test
    void keepsTheWorkingFolderAndPassesSignalsOn() throws Exception {
        try (Millpond size = launch(
                "size",
                "--url=jdbc:h2:mem:a",
                "--query",
                "SELECT 1",
                "--step=200ms",
                "--max-size=1000",
                "--report=a b.html")) {
            size.awaitOutput("size 4");
            assertThat(size.interrupt().out()).contains("Interrupted");
        }
        assertThat(folder.resolve("a b.html")).isNotEmptyFile();
    }

    @Test
    void aSignalStopsTheBuild() throws Exception {
        Path pid = Files.createFile(folder.resolve("pid"));
        mavenDoes("echo $$ >'" + pid + "'; exec sleep 170");
        try (Millpond launcher = launch("--version")) {
            await().atMost(Millpond.PATIENCE).until(() -> Files.size(pid) > 0);
            ProcessHandle maven = ProcessHandle.of(
                            Long.parseLong(Files.readString(pid).strip()))
                    .orElseThrow();
            assertThat(launcher.interrupt().exitCode()).isEqualTo(143);
            assertThat(maven.isAlive()).isFalse();
        }
    }

    @Test
    void aFailedBuildSaysWhyAndRunsNoOldJar() throws Exception {
        saysOnLaunch();
        Files.writeString(source, "broken");
        mavenDoes("echo 'cannot find symbol'; exit 1");

        Outcome outcome = launch("--version").finish();

        assertThat(outcome.exitCode()).isEqualTo(1);
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).contains("cannot find symbol", "the build failed");
    }
}
