package dev.millpond.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.cli.Millpond.Outcome;
import dev.millpond.testkit.PostgresServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckIT {
    @TempDir
    Path folder;

    @Test
    void showsSettingsAndTriesEachPool() throws Exception {
        try (PostgresServer postgres = PostgresServer.launch()) {
            postgres.createLogin("shop", "hunter2");
            Files.writeString(
                    folder.resolve("pools.yaml"), """
                    pools:
                      orders: { type: jdbc, url: "%s", username: shop, password: "${SECRET}", max-size: 20 }
                      plain: { type: socket, host: %s, port: %d, workloads: { web: { reserve: 3 } } }
                      web: { type: threads, keep-alive: 30 s }
                    """.formatted(postgres.jdbcUrl(), postgres.host(), postgres.port()));

            Outcome good = Millpond.run(folder, Map.of("SECRET", "hunter2"), "check", "pools.yaml")
                    .succeeded();
            assertThat(good.out())
                    .containsPattern("max-size +20\\R")
                    .containsPattern("min-size +1 +\\(default\\)")
                    .containsPattern("password +\\*{4}\\R")
                    .containsPattern("workloads +\\{web: \\{reserve: 3}}\\R")
                    .containsPattern("keep-alive +30s\\R")
                    .containsPattern("ok +orders")
                    .contains("3 pools tried, none failed")
                    .doesNotContain("hunter2");

            Map<String, String> wrong = Map.of("SECRET", "hunter3");
            Outcome bad = Millpond.run(folder, wrong, "check", "pools.yaml");
            assertThat(bad.exitCode()).isEqualTo(1);
            assertThat(bad.out() + bad.err())
                    .containsPattern("FAILED +orders: .*password authentication failed")
                    .containsPattern("ok +plain")
                    .doesNotContain("hunter3");

            assertThat(Millpond.run(folder, wrong, "check", "--no-connect", "pools.yaml")
                            .succeeded()
                            .out())
                    .contains("orders (jdbc)", "Nothing was opened");
        }
    }

    @Test
    void showsTheTopologyAndFailsWhereWritesWouldBeRefused() throws Exception {
        try (PostgresServer primary = PostgresServer.launchPrimary();
                PostgresServer standby = primary.launchStandby()) {
            Files.writeString(folder.resolve("pools.yaml"), """
                    pools:
                      db: { type: jdbc, url: "%s", replicas: ["%s"], username: %s, password: "%s", max-replica-lag: 200ms }
                    """.formatted(
                            primary.jdbcUrl(), standby.jdbcUrl(), primary.username(), primary.password()));
            standby.pauseReplay();
            primary.execute("CREATE TABLE missed (id int)");

            assertThat(Millpond.run(folder, "check", "pools.yaml").succeeded().out())
                    .containsPattern("ok +db .*\\R +[\\d.]+:" + primary.port() + " primary, serving\\R")
                    .containsPattern(standby.port() + " replica, lagging, lag \\d+ ms: it is more than .* behind");

            primary.stop();
            Outcome bad = Millpond.run(folder, "check", "pools.yaml");
            assertThat(bad.exitCode()).isEqualTo(1);
            assertThat(bad.out())
                    .containsPattern("FAILED +db: .*writes would be refused")
                    .contains(primary.port() + " unknown, down: ", standby.port() + " replica, serving")
                    .doesNotContain(primary.password());
        }
    }

    @Test
    void withoutConnectingItNeedsNoSecretFileAndNoClass() throws Exception {
        Files.writeString(folder.resolve("pools.yaml"), """
                pools:
                  db: { type: jdbc, url: "jdbc:h2:mem:", password: "${file:absent}" }
                  own: { type: com.example.Absent }
                  far: { type: jdbc, url: "jdbc:oracle:thin:@db" }
                """);

        assertThat(Millpond.run(folder, "check", "--no-connect", "pools.yaml")
                        .succeeded()
                        .out())
                .containsPattern("password +\\*{4}")
                .contains(
                        "warning pools.yaml:3",
                        "warning pools.yaml: pool \"far\": url: no driver here",
                        "3 pools read");
        assertThat(Millpond.run(folder, "check", "pools.yaml").err()).contains("absent cannot be read: no such file");
    }

    @Test
    void withoutConnectingItRefusesAMistypedScheme() throws Exception {
        Files.writeString(
                folder.resolve("pools.yaml"), "pools: { db: { type: jdbc, url: 'jdbc:postgres://db/shop' } }");

        Outcome check = Millpond.run(folder, "check", "--no-connect", "pools.yaml");

        assertThat(check.exitCode()).isEqualTo(1);
        assertThat(check.err()).contains("pool \"db\": url", "did you mean \"postgresql\"?");
        assertThat(check.out()).doesNotContain("no mistakes");
    }

    @Test
    void listsEveryMistakeWithItsLine() throws Exception {
        Files.writeString(folder.resolve("pools.yaml"), """
                pools:
                  web:
                    type: threads
                    max-thread: 4
                    keep-alive: 30
                """);

        Outcome check = Millpond.run(folder, "check", "pools.yaml");

        assertThat(check.exitCode()).isEqualTo(1);
        assertThat(check.err()).hasLineCount(2).containsSubsequence("pools.yaml:4", "max-threads", "pools.yaml:5");
    }
}
