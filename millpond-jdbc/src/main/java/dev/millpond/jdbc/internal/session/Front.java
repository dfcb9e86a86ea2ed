package dev.millpond.jdbc.internal.session;

import java.sql.Connection;

/** A borrow, and the router's connection that its borrower holds instead, to which its statements lead back. */
public record Front(Connection loan, Connection routed) {}
