package dev.millpond.jdbc.internal.handle;

import static dev.millpond.jdbc.internal.vendor.Dialects.DRIVERS;

import dev.millpond.jdbc.internal.stuck.WatchedSockets;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The metadata of a borrowed connection. Its plain facts outlast the borrow. */
public final class MetadataHandle extends ForwardingDatabaseMetaData {
    MetadataHandle(ConnectionHandle loan, DatabaseMetaData metadata) {
        super(loan, metadata);
    }

    @Override
    void allowLate(String method) throws SQLException {
        if (!DRIVERS.isPlainFact(metadata.getDatabaseProductName(), method)) {
            throw LateUse.refusal(loan, "DatabaseMetaData." + method);
        }
    }

    @Override
    @Nullable
    ResultSet wrapRows(@Nullable ResultSet rows) {
        return rows == null ? null : LooseRows.closedByPool(loan, rows, DRIVERS.isLoadedMetadata(rows));
    }

    @Override
    public @Nullable String getURL() throws SQLException {
        return WatchedSockets.hideIn(super.getURL());
    }

    @Override
    public Connection getConnection() {
        return loan;
    }
}
