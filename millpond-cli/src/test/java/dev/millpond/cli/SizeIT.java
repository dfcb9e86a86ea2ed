package dev.millpond.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.cli.Millpond.Outcome;
import dev.millpond.testkit.PostgresServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SizeIT {
    private static final String PASSWORD = "hunter2x";
    private static PostgresServer postgres;

    @TempDir
    Path folder;

    @BeforeAll
    static void startPostgres() throws Exception {
        postgres = PostgresServer.launch();
        postgres.createLogin("shop", PASSWORD);
    }

    @AfterAll
    static void stopPostgres() {
        if (postgres != null) {
            postgres.close();
        }
    }

    private Millpond start(String user, String query, String... flags) throws Exception {
        String url = postgres.jdbcUrl() + "?user=" + user + "&password=" + PASSWORD;
        List<String> args = new ArrayList<>(List.of("size", "--step=100ms", "--url", url, "--query", query));
        args.addAll(List.of(flags));
        return Millpond.start(folder, Map.of(), args.toArray(String[]::new));
    }

    @Test
    void drawsTheCurveAndItsKnee() throws Exception {
        String query = "SELECT '" + Browser.MARKUP + "'";
        String url = "jdbc:h2:mem:shop;USER=sa;PASSWORD=" + PASSWORD;
        Outcome size = Millpond.run(
                        folder,
                        "size",
                        "--url",
                        url,
                        "--query",
                        query,
                        "--commit",
                        "--max-size=5",
                        "--step=100ms",
                        "--report=size.html")
                .succeeded();

        assertThat(size.rows()).extracting(row -> row.get(0)).containsExactly("1", "2", "4", "5");
        assertThat(size.err())
                .contains("Measuring: warm-up", "Measuring: size 5")
                .hasLineCount(5)
                .doesNotContain("%");
        assertThat(size.out() + size.err() + Files.readString(folder.resolve("size.html")))
                .doesNotContain(PASSWORD);
        Document page = Browser.open(folder.resolve("size.html"));
        String verdict = page.select("h1").text();
        assertThat(size.out()).contains("queries/s", "p99 ms", verdict);
        assertThat(page.select("#chart svg text").eachText())
                .contains("Queries a second", verdict.replace("Recommended maximum", "recommended"));
        assertThat(page.select("dd").eachText()).contains(query);
    }

    @Test
    void commitsOnlyWhenAsked() throws Exception {
        postgres.execute("CREATE TABLE visits (id int)");
        String insert = "INSERT INTO visits VALUES (1)";

        start("shop", insert, "--max-size=2").finish().succeeded();
        assertThat(start("shop", insert + "; COMMIT").finish().complaint()).contains("one statement", "--commit");
        assertThat(postgres.query("SELECT count(*) FROM visits")).isEqualTo("0");

        start("shop", insert, "--max-size=1", "--commit").finish().succeeded();
        assertThat(postgres.query("SELECT count(*) FROM visits")).isNotEqualTo("0");
    }

    @Test
    void endsWhereTheServerRefusesConnections() throws Exception {
        postgres.createLogin("limited", PASSWORD);
        postgres.execute("ALTER ROLE limited CONNECTION LIMIT 3");

        Outcome size = start("limited", "SELECT 1").finish().succeeded();

        assertThat(size.rows()).extracting(row -> row.get(0)).containsExactly("1", "2");
        assertThat(size.out()).contains("Recommended maximum", "would not open 4 connections", "too many connections");
    }

    @Test
    void aSignalCancelsItsQueriesAndKeepsWhatWasMeasured() throws Exception {
        postgres.createLogin("patient", PASSWORD);
        String sessions = "SELECT count(*) FROM pg_stat_activity WHERE usename = 'patient'";
        String hangsFromSizeFour = "SELECT pg_sleep(CASE WHEN (" + sessions + ") < 4 THEN 0 ELSE 600 END)";

        try (Millpond size = start("patient", hangsFromSizeFour, "--report=r.html")) {
            await().atMost(Millpond.PATIENCE)
                    .until(() -> postgres.query(sessions + " AND wait_event = 'PgSleep'")
                            .equals("4"));
            Outcome outcome = size.interrupt();

            assertThat(outcome.rows()).extracting(row -> row.get(0)).containsExactly("1", "2");
            assertThat(outcome.out()).contains("Recommended maximum", "Interrupted while measuring size 4");
            assertThat(folder.resolve("r.html")).content().contains("Interrupted while measuring size 4");
        }
        await().atMost(Millpond.PATIENCE).until(() -> postgres.query(sessions).equals("0"));
    }
}
