package dev.millpond.jdbc.internal.session;

import java.util.Locale;

/** Why a borrow's session was reset, or its connection replaced. */
public enum Reason {
    /** A statement was seen to change the session. */
    STATEMENT("its session was changed"),
    /** A routine, trigger, view or policy ran that may have. */
    ROUTINE("a routine may have changed its session"),
    /** The borrower had one of the driver's own objects. */
    UNWRAP("its session may have been changed through unwrap"),
    /** What was known of the catalog was out of date. */
    CATALOG("new code in the database may have changed its session"),
    /** {@code sessionReset} is {@code always}. */
    ALWAYS("sessionReset is always"),
    /** A setter changed what cannot be written back. */
    SETTER("what a setter changed could not be restored"),
    /** A wrapper driver put another connection in its place. */
    FAILOVER("its driver swapped it for another"),
    /** A borrower's session state was applied in part, or cannot be taken back. */
    STATE("it had a session state to undo"),
    /** Its holder waited for a session that its server no longer had. */
    GONE("its session was gone");

    /** Completes "it was replaced because". */
    final String clause;

    Reason(String clause) {
        this.clause = clause;
    }

    /** Returns its name in statistics. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
