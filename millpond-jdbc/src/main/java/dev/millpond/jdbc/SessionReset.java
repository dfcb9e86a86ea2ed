package dev.millpond.jdbc;

/** When the pool undoes what SQL statements did to a session. Open work is rolled back in every case. */
public enum SessionReset {
    /** After a borrow whose SQL was seen to change the session. */
    WHEN_CHANGED,
    /** After every borrow that used its connection, for state that stored routines change out of sight. */
    ALWAYS,
    /** Never, for a proxy that pools by transaction. The first borrower to change a session causes a warning. */
    NEVER
}
