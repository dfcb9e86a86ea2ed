package dev.millpond.jdbc.internal.cluster;

import dev.millpond.config.Settings;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.internal.vendor.IsolationLevels;
import java.util.Optional;

/**
 * The settings that each routed connection starts from.
 *
 * @param isolation {@link #SERVERS_ISOLATION} unless one is set
 * @param isolationName the setting as it was spelled
 */
record Defaults(
        boolean autoCommit, boolean readOnly, int isolation, Optional<String> isolationName, boolean readYourWrites) {
    static final int SERVERS_ISOLATION = Integer.MIN_VALUE;

    static Defaults of(Settings settings) {
        Optional<String> isolation = settings.find(JdbcSettings.TRANSACTION_ISOLATION);
        return new Defaults(
                settings.get(JdbcSettings.AUTO_COMMIT),
                settings.get(JdbcSettings.READ_ONLY),
                isolation.flatMap(IsolationLevels::find).orElse(SERVERS_ISOLATION),
                isolation,
                settings.get(JdbcSettings.READ_YOUR_WRITES));
    }
}
