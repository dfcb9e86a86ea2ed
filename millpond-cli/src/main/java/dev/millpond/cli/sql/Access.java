package dev.millpond.cli.sql;

/** What a query may do to the database. */
public enum Access {
    /** It only reads, in a transaction that is read-only where the database has those, and is rolled back. */
    READ_ONLY,
    /** It may change rows, and is rolled back. */
    ROLL_BACK,
    /** It may do anything, and is committed. */
    COMMIT
}
