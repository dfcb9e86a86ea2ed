package dev.millpond.benchmarks.load;

import com.zaxxer.hikari.HikariDataSource;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.testkit.DatabaseServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** Makes connection pools with only their URL and size set. An instance closes those that it is given. */
public final class Pools implements AutoCloseable {
    private final List<AutoCloseable> started = new ArrayList<>();

    /** Returns the server's URL by way of a port, with the administrator's login in it. */
    public static String url(DatabaseServer server, int port) {
        return server.jdbcUrl(port) + "?user=" + server.username() + "&password=" + server.password();
    }

    public static MillpondDataSource millpond(String url, int size) {
        MillpondDataSource pool = new MillpondDataSource();
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(size);
        return pool;
    }

    public static HikariDataSource hikari(String url, int size) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(size);
        return pool;
    }

    /** Has a pool open this many connections, so that no login is measured. */
    public static void fill(DataSource pool, int size) throws SQLException {
        List<Connection> all = new ArrayList<>();
        while (all.size() < size) {
            all.add(pool.getConnection());
        }
        for (Connection connection : all) {
            connection.close();
        }
    }

    /** Fills a pool, and closes it when this is closed. */
    public <P extends DataSource & AutoCloseable> P start(P pool, int size) throws SQLException {
        started.add(pool);
        fill(pool, size);
        return pool;
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable pool : started) {
            pool.close();
        }
    }
}
