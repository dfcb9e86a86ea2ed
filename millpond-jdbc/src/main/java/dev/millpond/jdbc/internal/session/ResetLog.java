package dev.millpond.jdbc.internal.session;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts one pool's resets and replacements, and logs once each that could surprise. It quotes no value. Thread-safe. */
public final class ResetLog {
    /** So that generated names cannot fill the log. */
    private static final int MOST_STATEMENTS_NAMED = 20;

    private final String pool;
    private final Map<Reason, LongAdder> resets = counters();
    private final Map<Reason, LongAdder> replacements = counters();
    private final Set<Object> said = ConcurrentHashMap.newKeySet();
    private final Set<String> statementsNamed = ConcurrentHashMap.newKeySet();

    /** Starts with all counts at 0. */
    public ResetLog(String pool) {
        this.pool = pool;
    }

    private static Map<Reason, LongAdder> counters() {
        Map<Reason, LongAdder> counters = new EnumMap<>(Reason.class);
        for (Reason reason : Reason.values()) {
            counters.put(reason, new LongAdder());
        }
        return counters;
    }

    private static Map<String, Long> read(Map<Reason, LongAdder> counters) {
        Map<String, Long> counts = new LinkedHashMap<>();
        counters.forEach((reason, count) -> counts.put(reason.label(), count.sum()));
        return counts;
    }

    /** Returns, by reason, how many sessions were reset in place. */
    public Map<String, Long> resets() {
        return read(resets);
    }

    /** Returns, by reason, how many connections were replaced to get a clean session. */
    public Map<String, Long> replacements() {
        return read(replacements);
    }

    @SuppressWarnings("NullAway") // Every reason has its counter.
    private static void count(Map<Reason, LongAdder> counters, Reason reason) {
        counters.get(reason).increment();
    }

    void noteReset(Reason reason) {
        count(resets, reason);
        if (reason == Reason.ROUTINE || reason == Reason.UNWRAP) {
            informOnce(
                    reason,
                    "a connection was reset because " + reason.clause
                            + ". State that later borrows need belongs in connectionInitSql");
        }
    }

    void noteReplaced(Reason reason, String why) {
        count(replacements, reason);
        warnOnce(
                reason.label(),
                "a connection was replaced, which costs a login, because " + reason.clause + ", and " + why);
    }

    /** The engine logs each of these, with its holder. */
    void noteGone() {
        count(replacements, Reason.GONE);
    }

    /** Tells whether {@link #noteUndone} may still log, so that its statement is worth describing. */
    boolean wantsToHearOfUndoing(boolean wasAllItDid) {
        return wasAllItDid ? statementsNamed.size() < MOST_STATEMENTS_NAMED : !said.contains(Reason.STATEMENT);
    }

    /** Notes a statement whose change was undone. If its borrower did nothing else, it was meant for later borrows. */
    void noteUndone(String statement, boolean wasAllItDid) {
        String undone = "what \"" + statement + "\" did to its session was undone when the connection was closed.";
        String remedy = " State that later borrows need belongs in connectionInitSql";
        // A query that assigns a variable on the way is work too.
        if (!wasAllItDid || statement.matches("SELECT|WITH|INSERT|UPDATE|DELETE|CALL")) {
            informOnce(Reason.STATEMENT, undone + remedy);
        } else if (statementsNamed.add(statement)) {
            Warnings.warn(
                    pool + ": a borrower only changed its session, and " + undone + remedy + ". This is logged once.");
        }
    }

    /** Says that a borrower's change to a session stays. */
    void noteLastingChange(String why) {
        warnOnce(
                why,
                "a borrower changed its session beyond the transaction, and " + why
                        + ", so others may see the change. Prefer SET LOCAL and other forms that end with the transaction");
    }

    /** Logs a warning, unless one with this key has been logged. */
    public void warnOnce(Object key, String message) {
        if (said.add(key)) {
            Warnings.warn(pool + ": " + message + ". This is logged once.");
        }
    }

    void informOnce(Object key, String message) {
        if (!said.contains(key) && said.add(key)) {
            Warnings.inform(pool + ": " + message + ". This is logged once.");
        }
    }
}
