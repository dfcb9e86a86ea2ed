package dev.millpond.jdbc.internal.cluster;

import dev.millpond.config.Settings;
import dev.millpond.jdbc.JdbcSettings;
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

    private static final class Recorded {
        final Setter setter;
        boolean hasWorked;

        Recorded(Setter setter, boolean hasWorked) {
            this.setter = setter;
            this.hasWorked = hasWorked;
        }
    }

    private final Defaults defaults;

    boolean autoCommit;
    boolean readOnly;
    int isolation;

    /** The rarer ones by name, in the order of their last calls. */
    private @Nullable Map<String, Recorded> others;

    /** The one that the driver refused at its first use, until its caller has been told. */
    private @Nullable Recorded refused;

    Setters(Defaults defaults) {
        this.defaults = defaults;
        autoCommit = defaults.autoCommit();
        readOnly = defaults.readOnly();
        isolation = defaults.isolation();
    }

    void record(String name, Setter setter, boolean hasWorked) {
        if (others == null) {
            others = new LinkedHashMap<>();
        }
        others.remove(name);
        others.put(name, new Recorded(setter, hasWorked));
    }

    /** Drops a setter whose failure is being thrown, as if the setter itself had thrown it. */
    void forgetRefused() {
        if (others != null && refused != null) {
            others.values().remove(refused);
        }
    }

    /**
     * Sends what differs. Autocommit goes off last, so that no rollback can undo a setter.
     *
     * @param has the settings that this very connection was made under, which a reload may have outdated
     */
    void applyTo(Connection fresh, Settings has) throws SQLException {
        refused = null;
        boolean hasAutoCommit = has.get(JdbcSettings.AUTO_COMMIT);
        boolean hasReadOnly = has.get(JdbcSettings.READ_ONLY);
        if (readOnly != hasReadOnly) {
            fresh.setReadOnly(readOnly);
        }
        if (isolation != Defaults.SERVERS_ISOLATION && !hasIsolation(has)) {
            fresh.setTransactionIsolation(isolation);
        }
        if (others != null) {
            for (Recorded other : others.values()) {
                apply(other, fresh);
            }
            if (!hasAutoCommit) {
                fresh.commit();
            }
        }
        if (autoCommit != hasAutoCommit) {
            fresh.setAutoCommit(autoCommit);
        }
    }

    private boolean hasIsolation(Settings has) {
        return isolation == defaults.isolation()
                && has.find(JdbcSettings.TRANSACTION_ISOLATION).equals(defaults.isolationName());
    }

    private void apply(Recorded other, Connection fresh) throws SQLException {
        try {
            other.setter.applyTo(fresh);
            other.hasWorked = true;
        } catch (SQLException | RuntimeException failure) {
            // A lost connection says nothing against the setter, and a retry must not run in another schema.
            refused = other.hasWorked || fresh.isClosed() ? null : other;
            throw failure;
        }
    }
}
