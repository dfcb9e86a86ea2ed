package dev.millpond.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.cli.Millpond.Outcome;
import dev.millpond.testkit.Programs;
import java.nio.file.Path;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterDemoIT {
    @TempDir
    Path folder;

    @Test
    void aReplicaLeavesAndReturnsAndWritesFollowAPromotion() throws Exception {
        Programs.require("psql", "postgresql");
        Outcome demo = Millpond.run(folder, "demo", "--cluster", "--duration=6s", "--report=demo.html")
                .succeeded();

        assertThat(demo.err()).isEmpty();
        assertThat(demo.out())
                .containsSubsequence("A: reads/writes", "pausing replay on B", "B has left", "B is back")
                .containsSubsequence("B is back", "killing the primary", "promoting", "writes go to", "followed");
        assertThat(demo.rows()).anySatisfy(row -> assertThat(row).containsSubsequence("primary", "replica", "replica"));

        Document page = Browser.open(folder.resolve("demo.html"));
        assertThat(page.select("#chart svg text").eachText())
                .contains("Reads a second", "Writes a second", "Lag, seconds", "B paused", "no primary");
        assertThat(page.select("tbody tr")).hasSameSizeAs(demo.rows());
    }

    @Test
    void refusesAnotherDatabase() throws Exception {
        for (String flag : new String[] {"--url=jdbc:h2:mem:", "--user=me"}) {
            assertThat(Millpond.run(folder, "demo", "--cluster", flag).complaint())
                    .contains("--cluster starts its own servers");
        }
    }
}
