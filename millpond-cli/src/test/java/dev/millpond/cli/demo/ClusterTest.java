package dev.millpond.cli.demo;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.millpond.cli.shell.CommandFailure;
import dev.millpond.cli.shell.Redactor;
import dev.millpond.testkit.PostgresServer;
import dev.millpond.testkit.Programs;
import org.junit.jupiter.api.Test;

class ClusterTest {
    @Test
    void saysWhatToInstallIfPostgresIsMissing() {
        try (Cluster cluster = new Cluster()) {
            assertThatExceptionOfType(CommandFailure.class)
                    .isThrownBy(() -> cluster.start(() -> {
                        Programs.require("absent-initdb", "postgresql");
                        return PostgresServer.launchPrimary();
                    }))
                    .extracting(new Redactor("")::explain)
                    .isEqualTo("--cluster needs PostgreSQL's server on this machine: absent-initdb is not installed:"
                            + " install the Debian package postgresql");
        }
    }
}
