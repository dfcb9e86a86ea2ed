package dev.millpond.cli.sql;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.cli.shell.CommandFailure;
import dev.millpond.cli.shell.Redactor;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseTest {
    @TempDir
    Path classes;

    @BeforeEach
    void declareDriver() throws IOException {
        Path services = Files.createDirectories(classes.resolve("META-INF/services"));
        Files.writeString(services.resolve("java.sql.Driver"), "AcmeDriver");
    }

    @Test
    void aDriverWhoseClassIsMissingIsNamed() throws IOException {
        assertRefused("AcmeDriver");
    }

    @Test
    void aDriverForALaterJavaSaysSo() throws IOException {
        Files.write(classes.resolve("AcmeDriver.class"), HexFormat.of().parseHex("cafebabe000000ff0000"));
        assertRefused("more recent version");
    }

    private void assertRefused(String reason) throws IOException {
        try (var drivers = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
            assertThatThrownBy(() -> Database.fromFlags("jdbc:acme:shop", null, drivers))
                    .isInstanceOf(CommandFailure.class)
                    .extracting(new Redactor("")::explain)
                    .asString()
                    .contains("--classpath", reason);
        }
    }
}
