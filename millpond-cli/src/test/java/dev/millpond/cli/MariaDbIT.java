package dev.millpond.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.cli.Millpond.Outcome;
import dev.millpond.testkit.MariaDbServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MariaDbIT {
    @TempDir
    Path folder;

    @Test
    void noCommandLeavesARowBehind() throws Exception {
        try (MariaDbServer server = MariaDbServer.launch()) {
            server.createLogin("shop", "hunter2");
            server.execute(
                    "CREATE TABLE old (id int) ENGINE=MyISAM",
                    "CREATE TABLE bold (id int) ENGINE=InnoDB",
                    "CREATE FUNCTION visit() RETURNS int BEGIN INSERT INTO old VALUES (1); RETURN 1; END");

            assertThat(run(server, "size", "--query=INSERT INTO `old` VALUES (1)")
                            .complaint())
                    .contains("table old has no transactions", "--commit");
            assertThat(run(server, "demo", "--query=SELECT visit()").complaint())
                    .contains("READ ONLY");
            run(server, "size", "--query=INSERT INTO bold VALUES (1)", "--max-size=2", "--step=100ms")
                    .succeeded();

            assertThat(server.query("SELECT (SELECT count(*) FROM old) + (SELECT count(*) FROM bold)"))
                    .isEqualTo("0");
        }
    }

    private Outcome run(MariaDbServer server, String... command) throws Exception {
        List<String> args = new ArrayList<>(List.of(command));
        args.addAll(List.of("--url", server.jdbcUrl(), "--user=shop"));
        return Millpond.run(folder, Map.of("MILLPOND_PASSWORD", "hunter2"), args.toArray(String[]::new));
    }
}
