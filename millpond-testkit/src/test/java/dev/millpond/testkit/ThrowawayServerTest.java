package dev.millpond.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;

@Tag("one-jdk")
class ThrowawayServerTest {
    private static final String ODD_PASSWORD = "it's \\ \"odd\"";

    @Test
    void postgresKeepsItsDataAndChecksPasswords() throws Exception {
        try (PostgresServer server = PostgresServer.launch("max_connections=17")) {
            assertThat(server.query("SHOW max_connections")).isEqualTo("17");
            server.createLogin("app", ODD_PASSWORD);
            keepsItsDataAndChecksPasswords(server);
            causesFaults(server);
            try (PgBouncer bouncer = PgBouncer.launch(server, "default_pool_size=1")) {
                String backend = bouncer.query("SELECT pg_backend_pid()");
                assertThat(bouncer.query("SELECT pg_backend_pid()")).isEqualTo(backend);
                bouncer.restart();
                assertThat(bouncer.query("SELECT pg_backend_pid()")).isNotEqualTo(backend);
            }
        }
    }

    @Test
    void mariaDbKeepsItsDataAndChecksPasswords() throws Exception {
        try (MariaDbServer server = MariaDbServer.launch("max_connections=17")) {
            assertThat(server.query("SELECT @@max_connections")).isEqualTo("17");
            server.createLogin("app", ODD_PASSWORD);
            keepsItsDataAndChecksPasswords(server);
            causesFaults(server);
        }
    }

    private static void keepsItsDataAndChecksPasswords(DatabaseServer server) throws SQLException {
        server.execute("CREATE TABLE kept (n int)", "INSERT INTO kept VALUES (7)");
        server.stop();
        assertThatThrownBy(server::connect).isInstanceOf(SQLException.class);
        server.start();
        server.kill();
        server.start();
        assertThat(server.query("SELECT n FROM kept")).isEqualTo("7");
        DriverManager.getConnection(server.jdbcUrl(), "app", ODD_PASSWORD).close();
        assertThatThrownBy(() -> DriverManager.getConnection(server.jdbcUrl(), "app", "wrong"))
                .isInstanceOfSatisfying(
                        SQLException.class,
                        refusal -> assertThat(refusal.getSQLState()).startsWith("28"));
    }

    private static void causesFaults(DatabaseEngine server) throws SQLException {
        try (Connection app = DriverManager.getConnection(server.jdbcUrl(), "app", ODD_PASSWORD);
                Statement statement = app.createStatement()) {
            server.setReadOnly(true);
            assertThatThrownBy(() -> statement.execute("DELETE FROM kept")).hasMessageContaining("read-only");
            server.setReadOnly(false);
            statement.execute("DELETE FROM kept");

            assertThat(server.sessions("app")).isOne();
            server.killSessions("app");
            assertThat(app.isValid(0)).isFalse();
        }
        server.refuseLogins("app");
        assertThatThrownBy(() -> DriverManager.getConnection(server.jdbcUrl(), "app", ODD_PASSWORD))
                .hasMessageContaining("denied");
        server.admitLogins("app");
        DriverManager.getConnection(server.jdbcUrl(), "app", ODD_PASSWORD).close();
    }

    @Test
    void redisSpeaksTlsAndLeavesNothingBehind() throws Exception {
        RedisServer server = RedisServer.launchWithTls();
        try (server;
                Socket socket = server.sslContext().getSocketFactory().createSocket("localhost", server.port())) {
            Ping.roundTrip(socket);
        }
        assertThat(server.certificate().getParent()).doesNotExist();
        assertThatThrownBy(() -> new Socket(server.host(), server.port())).isInstanceOf(ConnectException.class);
        assertThatThrownBy(server::start).hasMessage("The server is closed");
        server.close();
    }

    @Test
    void omniNamesRestarts() throws IOException {
        try (OmniNames names = OmniNames.launch()) {
            names.restart();
            new Socket(names.host(), names.port()).close();
            assertThat(names.log()).contains("Root context is IOR:");
        }
    }

    @Test
    void aServerThatCannotStartShowsItsLog() {
        RedisServer.launch().close();
        assertThatThrownBy(() -> RedisServer.launch("no-such-setting 1"))
                .hasMessageContainingAll("did not start", "no-such-setting");
    }

    @Test
    void aMissingProgramSkipsTheTestAndNamesItsPackage() {
        assertThatThrownBy(() -> Programs.require("millpond-absent", "absent-server"))
                .isInstanceOf(TestAbortedException.class)
                .hasMessageContaining("install the Debian package absent-server");
    }

    @Test
    void aServerDiesWithAJvmThatRunsNoShutdownHook() throws Exception {
        RedisServer.launchWithTls().close();
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Halter.class.getName())
                .start();
        int port = Integer.parseInt(jvm.inputReader().readLine());
        Path certificate = Path.of(jvm.inputReader().readLine());
        jvm.waitFor();

        await().atMost(Duration.ofMinutes(1)).until(() -> Files.notExists(certificate.getParent()));
        assertThatThrownBy(() -> new Socket(Loopback.address(port).getAddress(), port))
                .isInstanceOf(ConnectException.class);
    }

    static final class Halter {
        public static void main(String[] args) {
            RedisServer server = RedisServer.launchWithTls();
            System.out.println(server.port());
            System.out.println(server.certificate());
            Runtime.getRuntime().halt(0);
        }
    }
}
