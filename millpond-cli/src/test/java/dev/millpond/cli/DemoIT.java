package dev.millpond.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.millpond.cli.Millpond.Outcome;
import dev.millpond.testkit.PostgresServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
    @TempDir
    Path folder;

    @Test
    void poolsGrowHealAndShrink() throws Exception {
        Outcome demo = Millpond.run(folder, "demo", "--duration", "6s", "--report", "demo.html")
                .succeeded();

        assertThat(demo.err()).isEmpty();
        assertThat(demo.out())
                .containsSubsequence("load/s", "threads", "in use", "idle", "waiters", "p99 ms", "errors")
                .containsSubsequence("quiet", "stopping the database", "the database is back", "Service resumed")
                .containsPattern("[1-9]\\d* found broken");

        Document page = Browser.open(folder.resolve("demo.html"));
        assertThat(page.select("#chart svg text").eachText())
                .contains("Requests a second", "Connections", "Threads", "p99, ms", "database stopped");
        assertThat(page.select("tbody tr")).hasSameSizeAs(demo.rows());
        for (String field : List.of("threads", "inUse")) {
            List<Integer> sizes = samples(page, field);
            int most = sizes.stream().max(Integer::compare).orElseThrow();
            assertThat(most).as(field).isGreaterThan(sizes.get(0)).isGreaterThan(sizes.get(sizes.size() - 1));
        }
    }

    private static List<Integer> samples(Document page, String field) {
        JsonElement data = JsonParser.parseString(page.getElementById("data").data());
        return data.getAsJsonObject().getAsJsonArray("samples").asList().stream()
                .map(sample -> sample.getAsJsonObject().get(field).getAsInt())
                .toList();
    }

    @Test
    void aSignalEndsItWithASummary() throws Exception {
        try (Millpond demo = Millpond.start(folder, Map.of(), "demo", "--duration", "10min")) {
            demo.awaitOutput("quiet");
            Outcome outcome = demo.interrupt();
            assertThat(outcome.out()).contains("Requests", "Interrupted");
            assertThat(outcome.err()).isEmpty();
        }
    }

    @Test
    void aMistypedPathCreatesNoDatabase() throws Exception {
        for (String url : List.of("jdbc:h2:./typo", "jdbc:sqlite:typo.db")) {
            assertThat(Millpond.run(folder, "demo", "--url", url).complaint()).contains("cannot connect to " + url);
        }
        assertThat(folder).isDirectoryNotContaining("glob:**/typo*");
    }

    @Nested
    class OnPostgres {
        private static final String PASSWORD = "s3cret: ${HOME} #007";
        private static PostgresServer postgres;

        @BeforeAll
        static void startPostgres() throws Exception {
            postgres = PostgresServer.launch();
            postgres.createLogin("shop", PASSWORD);
            postgres.execute(
                    "CREATE SEQUENCE tickets",
                    "CREATE FUNCTION ticket() RETURNS bigint LANGUAGE sql AS $$ SELECT nextval('tickets') $$");
        }

        @AfterAll
        static void stopPostgres() {
            if (postgres != null) {
                postgres.close();
            }
        }

        private Millpond start(String password, String url, String query) throws Exception {
            String[] args = {"demo", "--duration=3s", "--report=r.html", "--user=shop", "--url", url, "--query", query};
            return Millpond.start(folder, Map.of("MILLPOND_PASSWORD", password), args);
        }

        @Test
        void runsTheWaveWithNoOutage() throws Exception {
            String query = "SELECT '" + Browser.MARKUP.replace(";", "") + "'";
            Outcome demo = start(PASSWORD, postgres.jdbcUrl(), query).finish().succeeded();

            assertThat(demo.out()).contains("peak", "read-only", " 0 failed").doesNotContain("outage");
            assertThat(demo.out() + demo.err() + Files.readString(folder.resolve("r.html")))
                    .doesNotContain("s3cret");
            Document page = Browser.open(folder.resolve("r.html"));
            assertThat(page.select("dd").eachText()).contains(query);
            assertThat(page.select("#chart svg text").eachText())
                    .contains("Connections")
                    .doesNotContain("database stopped");
        }

        @Test
        void theServerRefusesAWriteHiddenInAFunction() throws Exception {
            String url = postgres.jdbcUrl() + "?readOnlyMode=ignore";
            assertThat(start(PASSWORD, url, "SELECT ticket()").finish().complaint())
                    .contains("read-only transaction");
            assertThat(postgres.query("SELECT is_called::text FROM tickets")).isEqualTo("false");
        }

        @Test
        void aWrongQueryOrPasswordIsOneLine() throws Exception {
            assertThat(start(PASSWORD, postgres.jdbcUrl(), "SELECT * FROM nowhere")
                            .finish()
                            .complaint())
                    .contains("the query failed", "\"nowhere\" does not exist");
            assertThat(start("wr0ng", postgres.jdbcUrl(), "SELECT 1").finish().complaint())
                    .contains("cannot connect", "password authentication failed")
                    .doesNotContain("wr0ng");
        }

        @Test
        void failsIfServiceDoesNotResume() throws Exception {
            postgres.execute("CREATE TABLE doomed (id int)");
            String[] args = {"demo", "--duration=5s", "--user=shop", "--url", postgres.jdbcUrl(), "--query=TABLE doomed"
            };
            try (Millpond demo = Millpond.start(folder, Map.of("MILLPOND_PASSWORD", PASSWORD), args)) {
                demo.awaitOutput("Each request");
                postgres.execute("DROP TABLE doomed");
                Outcome outcome = demo.finish();
                assertThat(outcome.exitCode()).isEqualTo(1);
                assertThat(outcome.out()).contains("Service did not resume", "\"doomed\" does not exist");
            }
        }
    }
}
