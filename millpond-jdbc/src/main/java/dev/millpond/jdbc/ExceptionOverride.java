package dev.millpond.jdbc;

import java.sql.SQLException;

/** Overrules the pool's judgement of which errors mean that a connection is broken. */
@FunctionalInterface
public interface ExceptionOverride {
    /** What to do with the connection that raised an error. */
    enum Verdict {
        /** Apply the usual rules. */
        CONTINUE_EVICT,
        /** Keep it, unless its driver has closed it. */
        DO_NOT_EVICT,
        /** Replace it. */
        MUST_EVICT
    }

    /** Judges an error, on the borrower's thread. */
    Verdict adjudicate(SQLException error);
}
