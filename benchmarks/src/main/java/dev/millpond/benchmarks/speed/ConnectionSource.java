package dev.millpond.benchmarks.speed;

import dev.millpond.benchmarks.load.Pools;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.pool.Workload;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.stone.beecp.BeeDataSource;
import org.stone.beecp.BeeDataSourceConfig;

/** A full connection pool, Millpond or a peer, with only its URL and size set. */
record ConnectionSource(DataSource dataSource, AutoCloseable closer) {
    static final String WITH_WORKLOADS = "Millpond with workloads";

    static ConnectionSource open(String subject, String url, int size) throws SQLException, InterruptedException {
        if (url.equals(NullDriver.URL)) {
            NullDriver.register();
        }
        ConnectionSource source = switch (subject) {
            case "Millpond" -> of(Pools.millpond(url, size));
            case WITH_WORKLOADS -> withWorkloads(url, size);
            case "HikariCP" -> of(Pools.hikari(url, size));
            case "Agroal" -> agroal(url, size);
            case "BeeCP" -> bee(url, size);
            default -> throw new IllegalArgumentException("No such connection pool: " + subject);
        };
        Pools.fill(source.dataSource, size);
        return source;
    }

    private static <P extends DataSource & AutoCloseable> ConnectionSource of(P pool) {
        return new ConnectionSource(pool, pool);
    }

    /** Borrows as the workload that has the reserve, and so may use the whole pool. */
    private static ConnectionSource withWorkloads(String url, int size) {
        MillpondDataSource pool = Pools.millpond(url, size);
        pool.addWorkload(Workload.named("web").withReserve(3));
        pool.addWorkload(Workload.named("batch"));
        return new ConnectionSource(pool.workload("web"), pool);
    }

    private static ConnectionSource agroal(String url, int size) throws SQLException, InterruptedException {
        AgroalDataSource pool = AgroalDataSource.from(new AgroalDataSourceConfigurationSupplier()
                .connectionPoolConfiguration(settings -> settings.maxSize(size)
                        .initialSize(size)
                        .connectionFactoryConfiguration(factory -> factory.jdbcUrl(url))));
        TimeUnit.MILLISECONDS.sleep(200); // A borrow during its first fill can hang.
        return new ConnectionSource(pool, pool);
    }

    private static ConnectionSource bee(String url, int size) {
        BeeDataSourceConfig settings = new BeeDataSourceConfig();
        settings.setJdbcUrl(url);
        settings.setMaxActive(size);
        BeeDataSource pool = new BeeDataSource(settings);
        return new ConnectionSource(pool, pool);
    }
}
