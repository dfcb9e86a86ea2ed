package dev.millpond.jdbc.internal.sql;

import static dev.millpond.jdbc.internal.sql.SqlScanner.SESSION;
import static dev.millpond.jdbc.internal.sql.SqlScanner.TRANSACTION;
import static dev.millpond.jdbc.internal.sql.SqlScanner.TRANSACTION_MODE;

import dev.millpond.jdbc.internal.vendor.Vendor;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * One pass over a text, looking at each token with the two before it and the two after. It is no parser: where it cannot
 * tell, it says that the session changes, which costs a reset where the other mistake would cost a leak.
 */
final class Rules {
    /** Routines that leave something on the session, whichever database has them. */
    private static final Set<String> LASTING_ROUTINES = Set.of(
            "PG_ADVISORY_LOCK",
            "PG_ADVISORY_LOCK_SHARED",
            "PG_TRY_ADVISORY_LOCK",
            "PG_TRY_ADVISORY_LOCK_SHARED",
            "DBLINK_CONNECT",
            "GET_LOCK",
            "LOAD_EXTENSION");

    /** The same, for those that are called without parentheses right after the name. */
    private static final Set<String> LASTING_NAMES = Set.of(
            "DBMS_SESSION",
            "DBMS_LOCK",
            "DBMS_APPLICATION_INFO",
            "SP_SET_SESSION_CONTEXT",
            "SP_GETAPPLOCK",
            "SP_SETAPPROLE");

    /** SQLite's pragmas whose argument names what to report or do, and sets nothing. */
    private static final Pattern REPORTING_PRAGMA = Pattern.compile(
            ".*_(X?INFO|LIST)|(FOREIGN_KEY|INTEGRITY|QUICK)_CHECK|WAL_CHECKPOINT|OPTIMIZE|INCREMENTAL_VACUUM");

    private static final Set<String> BEFORE_TEMPORARY =
            Set.of("CREATE", "REPLACE", "INTO", "LOCAL", "GLOBAL", "PRIVATE", "CACHED", "MEMORY");
    private static final Set<String> BEFORE_VERB = Set.of("{", "?", "=");
    private static final Set<String> BEFORE_NAME = Set.of("TABLE", "VIEW", "INDEX", "TRIGGER", "EXISTS");

    private final Vendor vendor;
    private final Lexer lexer;

    // The window on the tokens.
    private String beforeLast = Lexer.END;
    private String last = Lexer.END;
    private String token = Lexer.END;
    private String next;
    private String afterNext;

    // The statement that is being read.
    /** Its first word, or END before that. */
    private String verb = Lexer.END;

    private int depth;
    /** The depth inside the {@code set_config} call that is open, or 0. */
    private int setConfigDepth;

    private boolean makesTemporary;
    private boolean listsGlobals;
    /** T-SQL needs no semicolons, so there a SET is a statement unless an UPDATE is waiting for it. */
    private boolean updateNeedsSet;

    Rules(Vendor vendor, Lexer lexer) {
        this.vendor = vendor;
        this.lexer = lexer;
        this.next = lexer.next();
        this.afterNext = lexer.next();
    }

    int apply() {
        int effects = 0;
        do {
            beforeLast = last;
            last = token;
            token = next;
            next = afterNext;
            afterNext = lexer.next();
            if (token.equals(";") || token.equals(Lexer.END)) {
                effects |= endStatement();
            } else {
                if (verb.equals(Lexer.END) && !BEFORE_VERB.contains(token)) {
                    verb = token;
                    effects |= opening();
                }
                effects |= anywhere() | vendorsOwn();
            }
        } while (!token.equals(Lexer.END));
        return effects;
    }

    private int endStatement() {
        int effects = sessionIf(makesTemporary || setConfigDepth > 0);
        verb = Lexer.END;
        depth = 0;
        setConfigDepth = 0;
        makesTemporary = false;
        listsGlobals = false;
        updateNeedsSet = false;
        return effects;
    }

    private static int sessionIf(boolean changes) {
        return changes ? SESSION : 0;
    }

    /** Judges a statement by its first words. */
    private int opening() {
        return switch (token) {
            case "SET" -> set();
            case "RESET",
                    "USE",
                    "LISTEN",
                    "UNLISTEN",
                    "DISCARD",
                    "DEALLOCATE",
                    "ATTACH",
                    "DETACH",
                    "HANDLER",
                    "XA",
                    "FLUSH",
                    "BACKUP",
                    "RUNSCRIPT" -> sessionIf(vendor != Vendor.SQL_SERVER || token.equals("USE"));
            case "ALTER" -> sessionIf(next.equals("SESSION"));
            case "PREPARE" -> next.equals("TRANSACTION") ? TRANSACTION : SESSION;
            case "LOAD" -> sessionIf(next.equals(Lexer.LITERAL));
            // Elsewhere a table lock ends with the transaction.
            case "LOCK" -> sessionIf(vendor == Vendor.MYSQL || vendor == Vendor.OTHER);
            // A block of code that is given as a string.
            case "DO" -> sessionIf(vendor != Vendor.MYSQL);
            case "BEGIN" ->
                next.equals("NOT") && afterNext.equals("ATOMIC")
                        ? SESSION | TRANSACTION
                        : vendor == Vendor.ORACLE ? 0 : TRANSACTION;
            case "START", "SAVEPOINT", "COMMIT", "ROLLBACK" -> TRANSACTION;
            case "END", "ABORT" -> vendor == Vendor.ORACLE ? 0 : TRANSACTION;
            // MariaDB runs these outside stored routines too.
            case "IF", "CASE", "LOOP", "WHILE", "REPEAT", "FOR" -> sessionIf(vendor == Vendor.MYSQL);
            default -> 0;
        };
    }

