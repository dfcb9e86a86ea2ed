package dev.millpond.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millpond.config.Settings;
import dev.millpond.pool.Lease;
import dev.millpond.pool.LeaseSource;
import dev.millpond.pool.Pool;
import dev.millpond.pool.RemoteFactory;
import dev.millpond.pool.Workload;
import dev.millpond.testkit.ManualClock;
import dev.millpond.testkit.PoolContract;
import dev.millpond.testkit.PoolUnderTest;
import dev.millpond.testkit.RedisServer;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What holds for plain and TLS sockets alike. */
abstract class SocketContract extends PoolContract<PooledSocket> {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    @AutoClose
    final RedisServer redis;

    /** One socket, on a stopped clock, so that it never counts as idle long enough for a check. */
    @AutoClose
    private Pool<PooledSocket> pool;

    @AutoClose
    private Pool<PooledSocket> admin;

    SocketContract(RedisServer redis) {
        this.redis = redis;
    }

    abstract SocketPoolBuilder sockets();

    @BeforeEach
    void openPools() {
        pool = sockets().pool().minSize(0).maxSize(1).clock(new ManualClock()).build();
        admin = sockets().pool().minSize(0).build();
    }

    @Override
    protected PoolUnderTest<PooledSocket> open(Settings settings) {
        return PoolUnderTest.of(sockets().pool().settings(settings).build());
    }

    @Override
    protected void use(PooledSocket socket) throws IOException {
        assertThat(Redis.ask(socket, "PING")).isEqualTo("+PONG");
    }

    @Override
    protected void killServer() {
        redis.kill();
    }

    @Override
    protected void startServer() {
        redis.start();
    }

    private String command(String command) throws Exception {
        return admin.call(socket -> Redis.ask(socket, command));
    }

    /** Does something and merely closes the lease; the next borrower must get another socket. */
    private void assertReplacedAfter(Conversation misuse) throws Exception {
        String id;
        try (Lease<PooledSocket> lease = pool.acquire()) {
            id = Redis.id(lease.get());
            misuse.run(lease.get());
        }
        assertThat(pool.call(Redis::id)).isNotEqualTo(id);
    }

    @Test
    void doesNotLendASocketThatThePeerClosedAMomentAgo() throws Exception {
        String id = pool.call(Redis::id);
        assertThat(command("CLIENT KILL ID " + id)).isEqualTo(":1");

        assertThat(pool.call(Redis::id)).isNotEqualTo(id);
    }

    @Test
    void doesNotLendASocketWhoseServerCrashed() throws Exception {
        use(pool);
        redis.kill();
        redis.start();

        use(pool);
    }

    private void use(Pool<PooledSocket> sockets) throws Exception {
        try (Lease<PooledSocket> lease = sockets.acquire()) {
            use(lease.get());
        }
    }

    @Test
    void dropsASocketAfterATimeout() throws Exception {
        assertReplacedAfter(socket -> {
            socket.setReadTimeout(Duration.ofMillis(1));
            assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
        });
    }

    @Test
    void dropsASocketWithUnflushedBytes() throws Exception {
        RemoteFactory<PooledSocket> factory = sockets().oneWay(true).factory();
        PooledSocket resource = factory.create();
        factory.handle(resource).getOutputStream().write('P');

        assertThatThrownBy(() -> factory.reset(resource)).hasMessageContaining("not flushed");
        factory.destroy(resource);
    }

    @Test
    void dropsASocketWithUnreadBytes() throws Exception {
        assertReplacedAfter(socket -> {
            Redis.send(socket, "PING");
            assertThat(socket.getInputStream().read()).isEqualTo('+');
        });
    }

    @Test
    void dropsASocketWhoseReplyIsStillToCome() throws Exception {
        assertReplacedAfter(socket -> Redis.send(socket, "BLPOP nothing 0"));
    }

    @Test
    void dropsASocketOnWhichBytesArriveWhileItIsIdle() throws Exception {
        String id = pool.call(socket -> {
            Redis.send(socket, "CLIENT ID\r\nBLPOP jobs 0");
            return Redis.readLine(socket).substring(1);
        });
        command("LPUSH jobs late");
        command("PING"); // By now the server has sent the late reply.

        assertThat(pool.call(Redis::id)).isNotEqualTo(id);
    }

    @Test
    void keepsAOneWaySocketThatWasLastWrittenTo() throws Exception {
        try (Pool<PooledSocket> oneWay = sockets()
                .oneWay(true)
                .pool()
                .maxSize(1)
                .clock(new ManualClock())
                .build()) {
            for (int i = 0; i < 3; i++) {
                try (Lease<PooledSocket> lease = oneWay.acquire()) {
                    Redis.send(lease.get(), "CLIENT REPLY OFF\r\nINCR sent");
                }
            }
            await().atMost(PATIENCE).until(() -> command("INCRBY sent 0").equals(":3"));
            assertThat(oneWay.stats().created()).isEqualTo(1);
        }
    }

