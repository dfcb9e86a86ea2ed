package dev.millpond.manager;

import dev.millpond.config.Settings;
import java.lang.reflect.InvocationTargetException;
import java.util.Optional;
import javax.sql.DataSource;

/** Calls two public methods of the JDBC module's data source by name, since the manager must run without that module. */
final class BeanMethods {
    private BeanMethods() {}

    /** Returns the settings in force, unless the pool is of a kind that does not tell them. */
    static Optional<Settings> settings(Object pool) {
        try {
            return Optional.ofNullable(pool.getClass().getMethod("getSettings").invoke(pool))
                    .filter(Settings.class::isInstance)
                    .map(Settings.class::cast);
        } catch (ReflectiveOperationException anotherKind) {
            return Optional.empty();
        }
    }

    /** Returns the data source of a workload, or throws {@link IllegalArgumentException} if there is none. */
    static DataSource workload(DataSource pool, String name) {
        try {
            return (DataSource)
                    pool.getClass().getMethod("workload", String.class).invoke(pool, name);
        } catch (InvocationTargetException failed) {
            throw failed.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(failed);
        } catch (ReflectiveOperationException anotherKind) {
            throw new IllegalArgumentException(pool + " has no workloads", anotherKind);
        }
    }
}
