package shop;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jmx.PoolMBeans;
import dev.millpond.kind.PoolKind;
import dev.millpond.manager.ConfigReader;
import dev.millpond.manager.PoolManager;
import dev.millpond.micrometer.PoolMetrics;
import dev.millpond.pool.Pool;
import dev.millpond.testkit.ManualClock;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.management.ObjectName;
import javax.sql.DataSource;

/** Uses each of Millpond's libraries once. Its argument says how it was started: class-path or module-path. */
public final class Shop {
    private Shop() {}

    public static void main(String[] arguments) throws Exception {
        boolean modular = arguments[0].equals("module-path");
        expect("core is a named module", modular, Pool.class.getModule().isNamed());
        expect("the engine is open to users", !modular, Pool.class.getModule().isExported("dev.millpond.pool.internal"));

        useResourcePool();
        try (MillpondDataSource orders = new MillpondDataSource()) {
            orders.setJdbcUrl("jdbc:h2:mem:orders");
            query(orders);
        }
        useManager();
    }

    private static void useResourcePool() throws Exception {
        MeterRegistry registry = new SimpleMeterRegistry();
        try (Pool<StringBuilder> pool =
                Pool.<StringBuilder>builder(StringBuilder::new).clock(new ManualClock()).build()) {
            PoolMetrics.of(pool).bindTo(registry);
            ObjectName bean = PoolMBeans.register(pool).name();
            expect("the result", "sold", pool.call(text -> text.append("sold").toString()));
            expect("the timer", 1L, registry.get("millpond.pool.usage").timer().count());
            expect("the bean", 1L, ManagementFactory.getPlatformMBeanServer().getAttribute(bean, "Borrows"));
        }
    }

    private static void useManager() throws Exception {
        List<String> kinds = ConfigReader.standard().kinds().stream().map(PoolKind::type).toList();
        expect("the kinds", List.of("corba", "jdbc", "socket", "threads", "tuxedo"), kinds);

        Path file = Files.writeString(Path.of("pools.yaml"), """
                pools:
                  stock: { type: jdbc, url: "jdbc:h2:mem:stock" }
                  web:   { type: threads, max-threads: 4 }
                """);
        try (PoolManager pools = PoolManager.load(file)) {
            pools.threadPool("web").runTask(() -> query(pools.dataSource("stock"))).get(1, TimeUnit.MINUTES);
        }
    }

    private static void query(DataSource dataSource) throws SQLException {
        try (Connection connection = dataSource.getConnection();
                ResultSet rows = connection.createStatement().executeQuery("select 6 * 7")) {
            expect("the query", 42, rows.next() ? rows.getInt(1) : 0);
        }
    }

    private static void expect(String what, Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw new AssertionError(what + ": expected " + expected + ", but got " + actual);
        }
    }
}
