package dev.millpond.jdbc.internal.sql;

import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells what a text of SQL leaves behind on its connection, and remembers the answers for texts that recur. Thread-safe. */
public final class SqlScanner {
    /** It changes the session beyond the transaction. */
    public static final int SESSION = 1;

    /** It may begin a transaction, or end one behind the driver's back. */
    public static final int TRANSACTION = 1 << 1;

    /** It is a {@code SET TRANSACTION}. */
    public static final int TRANSACTION_MODE = 1 << 2;

    private static final int CACHE_SIZE = 4096;

    private final Set<Syntax> syntax;
    private final Supplier<Rules> rules;

    /** By hash, the last text seen. Racy: a thread that misses an entry, or sees one half made, only scans again. */
    private final @Nullable Verdict[] cache = new Verdict[CACHE_SIZE];

    /** Weak, so that the cache keeps no text alive, however long. */
    private static final class Verdict extends WeakReference<String> {
        final int effects;

        Verdict(String sql, int effects) {
            super(sql);
            this.effects = effects;
        }
    }

    /** Makes a scanner for a database. It asks for new rules for each text. */
    public SqlScanner(Set<Syntax> syntax, Supplier<Rules> rules) {
        this.syntax = syntax;
        this.rules = rules;
    }

    /** Returns the effects of all the statements in the text, in time linear in its length. */
    public int scan(String sql) {
        int at = sql.hashCode() & (CACHE_SIZE - 1);
        Verdict known = cache[at];
        return known != null && sql.equals(known.get()) ? known.effects : scanAnew(sql, at);
    }

    private int scanAnew(String sql, int at) {
        int effects = rules.get().apply(new Lexer(sql, syntax));
        cache[at] = new Verdict(sql, effects);
        return effects;
    }
}
