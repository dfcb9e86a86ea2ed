package dev.millpond.jdbc.internal.session;

import dev.millpond.config.Secrets;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.internal.vendor.Dialect;
import dev.millpond.jdbc.internal.vendor.Dialects;
import dev.millpond.jdbc.internal.vendor.Storage;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Objects;

/**
 * What a connection says it is connected to.
 *
 * @param url its URL, which may hold a password
 */
record Database(Dialect dialect, String url, Storage storage, boolean embeddedInMemory) {
    static Database of(Connection raw, ConnectionSpec spec) {
        String configured = Objects.requireNonNullElse(spec.text(JdbcSettings.URL), "");
        String product = null;
        String url = configured;
        try {
            DatabaseMetaData metadata = raw.getMetaData();
            product = metadata.getDatabaseProductName();
            url = Objects.requireNonNullElse(metadata.getURL(), configured);
        } catch (SQLException | RuntimeException | AbstractMethodError unsupported) {
            // An unknown driver still pools.
        }
        Dialect dialect = Dialects.of(product, url);
        return new Database(dialect, url, dialect.storage(url, configured), dialect.isEmbeddedInMemory(url));
    }

    @Override
    public String toString() {
        return Secrets.mask(url);
    }
}
