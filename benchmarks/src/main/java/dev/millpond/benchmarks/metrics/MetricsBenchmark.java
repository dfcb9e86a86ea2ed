package dev.millpond.benchmarks.metrics;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.micrometer.PoolMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Borrows and returns a connection of a driver that does nothing, with a Prometheus registry. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up method.
public class MetricsBenchmark {
    /** What is switched on. */
    public enum Subject {
        OFF,
        JMX_AND_METERS_WITHOUT_BORROW_TIMERS,
        METERS,
        METERS_WITH_COMPATIBLE_NAMES,
        HIKARI_OFF,
        HIKARI_METERS
    }

    @Param
    public Subject subject;

    private final MeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private DataSource pool;

    @Setup
    public void open() {
        pool = switch (subject) {
            case OFF -> millpond(source -> {});
            case JMX_AND_METERS_WITHOUT_BORROW_TIMERS ->
                millpond(source -> {
                    source.setRegisterMbeans(true);
                    PoolMetrics.of(source).withoutBorrowTimers().bindTo(registry);
                });
            case METERS -> millpond(source -> PoolMetrics.of(source).bindTo(registry));
            case METERS_WITH_COMPATIBLE_NAMES ->
                millpond(source -> PoolMetrics.of(source).withCompatibleNames().bindTo(registry));
            case HIKARI_OFF -> hikari(source -> {});
            case HIKARI_METERS -> hikari(source -> source.setMetricRegistry(registry));
        };
    }

    private static DataSource millpond(Consumer<MillpondDataSource> monitoring) {
        MillpondDataSource source = new MillpondDataSource();
        source.setDataSource(idle(DataSource.class));
        monitoring.accept(source);
        return source;
    }

    private static DataSource hikari(Consumer<HikariConfig> monitoring) {
        HikariConfig config = new HikariConfig();
        config.setDataSource(idle(DataSource.class));
        monitoring.accept(config);
        return new HikariDataSource(config);
    }

    /** The loop calls next to nothing on the driver, so a reflective one is quick enough. */
    private static <T> T idle(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(
                MetricsBenchmark.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    Class<?> result = method.getReturnType();
                    if (result == boolean.class) {
                        return method.getName().equals("isValid")
                                || method.getName().equals("getAutoCommit");
                    }
                    if (result == int.class) {
                        return 0;
                    }
                    if (result == String.class) {
                        return "idle";
                    }
                    return result.isInterface() ? idle(result) : null;
                }));
    }

    @TearDown
    public void close() throws IOException {
        ((Closeable) pool).close();
    }

    @Benchmark
    public Connection borrow() throws SQLException {
        Connection connection = pool.getConnection();
        connection.close();
        return connection;
    }
}
