package dev.millpond.jdbc.internal.cluster;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a borrower has set on a routed connection, which each connection that it binds to is given. Not thread-safe. */
final class Setters {
    @FunctionalInterface
    interface Setter {
        void applyTo(Connection connection) throws SQLException;
    }

    boolean autoCommit;
    boolean readOnly;
    int isolation;

    /** The rarer ones by name, in the order of their last calls. */
    private @Nullable Map<String, Setter> others;

    Setters(Defaults defaults) {
        autoCommit = defaults.autoCommit();
        readOnly = defaults.readOnly();
        isolation = defaults.isolation();
    }

    void record(String name, Setter setter) {
        if (others == null) {
            others = new LinkedHashMap<>();
        }
        others.remove(name);
        others.put(name, setter);
    }

    /** Autocommit goes off last, so that no rollback can undo a setter. */
    void applyTo(Connection fresh, Defaults has) throws SQLException {
        if (readOnly != has.readOnly()) {
            fresh.setReadOnly(readOnly);
        }
        if (isolation != has.isolation() && isolation != Defaults.SERVERS_ISOLATION) {
            fresh.setTransactionIsolation(isolation);
        }
        if (others != null) {
            for (Setter setter : others.values()) {
                setter.applyTo(fresh);
            }
            if (!has.autoCommit()) {
                fresh.commit();
            }
        }
        if (autoCommit != has.autoCommit()) {
            fresh.setAutoCommit(autoCommit);
        }
    }
}
