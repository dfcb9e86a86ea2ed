package dev.millpond.manager;

import static dev.millpond.manager.Configs.await;
import static dev.millpond.manager.Configs.mistakesIn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.ServerStats;
import dev.millpond.kind.ResourceKind;
import dev.millpond.monitor.Health;
import dev.millpond.pool.Lease;
import dev.millpond.pool.ResourceFactory;
import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.PostgresServer;
import dev.millpond.thread.ThreadPoolSettings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Replicas in a file, on real replication. */
class ReplicasTest {
    private static final String PORT = "SELECT current_setting('port')::int";
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private static PostgresServer primary;
    private static PostgresServer first;
    private static PostgresServer second;

    @BeforeAll
    static void start() throws SQLException {
        primary = PostgresServer.launchPrimary();
        primary.createLogin("shop", "hunter2");
        primary.execute("CREATE TABLE sales (port int)");
        first = primary.launchStandby();
        second = primary.launchStandby();
    }

    @AfterAll
    static void stop() {
        try (PostgresServer one = primary;
                PostgresServer two = first;
                PostgresServer three = second) {
            // Closes all.
        }
    }

    private static String name(int port) {
        return primary.host() + ":" + port;
    }

    private static PoolConfig db(int port, Integer... replicas) {
        return Configs.read("""
                pools:
                  db:
                    type: jdbc
                    url: %s
                    replicas: [ %s ]
                    max-replica-lag: 2s
                    username: shop
                    password: ${SECRET}
                    max-size: 4
                    workloads: { batch: { max: 1 } }
                """.formatted(
                        primary.jdbcUrl(port),
                        Stream.of(replicas)
                                .map(replica -> '"' + primary.jdbcUrl(replica) + '"')
                                .collect(Collectors.joining(", "))));
    }

    private static int transact(DataSource source, boolean readOnly) throws SQLException {
        try (Connection connection = source.getConnection()) {
            connection.setReadOnly(readOnly);
            connection.setAutoCommit(false);
            try (Statement statement = connection.createStatement();
                    ResultSet rows =
                            statement.executeQuery(readOnly ? PORT : "INSERT INTO sales " + PORT + " RETURNING port")) {
                rows.next();
                int port = rows.getInt(1);
                connection.commit();
                return port;
            }
        }
    }

