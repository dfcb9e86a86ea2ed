package dev.millpond.jdbc.internal.session;

import java.sql.Connection;
import java.sql.SQLException;

/** What a pool needs to know when it is one of several behind a router. */
public interface Membership {
    /** Asks a new connection which server it has reached. */
    ServerSession study(Connection raw) throws SQLException;

    /** Hears that the server refused a write. The router looks for the primary, so the pool does not. */
    void noteRefusedWrite();
}
