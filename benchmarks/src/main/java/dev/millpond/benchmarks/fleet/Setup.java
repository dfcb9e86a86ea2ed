package dev.millpond.benchmarks.fleet;

import com.zaxxer.hikari.HikariDataSource;
import dev.millpond.benchmarks.load.Pools;
import dev.millpond.jdbc.MillpondDataSource;
import java.io.Closeable;
import java.util.function.IntSupplier;
import javax.sql.DataSource;

/** The pool that each process of a fleet has. */
enum Setup {
    HIKARICP("HikariCP"),
    NO_SETTING("Millpond, no setting"),
    BUDGET("Millpond, fleetBudget 30");

    static final int LIMIT = 34;
    static final int FLEET_BUDGET = 30;
    static final int MAX = 20;
    static final int TIMEOUT_MILLIS = 5_000;

    final String title;

    Setup(String title) {
        this.title = title;
    }

    record Opened(DataSource source, IntSupplier size, Closeable closer) {}

    Opened open(String url) {
        if (this == HIKARICP) {
            HikariDataSource pool = Pools.hikari(url, MAX);
            pool.setConnectionTimeout(TIMEOUT_MILLIS);
            pool.setInitializationFailTimeout(-1); // Or it would not start on a full server.
            return new Opened(
                    pool, () -> pool.isRunning() ? pool.getHikariPoolMXBean().getTotalConnections() : 0, pool);
        }
        MillpondDataSource pool = Pools.millpond(url, MAX);
        pool.setConnectionTimeout(TIMEOUT_MILLIS);
        pool.setFleetBudget(this == BUDGET ? FLEET_BUDGET : 0);
        return new Opened(pool, () -> pool.stats().size(), pool);
    }
}
