package dev.millpond.jdbc.internal.session;

import dev.millpond.jdbc.internal.vendor.Dialects;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Tells a DataSource that only connects from one that may prepare each session too. A reset would undo such work, and not every
 * database can list it.
 */
final class KnownSources {
    /** Those that trace, route or call a driver. The dialects name the drivers' own. */
    private static final List<String> WRAPPERS = List.of(
            "com.p6spy.engine.",
            "net.ttddyy.dsproxy.",
            "io.opentelemetry.instrumentation.jdbc.",
            "software.amazon.jdbc.",
            "org.springframework.jdbc.datasource.DriverManagerDataSource",
            "org.springframework.jdbc.datasource.SimpleDriverDataSource");

    private KnownSources() {}

    /** Judges a DataSource and the one that it says it wraps. Null stands for a driver. */
    static boolean includes(@Nullable DataSource source) {
        try {
            return source == null || (isListed(source) && isListed(source.unwrap(DataSource.class)));
        } catch (SQLException | RuntimeException wrapsNothing) {
            return true;
        }
    }

    private static boolean isListed(DataSource source) {
        return Dialects.DRIVERS.isBareSource(source)
                || WRAPPERS.stream().anyMatch(source.getClass().getName()::startsWith);
    }
}