    @Test
    void reusesASocketThatIsUsedThroughWrappersWhichAreThenClosed() throws Exception {
        Conversation text = socket -> {
            try (var in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
                    var out = new PrintWriter(socket.getOutputStream(), true, UTF_8)) {
                out.println("PING");
                assertThat(in.readLine()).isEqualTo("+PONG");
            }
        };
        Conversation data = socket -> {
            try (var out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
                    var in = new DataInputStream(new BufferedInputStream(socket.getInputStream()))) {
                out.writeBytes("PING\r\n");
                out.flush();
                in.readFully(new byte["+PONG\r\n".length()]);
            }
        };
        String id = pool.call(Redis::id);

        for (Conversation exchange : List.of(text, data)) {
            try (Lease<PooledSocket> lease = pool.acquire()) {
                exchange.run(lease.get());
            }
            assertThat(pool.call(Redis::id)).isEqualTo(id);
        }
    }

    @Test
    void endsAReadThatOutlivesItsLease() throws Exception {
        Lease<PooledSocket> lease = pool.acquire();
        String id = Redis.id(lease.get());
        lease.get().setReadTimeout(Duration.ZERO);
        FutureTask<Integer> read = new FutureTask<>(lease.get().getInputStream()::read);
        Thread reader = new Thread(read);
        reader.start();
        await().atMost(PATIENCE)
                .until(() -> Arrays.toString(reader.getStackTrace()).contains("Wire.fill"));
        lease.close();

        assertThat(pool.call(Redis::id)).isNotEqualTo(id);
        assertThatThrownBy(read::get).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void streamsOfAnOldLeaseAreDead() throws Exception {
        Lease<PooledSocket> lease = pool.acquire();
        PooledSocket old = lease.get();
        String id = Redis.id(old);
        InputStream in = old.getInputStream();
        OutputStream out = old.getOutputStream();
        lease.close();

        try (Lease<PooledSocket> next = pool.acquire()) {
            Redis.send(next.get(), "PING");
            assertThatThrownBy(in::read).isInstanceOf(SocketException.class);
            assertThatThrownBy(in::available).isInstanceOf(SocketException.class);
            assertThatThrownBy(() -> out.write('x')).isInstanceOf(SocketException.class);
            assertThatThrownBy(out::flush).isInstanceOf(SocketException.class);
            assertThatThrownBy(() -> old.setReadTimeout(Duration.ZERO)).isInstanceOf(SocketException.class);
            in.close();
            out.close();
            assertThat(Redis.readLine(next.get())).isEqualTo("+PONG");
        }
        assertThat(pool.call(Redis::id)).isEqualTo(id);
    }

    @Test
    void restoresTheReadTimeout() throws Exception {
        try (Lease<PooledSocket> lease = pool.acquire()) {
            lease.get().setReadTimeout(Duration.ofMillis(1));
        }
        assertThat(pool.<String, IOException>call(socket -> Redis.ask(socket, "BLPOP nothing 0.1")))
                .isEqualTo("*-1");
    }

    @Test
    void carriesALargeValueAndFlushesBeforeReading() throws Exception {
        byte[] value = new byte[300_001];
        new Random(7).nextBytes(value);
        try (Lease<PooledSocket> lease = pool.acquire()) {
            PooledSocket socket = lease.get();
            Redis.send(socket, "*2\r\n$4\r\nECHO\r\n$" + value.length);
            socket.getOutputStream().write(value);
            socket.getOutputStream().write(new byte[] {'\r', '\n'});

            assertThat(Redis.readLine(socket)).isEqualTo("$" + value.length);
            assertThat(socket.getInputStream().readNBytes(value.length)).isEqualTo(value);
            assertThat(Redis.readLine(socket)).isEmpty();
        }
        use(pool);
        assertThat(pool.stats().created()).isEqualTo(1);
    }

    @Test
    void anAsynchronousEndPassesOnNoConversation() throws Exception {
        try (Pool<PooledSocket> sockets = sockets()
                .pool()
                .maxSize(1)
                .workloads(Workload.named("web"))
                .clock(new ManualClock())
                .build()) {
            LeaseSource<PooledSocket> web = sockets.workload("web");
            Lease<PooledSocket> lease = web.acquireAsync().get();
            PooledSocket ended = lease.get();
            String first = Redis.id(ended);
            Redis.send(ended, "BLPOP nothing 0");
            lease.closeWithoutWaiting();
            assertThatThrownBy(ended.getInputStream()::read).hasMessageContaining("has ended");

            // One of two replies is read when the time runs out, and nothing on the socket shows that.
            CompletableFuture<String> second = new CompletableFuture<>();
            CompletableFuture<Void> cut = web.callAsync(socket -> {
                second.complete(
                        Redis.ask(socket, "CLIENT ID\r\nBLPOP nothing 0").substring(1));
                return CompletableFuture.failedFuture(new TimeoutException());
            });
            assertThatThrownBy(cut::get).hasCauseInstanceOf(TimeoutException.class);
            assertThat(second.get()).isNotEqualTo(first);

            String third = web.call(socket -> {
                socket.setReadTimeout(Duration.ofSeconds(10));
                return Redis.id(socket);
            });
            assertThat(third).isNotEqualTo(second.get());
        }
    }
}
