package dev.millpond.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds a user's jar, with a driver and an item that the command line has never seen. */
class ClasspathIT {
    @TempDir
    static Path folder;

    @BeforeAll
    static void buildUsersJar() throws Exception {
        Path classes = folder.resolve("classes");
        Path services = Files.createDirectories(classes.resolve("META-INF/services"));
        Files.writeString(services.resolve("java.sql.Driver"), "acme.AcmeDriver");
        Path driver = Files.writeString(folder.resolve("AcmeDriver.java"), """
                package acme;
                import java.sql.*;
                public class AcmeDriver extends org.h2.Driver {
                    public boolean acceptsURL(String url) {
                        return url.equals("jdbc:acme:shop");
                    }
                    public Connection connect(String url, java.util.Properties login) throws SQLException {
                        return acceptsURL(url) ? new org.h2.Driver().connect("jdbc:h2:mem:acme", login) : null;
                    }
                }""");
        Path item = Files.writeString(folder.resolve("Parser.java"), """
                package acme;
                public class Parser implements dev.millpond.pool.PoolItem {
                    public void open(java.util.Map<String, String> settings) {
                        System.out.println("opened with " + settings);
                    }
                    public void close() {}
                }""");
        Path jar = Files.createDirectory(folder.resolve("lib")).resolve("acme.jar");
        run(
                "javac",
                "-proc:none",
                "-cp",
                Millpond.JAR.toString(),
                "-d",
                classes.toString(),
                driver.toString(),
                item.toString());
        run("jar", "cf", jar.toString(), "-C", classes.toString(), ".");
    }

    private static void run(String tool, String... args) {
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, args))
                .isZero();
    }

    @Test
    void checkFindsDriversAndItems() throws Exception {
        Files.writeString(folder.resolve("pools.yaml"), """
                pools:
                  orders: { type: jdbc, url: "jdbc:acme:shop" }
                  parser: { type: acme.Parser, settings: { grammar: sql } }
                """);
        assertThat(Millpond.run(folder, "check", "pools.yaml", "--classpath", "lib/*")
                        .succeeded()
                        .out())
                .contains("opened with {grammar=sql}", "2 pools tried, none failed");
    }

    @Test
    void sizeFindsDrivers() throws Exception {
        String[] args = {
            "size",
            "--url=jdbc:acme:shop",
            "--query=SELECT 1",
            "--step=100ms",
            "--max-size=2",
            "--classpath=lib/acme.jar"
        };
        assertThat(Millpond.run(folder, args).succeeded().rows()).hasSize(2);
    }
}
