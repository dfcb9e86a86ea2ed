package dev.millpond.benchmarks.drill;

import com.zaxxer.hikari.HikariDataSource;
import dev.millpond.benchmarks.load.Jvm;
import dev.millpond.jdbc.MillpondDataSource;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** The pools compared, each on its default settings but for the borrow timeout. */
public enum Contender {
    MILLPOND("Millpond"),
    HIKARICP("HikariCP");

    /** The password that every pool starts with. */
    public static final String PASSWORD = "first-secret";

    /** The default borrow timeout of both pools. */
    public static final long USUAL_TIMEOUT_MILLIS = 30_000;

    private final String title;

    Contender(String title) {
        this.title = title;
    }

    /** A pool, with the operations that DataSource lacks. */
    public record Opened(DataSource source, Consumer<String> setPassword, Runnable close) {}

    public String title() {
        return title;
    }

    public Opened open(String url, String user, long timeoutMillis) {
        if (this == MILLPOND) {
            MillpondDataSource pool = new MillpondDataSource();
            pool.setJdbcUrl(url);
            pool.setUsername(user);
            pool.setPassword(PASSWORD);
            pool.setConnectionTimeout(timeoutMillis);
            return new Opened(pool, pool::setPassword, pool::close);
        }
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setUsername(user);
        pool.setPassword(PASSWORD);
        pool.setConnectionTimeout(timeoutMillis);
        return new Opened(pool, password -> pool.getHikariConfigMXBean().setPassword(password), pool::close);
    }

    /** Starts a main class in a JVM of its own, with this contender as its first argument. */
    public Process fork(Class<?> main, Object... arguments) throws IOException {
        List<String> options = List.of(
                "-XX:TieredStopAtLevel=1", // Compiling would compete with the other JVMs for the cores.
                "-Djava.util.logging.config.file=/dev/null");
        return Jvm.fork(
                options,
                main,
                Stream.concat(Stream.of(name()), Stream.of(arguments)).toArray());
    }
}
