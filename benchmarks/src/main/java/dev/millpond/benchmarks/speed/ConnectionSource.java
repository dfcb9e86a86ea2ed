package dev.millpond.benchmarks.speed;

import com.zaxxer.hikari.HikariDataSource;
import dev.millpond.jdbc.MillpondDataSource;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.stone.beecp.BeeDataSource;
import org.stone.beecp.BeeDataSourceConfig;

/** A full connection pool, Millpond or a peer, with only its URL and size set. */
record ConnectionSource(DataSource dataSource, AutoCloseable closer) {
    static ConnectionSource open(String subject, String url, int size) throws SQLException, InterruptedException {
        if (url.equals(NullDriver.URL)) {
            NullDriver.register();
        }
        ConnectionSource source = switch (subject) {
            case "Millpond" -> millpond(url, size);
            case "HikariCP" -> hikari(url, size);
            case "Agroal" -> agroal(url, size);
            case "BeeCP" -> bee(url, size);
            default -> throw new IllegalArgumentException("No such connection pool: " + subject);
        };
        List<Connection> all = new ArrayList<>();
        while (all.size() < size) {
            all.add(source.dataSource.getConnection());
        }
        for (Connection connection : all) {
            connection.close();
        }
        return source;
    }

    private static ConnectionSource millpond(String url, int size) {
        MillpondDataSource pool = new MillpondDataSource();
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(size);
        return new ConnectionSource(pool, pool);
    }

    private static ConnectionSource hikari(String url, int size) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(size);
        return new ConnectionSource(pool, pool);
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
