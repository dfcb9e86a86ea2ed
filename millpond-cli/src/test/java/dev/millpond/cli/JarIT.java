package dev.millpond.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Driver;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JarIT {
    @Test
    void hasHelpAndAVersion(@TempDir Path folder) throws Exception {
        assertThat(Millpond.run(folder, "--help").succeeded().out()).contains("demo", "size", "check");
        assertThat(Millpond.run(folder, "size", "--help").succeeded().out()).contains("--commit", "MILLPOND_PASSWORD");
        assertThat(Millpond.run(folder, "--version").succeeded().out()).matches("millpond \\d+\\.\\d+\\.\\d+\\S*\\R");
    }

    @Test
    void bundlesTheCommonDriversAndEveryKindButNothingUnderTheGpl() throws Exception {
        URL[] jar = {Millpond.JAR.toUri().toURL()};
        try (URLClassLoader alone = new URLClassLoader(jar, ClassLoader.getPlatformClassLoader())) {
            assertThat(ServiceLoader.load(Driver.class, alone).stream()
                            .map(driver -> driver.type().getName()))
                    .containsExactlyInAnyOrder(
                            "org.h2.Driver",
                            "org.postgresql.Driver",
                            "org.mariadb.jdbc.Driver",
                            "org.sqlite.JDBC",
                            "com.microsoft.sqlserver.jdbc.SQLServerDriver");
            assertThat(ServiceLoader.load(alone.loadClass("dev.millpond.kind.PoolKind"), alone).stream()
                            .map(kind -> kind.type().getPackageName().split("\\.", -1)[2]))
                    .contains("jdbc", "socket", "corba", "tuxedo");
            assertThat(alone.getResource("com/mysql/")).isNull();
        }
    }
}
