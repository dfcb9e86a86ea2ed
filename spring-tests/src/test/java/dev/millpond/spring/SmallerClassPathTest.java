package dev.millpond.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** Starts applications that lack what the starter only uses if it is there, each in a JVM of its own. */
class SmallerClassPathTest {
    private static final String NEVER = "HikariCP|crac|hibernate|jpa|spring-data|-orm|flyway|tomcat|web|servlet|aspect";

    @TempDir
    Path folder;

    @EnableAutoConfiguration
    static class Application {
        public static void main(String[] arguments) throws Exception {
            try (var context = new SpringApplicationBuilder(Application.class)
                    .web(WebApplicationType.NONE)
                    .run("--millpond.task-executor.enabled=true", "--millpond.jmx.enabled=true")) {
                for (DataSource source :
                        context.getBeansOfType(DataSource.class).values()) {
                    source.getConnection().close();
                }
                System.out.println("pools: "
                        + context.getBean(ApplicationPools.class).all().size());
                System.out.println("health: " + context.containsBean("millpondHealthContributor"));
                System.out.println("meters: " + context.containsBean("millpondMeters"));
            }
        }
    }

    private String runWithout(String jars) throws Exception {
        String classPath = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !new File(entry).getName().matches(".*(" + NEVER + "|" + jars + ").*\\.jar"))
                .collect(Collectors.joining(File.pathSeparator));
        Path output = folder.resolve("output");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(
                        java, "-XX:TieredStopAtLevel=1", "-cp", classPath, Application.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor()).as(Files.readString(output)).isZero();
            return Files.readString(output);
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void jdbcWithoutActuator() throws Exception {
        assertThat(runWithout("actuator|health|micrometer-(core|registry|metrics|jakarta)|boot-micrometer"))
                .contains("pools: 2", "health: false", "meters: false");
    }

    @Test
    void actuatorWithoutJdbc() throws Exception {
        assertThat(runWithout("spring-jdbc|boot-jdbc|boot-sql")).contains("pools: 1", "health: true", "meters: true");
    }
}
