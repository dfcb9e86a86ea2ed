package dev.millpond.jdbc.internal.stuck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Driver;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.Test;

class StuckCallsTest {
    private static final String POSTGRES = "jdbc:postgresql://db/shop";
    private static final long SECOND = 1_000_000;
    private static final String FACTORY = WatchedSockets.class.getName();

    private static Map<String, Object> defaults(Object source, String url, Map<String, Object> given) {
        Map<String, Object> properties = new HashMap<>(given);
        new StuckCalls(source.getClass()).addDefaults(url, properties);
        return properties;
    }

    @Test
    void whatTheUserHasSetStands() {
        Driver pgjdbc = new org.postgresql.Driver();
        assertThat(defaults(pgjdbc, POSTGRES, Map.of()))
                .isEqualTo(Map.of("socketFactory", FACTORY, "tcpKeepAlive", "true"));
        assertThat(defaults(pgjdbc, POSTGRES, Map.of("tcpKeepAlive", "false", "socketFactory", "own")))
                .isEqualTo(Map.of("tcpKeepAlive", "false", "socketFactory", "own"));
        assertThat(defaults(pgjdbc, POSTGRES + "?service=shop", Map.of())).isEmpty();
        assertThat(defaults(new org.mariadb.jdbc.Driver(), "jdbc:mariadb://db/shop?SOCKETFACTORY=own", Map.of()))
                .isEmpty();
        assertThat(defaults(new org.postgresql.ds.PGSimpleDataSource(), POSTGRES + "?tcpKeepAlive=false", Map.of()))
                .containsOnlyKeys("socketFactory");
    }

    @Test
    void aDriverThatCannotSeeThePoolIsNotGivenItsFactory() throws Exception {
        URL jar = org.postgresql.Driver.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation();
        try (URLClassLoader above = new URLClassLoader(new URL[] {jar}, ClassLoader.getPlatformClassLoader())) {
            Class<?> type = above.loadClass("org.postgresql.Driver");
            Driver driver = (Driver) type.getConstructor().newInstance();
            type.getMethod("deregister").invoke(null);

            assertThat(defaults(driver, POSTGRES, Map.of())).containsOnlyKeys("tcpKeepAlive");
        }
    }

    @Test
    void keepaliveIsHastenedButNeverSlowed() throws Exception {
        try (Socket socket = new Socket()) {
            socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 7200);
            Keepalive.hasten(socket);
            assertThat(socket.getOption(ExtendedSocketOptions.TCP_KEEPIDLE)).isEqualTo(30);
            assertThat(socket.getOption(ExtendedSocketOptions.TCP_KEEPINTERVAL)).isEqualTo(10);
            assertThat(socket.getOption(ExtendedSocketOptions.TCP_KEEPCOUNT)).isEqualTo(12);

            socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 5);
            Keepalive.hasten(socket);
            assertThat(socket.getOption(ExtendedSocketOptions.TCP_KEEPIDLE)).isEqualTo(5);
        }
    }

    @Test
    void eachByteThatArrivesEndsAWait() throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(listener.getInetAddress(), listener.getLocalPort());
                Socket server = listener.accept()) {
            Link link = new Link(client);
            link.session = new SessionId(1, "place", "", 0, 0);
            FutureTask<byte[]> reading =
                    new FutureTask<>(() -> link.watch(client.getInputStream()).readNBytes(2));
            new Thread(reading).start();
            long first = await().until(link::currentWait, wait -> wait != 0);

            server.getOutputStream().write(1);
            await().until(link::currentWait, wait -> wait != 0 && wait != first);
            server.getOutputStream().write(2);

            assertThat(reading.get()).containsExactly(1, 2);
            assertThat(link.currentWait()).isZero();
        }
    }

    @Test
    void aLookAlikeIsNoProofOfARestart() {
        StuckCalls judge = new StuckCalls(null);
        SessionId holder = session("place", "files", 100, 200);
        SessionId restarted = session("place", "files", 300, 310);
        long silent = 110 * SECOND;
        judge.note(holder);
        judge.note(restarted);
        assertThat(judge.provesRestart(restarted, holder, silent)).isTrue();
        assertThat(List.of(
                        session("elsewhere", "files", 300, 310),
                        session("place", "other files", 300, 310),
                        session("place", "files", 199, 210)))
                .noneMatch(witness -> judge.provesRestart(witness, holder, silent));

        judge.note(session("place", "files", 100, 320)); // The first still runs.

        assertThat(judge.provesRestart(restarted, holder, silent)).isFalse();
    }

    @Test
    void aConnectionThatHasAnsweredSinceARestartHasOutlivedIt() {
        SessionId holder = session("place", "files", 100, 200);
        SessionId upForAMinute = session("place", "files", 300, 360);

        assertThat(upForAMinute.isInRunAfter(holder, 5 * SECOND)).isFalse();
        assertThat(upForAMinute.isInRunAfter(holder, 60 * SECOND)).isTrue();
    }

    private static SessionId session(String place, String files, long startedAt, long seenAt) {
        return new SessionId(1, place, files, startedAt * SECOND, seenAt * SECOND);
    }
}
