package dev.millpond.jdbc.internal.session;

import java.sql.Connection;

/** A physical connection, and the mode that each borrower starts with. */
public record Session(Connection raw, boolean autoCommit) {}