    @Test
    void noRequestFailsWhileTheListGoesFromNoneToSomeAndBack() throws Exception {
        Map<Integer, Boolean> readFrom = new ConcurrentHashMap<>();
        AtomicInteger writes = new AtomicInteger();
        AtomicBoolean stopped = new AtomicBoolean();
        ExecutorService threads = Executors.newCachedThreadPool();
        try (PoolManager manager = PoolManager.start(db(primary.port()))) {
            DataSource db = manager.dataSource("db");
            DataSource batch = manager.dataSource("db", "batch");
            Callable<?> write = () -> {
                assertThat(transact(db, false)).isEqualTo(primary.port());
                return writes.incrementAndGet();
            };
            List<Future<?>> load = new ArrayList<>();
            for (Callable<?> request : List.<Callable<?>>of(
                    write,
                    () -> readFrom.put(transact(db, true), true),
                    () -> readFrom.put(transact(batch, true), true))) {
                load.add(threads.submit(() -> {
                    while (!stopped.get()) {
                        request.call();
                    }
                    return null;
                }));
            }
            try {
                for (List<Integer> replicas : List.<List<Integer>>of(
                        List.of(first.port(), second.port()),
                        List.of(second.port()),
                        List.of(),
                        List.of(first.port()),
                        List.of())) {
                    assertThat(manager.reload(db(primary.port(), replicas.toArray(Integer[]::new)))
                                    .changed())
                            .containsExactly("db");
                    readFrom.clear();
                    int goal = writes.get() + 20;
                    List<Integer> readers = replicas.isEmpty() ? List.of(primary.port()) : replicas;
                    await().until(() -> load.stream().anyMatch(Future::isDone)
                            || (readFrom.keySet().containsAll(readers) && writes.get() > goal));
                }
                await().until(() -> first.sessions("shop") + second.sessions("shop") == 0);
            } finally {
                stopped.set(true);
            }
            for (Future<?> thread : load) {
                thread.get();
            }
            assertThat(primary.query("SELECT count(*) FROM sales")).isEqualTo(writes.toString());
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void aReloadRefusesANewServerThatIsDownButIsNotHeldUpByOneThatWasOutAlready() throws Exception {
        try (FaultProxy flaky = FaultProxy.to(first.port());
                PoolManager manager = PoolManager.start(db(primary.port()))) {
            MillpondDataSource db = manager.get("db", MillpondDataSource.class);
            flaky.refuse();
            assertThatThrownBy(() -> manager.reload(db(primary.port(), flaky.port())))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining(name(flaky.port()) + ": it cannot be asked");

            manager.reloadWithoutProbing(db(primary.port(), flaky.port()));
            await().until(() -> db.health() == Health.DEGRADED);
            manager.reload(db(primary.port(), flaky.port(), second.port()));
            await().until(() -> transact(db, true) == second.port());
        }
    }

    @Test
    void aServerOfAnotherClusterIsRefusedByName() throws Exception {
        try (PostgresServer stranger = PostgresServer.launch();
                PoolManager manager = PoolManager.start(db(primary.port(), first.port()))) {
            stranger.createLogin("shop", "hunter2");
            PoolConfig wrong = db(primary.port(), stranger.port());
            String why = name(stranger.port()) + ": it is of another cluster";

            assertThatThrownBy(() -> manager.reload(wrong)).hasMessageContaining(why);
            assertThat(manager.get("db", MillpondDataSource.class).servers())
                    .extracting(ServerStats::name)
                    .containsExactly(name(primary.port()), name(first.port()));
            assertThat(wrong.probe(PATIENCE).get(0).fault().orElseThrow()).contains(why);
        }
    }

    @Test
    void aProbePassesWhileWritesWorkAndTellsOfEachServer() throws Exception {
        try (FaultProxy gone = FaultProxy.to(second.port())) {
            gone.refuse();
            ProbeResult movedPrimary = db(gone.port(), first.port(), primary.port())
                    .probe(PATIENCE)
                    .get(0);
            assertThat(movedPrimary.fault()).isEmpty();
            assertThat(movedPrimary.findings())
                    .satisfiesExactly(
                            line -> assertThat(line)
                                    .startsWith(name(gone.port()) + " unknown, down: it cannot be asked"),
                            line -> assertThat(line).matches(name(first.port()) + " replica, serving, lag \\d+ ms"),
                            line -> assertThat(line).isEqualTo(name(primary.port()) + " primary, serving"));

            ProbeResult noPrimary =
                    db(gone.port(), first.port()).probe(PATIENCE).get(0);
            assertThat(noPrimary.fault().orElseThrow()).contains("writes would be refused", name(gone.port()));
            assertThat(noPrimary.findings()).hasSize(2);
        }
    }

    /** Calls the kind itself, since the manager's limit would make a slow primary fail the test. */
    @Test
    void aSilentReplicaIsDownAfterHalfOfAcquireTimeoutAndNoServerIsLoggedAsServing() throws Exception {
        try (FaultProxy silent = FaultProxy.to(second.port());
                LogCapture log = new LogCapture("dev.millpond.jdbc")) {
            silent.silence();
            // No other limit ends the wait for the replica.
            PoolDefinition db = Configs.pools(
                            "db: { type: jdbc, username: shop, password: hunter2, url: '%s', replicas: ['%s?socketTimeout=3600&sslmode=disable'], acquire-timeout: 20ms, validation-timeout: 1h }"
                                    .formatted(primary.jdbcUrl(), primary.jdbcUrl(silent.port())))
                    .pools()
                    .get(0);
            List<String> findings = new ArrayList<>();

            db.kind.survey(db.settings(), db.loader, findings::add);

            assertThat(findings.get(1)).startsWith(name(silent.port()) + " unknown, down");
            assertThatThrownBy(() -> db.kind.probe(db.settings(), db.loader))
                    .hasMessageContainingAll(name(silent.port()) + ": it has been silent", "10 ms");
            assertThat(log.text()).doesNotContain("serves as");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void closingWithoutWaitingLeavesTheRollbackToThePool(boolean routed) throws Exception {
        try (FaultProxy proxy = FaultProxy.to(primary.port());
                PoolManager manager = PoolManager.start(Configs.pools(
                        "db: { type: jdbc, username: shop, password: hunter2, url: '%s', replicas: [%s], reset-timeout: 1h, close-grace: 0 }"
                                .formatted(
                                        primary.jdbcUrl(proxy.port()), routed ? '"' + first.jdbcUrl() + '"' : "")))) {
            Lease<Connection> lease = manager.acquire("db", Connection.class);
            Connection connection = lease.get();
            connection.setAutoCommit(false);
            Statement statement = connection.createStatement();
            statement.execute("INSERT INTO sales VALUES (-1)");
            proxy.silence();

            lease.closeWithoutWaiting(); // A wait for the rollback would take an hour.

            assertThat(connection.isClosed()).isTrue();
            assertThatThrownBy(() -> statement.execute("COMMIT")).isInstanceOf(SQLException.class);
            proxy.restore();
            await().until(() -> primary.query("SELECT count(*) FROM pg_locks WHERE relation = 'sales'::regclass")
                    .equals("0"));
            assertThat(primary.query("SELECT count(*) FROM sales WHERE port = -1"))
                    .isEqualTo("0");
        }
    }

    @Test
    void aReplicasPasswordIsUsedAndNeverShown() throws Exception {
        String file = "db: { type: jdbc, username: shop, url: '%s?password=hunter2', replicas: ['%s?password=%s'] }";
        PoolConfig right = Configs.pools(file.formatted(primary.jdbcUrl(), first.jdbcUrl(), "hunter2"));
        PoolConfig wrong = Configs.pools(file.formatted(primary.jdbcUrl(), first.jdbcUrl(), "hunter3,tail"));

        assertThat(right.probe(PATIENCE).get(0).findings().get(1)).contains("replica, serving");
        assertThat(wrong.probe(PATIENCE) + " " + wrong + wrong.pools().get(0).effectiveSettings())
                .contains("password authentication failed", first.jdbcUrl() + "?password=****")
                .doesNotContain("hunter", "tail");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "['jdbc:postgresql://db2/shop?password=hunter2', 'jdbc:postgresql://DB2:5432/shop'] | db2:5432 is listed twice",
                "['jdbc:postgresql://db1/shop?password=hunter2'] | db1:5432 is listed twice",
                "['jdbc:mariadb://db2/shop?password=hunter2'] | db2:3306 is another kind of database than url",
                "['jdbc:h2:mem:shop;PASSWORD=hunter2'] | entry 1 is a URL of neither",
                "['jdbc:postgresql://shop:hunter2@db2/shop'] | cannot have a login before its host",
                "[jdbc:postgresql://db2/shop?password=my,hunter2] | entry 2 does not start with",
                "jdbc:postgresql://db2/shop?password=my,hunter2 | a URL with a comma must be a quoted item"
            })
    void aMistakeInTheListHasItsLineAndNoSecret(String replicas, String message) {
        String file = "pools:\n  db:\n    type: jdbc\n    replicas: %s\n    url: jdbc:postgresql://db1/shop\n";

        assertThat(mistakesIn(file.formatted(replicas)))
                .singleElement()
                .asString()
                .startsWith("pools.yaml:4: pool \"db\": replicas: ")
                .contains(message)
                .doesNotContain("hunter2");
    }

    /** Takes over JDBC's settings, and had its own {@code replicas} before they did. */
    public static final class OlderKind extends ResourceKind<Object> {
        static final Setting<Integer> OWN = Setting.integer("replicas", 1, 1, 9, "How many copies.");
        static final Setting<String> PREFIX = Setting.text("threadNamePrefix", "Its own.");

        public OlderKind() {
            super(
                    "older",
                    Object.class,
                    Stream.of(List.<Setting<?>>of(OWN, PREFIX), JdbcSettings.ALL, ThreadPoolSettings.ALL)
                            .flatMap(List::stream)
                            .toList());
        }

        @Override
        protected ResourceFactory<Object> factory(Settings settings, ClassLoader loader) {
            return Object::new;
        }
    }

    @Test
    void aKindKeepsItsOwnSettingOfThatName(@TempDir Path folder) throws IOException {
        Path services = Files.createDirectories(folder.resolve("META-INF/services"));
        Files.writeString(services.resolve("dev.millpond.kind.PoolKind"), OlderKind.class.getName());
        try (var loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
            var file = new ByteArrayInputStream(
                    "pools: { p: { type: older, replicas: 3, thread-name-prefix: x } }".getBytes(UTF_8));
            PoolConfig config = ConfigReader.standard().withClassLoader(loader).read("pools.yaml", file);

            assertThat(config.pools().get(0).settings().get(OlderKind.OWN)).isEqualTo(3);
            assertThat(config.pools().get(0).settings().find(OlderKind.PREFIX)).contains("x");
            assertThat(config.pools().get(0).effectiveSettings())
                    .containsOnlyOnce(new PoolDefinition.EffectiveSetting("replicas", "3", true));
        }
    }
}