    private int set() {
        if (afterNext.equals(".")) {
            return SESSION; // A custom setting, whose prefix may look like a keyword.
        }
        if (next.equals("TRANSACTION")) {
            return TRANSACTION_MODE;
        }
        return sessionIf(
                switch (vendor) {
                    // Here LOCAL means SESSION.
                    case MYSQL -> !next.equals("GLOBAL") && !next.equals("STATEMENT");
                    // A variable lasts for its batch.
                    case SQL_SERVER -> !next.equals("@");
                    default -> !next.equals("LOCAL") && !next.equals("CONSTRAINT") && !next.equals("CONSTRAINTS");
                });
    }

    /** Looks for what may stand anywhere in a statement. */
    private int anywhere() {
        String name = token.startsWith(Lexer.QUOTED) ? token.substring(1) : token;
        switch (token) {
            case "(" -> depth++;
            case ")" -> {
                if (depth-- == setConfigDepth && setConfigDepth > 0) {
                    setConfigDepth = 0;
                    return sessionIf(!(last.equals("TRUE") && (beforeLast.equals(",") || beforeLast.equals(">"))));
                }
            }
            case "TEMP", "TEMPORARY" ->
                makesTemporary |= BEFORE_TEMPORARY.contains(last)
                        && !(last.equals("INTO") && beforeLast.matches("INSERT|MERGE|REPLACE|IGNORE"));
            case "DROP" -> makesTemporary &= !(last.equals("COMMIT") && vendor == Vendor.POSTGRESQL);
            default -> {}
        }
        if (name.equals("SET_CONFIG") && next.equals("(")) {
            boolean nested = setConfigDepth > 0;
            setConfigDepth = depth + 1;
            return sessionIf(nested);
        }
        return sessionIf((next.equals("(") && LASTING_ROUTINES.contains(name))
                || LASTING_NAMES.contains(name)
                || (token.equals("HOLD") && last.equals("WITH") && verb.equals("DECLARE"))
                || (token.equals("IMMEDIATE") && last.equals("EXECUTE"))
                // An assignment to a user variable.
                || (token.equals(":") && next.equals("=") && (vendor == Vendor.MYSQL || beforeLast.equals("@"))));
    }

    private int vendorsOwn() {
        return switch (vendor) {
            case POSTGRESQL ->
                sessionIf((isName("PG_TEMP")
                                && next.equals(".")
                                && (verb.equals("CREATE") || last.equals("INTO") || beforeLast.equals("INTO")))
                        || (isName("PG_SETTINGS") && (verb.equals("UPDATE") || last.equals("UPDATE"))));
            case MYSQL -> mysql();
            case H2 -> sessionIf(token.equals("SET") && next.equals("(") && afterNext.equals("@"));
            case SQLITE, OTHER -> sqlite();
            case SQL_SERVER -> sqlServer();
            case ORACLE -> 0;
        };
    }

    private boolean isName(String name) {
        return token.equals(name)
                || (token.length() == name.length() + 1 && token.startsWith(Lexer.QUOTED) && token.endsWith(name));
    }

    private int mysql() {
        if (verb.equals("SET") && !token.equals("SET")) {
            if (token.equals("FOR")) {
                verb = Lexer.END; // SET STATEMENT ... FOR, and the statement follows.
            }
            // A list that starts with a global variable may go on to others.
            listsGlobals |= last.equals("SET") && token.equals("GLOBAL");
            return sessionIf(listsGlobals && token.equals(",") && depth == 0 && !next.equals("GLOBAL"));
        }
        boolean userVariable = token.equals("@") && !last.equals("@") && !next.equals("@");
        return sessionIf(userVariable
                && (last.equals("INTO") || verb.equals("CALL") || verb.equals("LOAD") || verb.equals("GET")));
    }

    private int sqlite() {
        if (verb.equals("PRAGMA")) {
            return sessionIf(next.equals("=")
                    || (next.equals("(") && !REPORTING_PRAGMA.matcher(token).matches()));
        }
        return sessionIf(verb.equals("CREATE") && isName("TEMP") && next.equals(".") && BEFORE_NAME.contains(last));
    }

    private int sqlServer() {
        switch (token) {
            case "UPDATE" -> updateNeedsSet = !last.equals("FOR") && !next.equals("STATISTICS");
            case "SET" -> {
                boolean clause = updateNeedsSet || next.equals("NULL") || next.equals("DEFAULT") || next.equals("(");
                updateNeedsSet = false;
                return clause ? 0 : set();
            }
            case "TRAN", "TRANSACTION" -> {
                return last.equals("SET") ? 0 : TRANSACTION;
            }
            default -> {}
        }
        return sessionIf((token.equals("USE") && !next.equals("HINT") && !next.equals("PLAN"))
                || ((token.equals("#") || token.startsWith("\"#"))
                        && (last.equals("TABLE") || last.equals("INTO") || last.startsWith("PROC")))
                || (token.equals("AS") && (last.equals("EXECUTE") || last.equals("EXEC")))
                || (token.equals("CURSOR") && !next.equals("LOCAL"))
                || (token.equals("KEY") && beforeLast.equals("OPEN")));
    }
}
