package dev.millpond.jdbc;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Says which state a plain {@code getConnection()} needs, usually from the tenant of the calling thread. It must be thread-safe. */
@FunctionalInterface
public interface SessionStateProvider {
    /**
     * Returns the state, or null for none. It runs on the borrower's thread before a connection is taken, and whatever it throws
     * reaches the borrower as it is.
     */
    @Nullable
    SessionState getSessionState() throws SQLException;
}
