package dev.millpond.examples.configuration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.ParserItem;
import dev.millpond.manager.ConfigReader;
import dev.millpond.manager.PoolDefinition;
import dev.millpond.manager.PoolManager;
import dev.millpond.pool.Lease;
import dev.millpond.socket.PooledSocket;
import dev.millpond.testkit.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One file with a database, a socket, an item and threads. */
class MixedFileTest {
    private static final String FILE = """
            pools:
              orders: { type: jdbc, url: "jdbc:postgresql://localhost/shop", username: shop, password: "${DB_PASSWORD}", max-size: 20 }
              cache:  { type: socket, host: localhost, port: 6379, max-size: 8 }
              parser: { type: com.example.ParserItem, min-size: 2, settings: { grammar: sql } }   # any PoolItem class
              web:    { type: threads, min-threads: 2, max-threads: 200, keep-alive: 30s }
            """;

    @TempDir
    Path folder;

    @Test
    void isReadAsWritten() throws Exception {
        ConfigReader reader = ConfigReader.standard().withVariables(Map.of("DB_PASSWORD", "007")::get);
        Path file = Files.writeString(folder.resolve("pools.yaml"), FILE);

        assertThat(reader.read(file).pools())
                .extracting(PoolDefinition::type)
                .containsExactly("jdbc", "socket", "com.example.ParserItem", "threads");
    }

    @Test
    void everyPoolServes() throws Exception {
        try (RedisServer redis = RedisServer.launch()) {
            String local = FILE.replace("postgresql://localhost/shop", "h2:mem:mixed")
                    .replace("${DB_PASSWORD}", "007")
                    .replace("localhost, port: 6379", redis.host() + ", port: " + redis.port());

            try (PoolManager pools = PoolManager.load(Files.writeString(folder.resolve("pools.yaml"), local));
                    Connection connection = pools.dataSource("orders").getConnection();
                    Lease<PooledSocket> cache =
                            pools.pool("cache", PooledSocket.class).acquire();
                    Lease<ParserItem> parser = pools.acquire("parser", ParserItem.class)) {
                cache.get().getOutputStream().write("PING\r\n".getBytes(UTF_8));

                assertThat(cache.get().getInputStream().readNBytes(7))
                        .asString(UTF_8)
                        .isEqualTo("+PONG\r\n");
                assertThat(connection.isValid(0)).isTrue();
                assertThat(pools.threadPool("web").submit(parser.get()::grammar).get())
                        .isEqualTo("sql");
            }
        }
    }
}
