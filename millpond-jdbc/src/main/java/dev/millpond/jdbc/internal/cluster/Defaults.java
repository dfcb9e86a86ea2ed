package dev.millpond.jdbc.internal.cluster;

import dev.millpond.config.Settings;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.internal.vendor.IsolationLevels;

/**
 * The settings that each routed connection starts from.
 *
 * @param isolation {@link #SERVERS_ISOLATION} unless one is set
 */
record Defaults(boolean autoCommit, boolean readOnly, int isolation, boolean readYourWrites) {
    static final int SERVERS_ISOLATION = Integer.MIN_VALUE;

    static Defaults of(Settings settings) {
        return new Defaults(
                settings.get(JdbcSettings.AUTO_COMMIT),
                settings.get(JdbcSettings.READ_ONLY),
                settings.find(JdbcSettings.TRANSACTION_ISOLATION)
                        .flatMap(IsolationLevels::find)
                        .orElse(SERVERS_ISOLATION),
                settings.get(JdbcSettings.READ_YOUR_WRITES));
    }
}
