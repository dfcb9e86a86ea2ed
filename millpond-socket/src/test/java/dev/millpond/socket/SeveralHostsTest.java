package dev.millpond.socket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.millpond.config.Settings;
import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import dev.millpond.pool.RemoteFactory;
import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.Loopback;
import dev.millpond.testkit.RedisServer;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Logger;
import java.util.stream.Stream;
import javax.security.auth.login.LoginException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class SeveralHostsTest {
    @AutoClose
    private static RedisServer redis;

    @AutoClose
    private final FaultProxy a = FaultProxy.to(redis.port());

    @AutoClose
    private final FaultProxy b = FaultProxy.to(redis.port());

    @BeforeAll
    static void launch() {
        redis = RedisServer.launch();
    }

    private static String address(int port) {
        return Loopback.HOST + ":" + port;
    }

    /** No limit of its own ends a wait for a silent host. */
    private static SocketPoolBuilder sockets(Integer... ports) {
        return SocketPoolBuilder.to(
                        Stream.of(ports).map(SeveralHostsTest::address).toList())
                .connectTimeout(Duration.ofHours(1))
                .readTimeout(Duration.ZERO)
                .ping("PING\r\n")
                .pingReply("+PONG\r\n");
    }

    private static int portOf(PooledSocket socket) {
        return socket.connection().endpoint().port();
    }

    private static void soon(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60))
                .until(condition);
    }

    private static boolean noAttemptRuns() {
        return Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("millpond-socket-"));
    }

    /** Uses all four sockets at once, and returns their ports. */
    private static List<Integer> useAll(Pool<PooledSocket> pool) throws Exception {
        List<Lease<PooledSocket>> leases = new ArrayList<>();
        try {
            for (int i = 0; i < 4; i++) {
                leases.add(pool.acquire());
                assertThat(Redis.ask(leases.get(i).get(), "PING")).isEqualTo("+PONG");
            }
            return leases.stream().map(lease -> portOf(lease.get())).toList();
        } finally {
            leases.forEach(Lease::close);
        }
    }

    @Test
    void socketsLeaveAHostThatDiesAndReturnToItUnasked() throws Exception {
        try (RedisServer mortal = RedisServer.launch();
                Pool<PooledSocket> pool = sockets(mortal.port(), b.port())
                        .pool()
                        .minSize(4)
                        .maxSize(4)
                        .build()) {
            List<Integer> both = List.of(mortal.port(), b.port());
            soon(() -> useAll(pool).containsAll(both));
            mortal.kill();
            assertThat(useAll(pool)).containsOnly(b.port());
            assertThat(pool.stats().createFailures()).isZero();

            mortal.start();
            soon(() -> useAll(pool).containsAll(both));
        }
        soon(() -> b.openConnections() == 0);
    }

    @Test
    void deadAndSilentHostsAreSkippedAndLeaveNoThread() throws Exception {
        a.silence();
        RemoteFactory<PooledSocket> factory = sockets(a.port(), Loopback.freePort(), b.port())
                .connectTimeout(Duration.ofMillis(500))
                .factory();
        for (int i = 0; i < 3; i++) {
            PooledSocket socket = factory.create();
            assertThat(portOf(socket)).isEqualTo(b.port());
            assertThat(factory.isStopgap(socket)).isTrue();
            factory.destroy(socket);
        }
        soon(SeveralHostsTest::noAttemptRuns);

        a.restore();
        soon(() -> {
            PooledSocket socket = factory.create();
            factory.destroy(socket);
            return portOf(socket) == a.port();
        });
        soon(() -> a.openConnections() + b.openConnections() == 0);
    }

    @Test
    void aSocketIsAStopgapIfAHostCameBackWhileItWasOpened() throws Exception {
        AtomicBoolean restored = new AtomicBoolean();
        RemoteFactory<PooledSocket> factory = sockets(a.port(), b.port())
                .handshake(socket -> {
                    if (restored.get() && portOf(socket) == b.port()) {
                        new CountDownLatch(1).await();
                    }
                })
                .factory();
        a.refuse();
        factory.destroy(factory.create());
        a.restore();
        restored.set(true);
        PooledSocket socket = factory.create();

        assertThat(factory.isStopgap(socket)).isTrue();
        factory.destroy(socket);
        ((AutoCloseable) factory).close();
        soon(SeveralHostsTest::noAttemptRuns);
    }

    @Test
    void anInterruptEndsEveryAttempt() {
        a.silence();
        b.silence();
        FutureTask<PooledSocket> creation =
                new FutureTask<>(sockets(a.port(), b.port()).factory()::create);
        Thread creator = new Thread(creation);
        creator.start();
        soon(() -> a.attempts() + b.attempts() == 2);
        creator.interrupt();

        assertThatThrownBy(creation::get).hasCauseInstanceOf(InterruptedException.class);
        soon(SeveralHostsTest::noAttemptRuns);
    }

    @Test
    void theErrorNamesEveryHostAndItsFailure() {
        int dead = Loopback.freePort();
        RemoteFactory<PooledSocket> factory =
                sockets(dead, a.port()).pingReply("+HELLO\r\n").factory();
        for (int i = 0; i < 2; i++) {
            Throwable failure = catchThrowable(factory::create);

            assertThat(failure)
                    .hasMessageContaining(address(dead) + " (java.net.ConnectException: Connection refused")
                    .hasMessageContaining(address(a.port()) + " (java.net.ProtocolException: The reply to the ping");
            assertThat(factory.refusal(failure)).isEqualTo(Refusal.UNREACHABLE);
        }
    }

    @Test
    void aHostThatRefusesTheLoginIsNotAskedAgainAtOnce() throws Exception {
        RemoteFactory<PooledSocket> factory = sockets(a.port(), b.port())
                .handshake(socket -> {
                    Redis.ask(socket, "PING");
                    if (portOf(socket) == a.port()) {
                        throw new LoginException("wrong");
                    }
                })
                .factory();
        b.refuse();
        assertThat(factory.refusal(catchThrowable(factory::create))).isEqualTo(Refusal.UNREACHABLE);
        assertThatThrownBy(factory::create).hasMessageContaining(address(a.port()) + " (not asked");
        b.restore();
        factory.destroy(factory.create());

        assertThat(a.attempts()).isEqualTo(1);
    }

    @Test
    void aHostThatIsSlowToRefuseTheLoginIsAskedOnce() throws Exception {
        CountDownLatch refusal = new CountDownLatch(1);
        RemoteFactory<PooledSocket> factory = sockets(a.port(), b.port())
                .handshake(socket -> {
                    Redis.ask(socket, "PING");
                    if (portOf(socket) == a.port()) {
                        refusal.await();
                        throw new LoginException("wrong");
                    }
                })
                .factory();
        factory.destroy(factory.create());
        factory.destroy(factory.create());
        refusal.countDown();
        soon(SeveralHostsTest::noAttemptRuns);
        b.refuse();

        assertThatThrownBy(factory::create).hasMessageContaining("it has just refused the login");
        assertThat(a.attempts()).isEqualTo(1);
    }

    /** In a new JVM, the first handshake has to load the classes of TLS. */
    @Test
    void aHostThatIsLateIsLoggedOnlyTheSecondTime() throws Exception {
        Semaphore answers = new Semaphore(0);
        RemoteFactory<PooledSocket> factory = sockets(a.port(), b.port())
                .handshake(socket -> answers.acquire(portOf(socket) == a.port() ? 1 : 0))
                .factory();
        soon(SeveralHostsTest::noAttemptRuns); // One from an earlier test would log too.
        Logger log = Logger.getLogger("dev.millpond");
        List<String> lines = new CopyOnWriteArrayList<>();
        log.setFilter(line -> !lines.add(line.getMessage()));
        try {
            factory.destroy(factory.create());
            answers.release();
            soon(SeveralHostsTest::noAttemptRuns);
            assertThat(lines).isEmpty();

            factory.destroy(factory.create());
            soon(() -> !lines.isEmpty());
            assertThat(lines).singleElement().asString().contains(address(a.port()) + " is skipped");
        } finally {
            answers.release();
            log.setFilter(null);
        }
    }

    @Test
    void closingThePoolEndsAnAttemptOnASilentHost() throws Exception {
        a.silence();
        try (Pool<PooledSocket> pool = sockets(a.port(), b.port()).pool().build()) {
            assertThat(pool.call(SeveralHostsTest::portOf)).isEqualTo(b.port());
        }
        soon(SeveralHostsTest::noAttemptRuns);
    }

    @Test
    void aHandshakeHasTheContextClassLoaderOfItsPool() throws Exception {
        List<ClassLoader> seen = new CopyOnWriteArrayList<>();
        RemoteFactory<PooledSocket> factory = sockets(a.port(), b.port())
                .handshake(socket -> seen.add(Thread.currentThread().getContextClassLoader()))
                .factory();
        try (URLClassLoader own = new URLClassLoader(new URL[0])) {
            FutureTask<PooledSocket> creation = new FutureTask<>(factory::create);
            Thread creator = new Thread(creation);
            creator.setContextClassLoader(own);
            creator.start();
            factory.destroy(creation.get());

            assertThat(seen).containsOnly(own);
        }
    }

    @Test
    void aLoginThatEveryHostRefusesIsRetriedRarely() {
        RemoteFactory<PooledSocket> factory = sockets(a.port(), b.port())
                .handshake(socket -> {
                    throw new LoginException("wrong");
                })
                .factory();
        for (int i = 0; i < 2; i++) {
            assertThat(factory.refusal(catchThrowable(factory::create))).isEqualTo(Refusal.CREDENTIALS);
        }
    }

    private static List<Endpoint> listed(String... hosts) {
        return Endpoint.listed(
                Settings.defaults().with(SocketSettings.HOSTS, List.of(hosts)).with(SocketSettings.PORT, 7));
    }

    @Test
    void readsAListOfHostsAndRefusesABadOne() {
        assertThat(listed("one", "two:8", "[::1]", "[::1]:9")).hasToString("[one:7, two:8, [::1]:7, [::1]:9]");
        assertThatThrownBy(() -> listed("one", "one:7")).hasMessage("hosts names one:7 twice");
        assertThatThrownBy(() -> listed("one:70000")).hasMessageContaining("must be 1 to 65535");
        assertThatThrownBy(() -> listed("::1")).hasMessageContaining("in brackets");
        assertThatThrownBy(() -> listed("one", "redis://me:hunter2@two"))
                .hasMessageContaining("entry 2")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(SeveralHostsTest::listed).hasMessageContaining("at least one host");
        assertThatThrownBy(SocketPoolBuilder.to(List.of("one"))::factory).hasMessageContaining("needs its own port");
    }
}
