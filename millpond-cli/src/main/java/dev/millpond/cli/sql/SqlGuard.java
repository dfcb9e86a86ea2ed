package dev.millpond.cli.sql;

import dev.millpond.cli.shell.CommandFailure;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Refuses SQL that a rollback might not undo: a second statement, which could follow a COMMIT; DDL, which many databases
 * commit by themselves; and procedures, which may commit inside. It knows no dialect, so in doubt it refuses.
 */
final class SqlGuard {
    private static final List<String> READS = List.of("SELECT", "WITH", "VALUES", "TABLE", "SHOW");
    private static final List<String> WRITES = List.of("INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE");

    /** Skips only comments that cannot nest, and that MySQL and MariaDB do not execute. */
    private static final Pattern FIRST_WORD =
            Pattern.compile("(?:[\\s(]++|--[^\\r\\n]*+\\r?\\n|/\\*(?!M?!)[^*/]*+\\*/)*+([A-Za-z]++)");

    private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\"]*+\"");

    /** Beside any of these, dialects disagree about where quoted text ends. */
    private static final Pattern UNCERTAIN_QUOTING = Pattern.compile("[\\\\$`\\[#]|--|/[*/]|(?i)\\bn?q'");

    /** SQL Server needs no semicolon before another statement, and MySQL's SELECT can write a file. */
    private static final Pattern ESCAPES =
            Pattern.compile("(?i)\\b(?:COMMIT|ROLLBACK|EXEC|EXECUTE|OUTFILE|DUMPFILE|CSVWRITE|FILE_WRITE)\\b");

    private static final Pattern CHANGES = Pattern.compile(
            "(?i)\\b(?:INSERT|UPDATE|DELETE|MERGE|INTO|CREATE|ALTER|DROP|NEXTVAL|SETVAL|NEXT\\s+VALUE)\\b");

    private SqlGuard() {}

    /** Throws a {@link CommandFailure} that says why, unless the SQL keeps within the access. */
    static void check(String sql, Access access) {
        if (sql.isBlank()) {
            throw new CommandFailure("--query is empty");
        }
        if (access == Access.COMMIT) {
            return;
        }
        String code = UNCERTAIN_QUOTING.matcher(sql).find()
                ? sql
                : QUOTED.matcher(sql).replaceAll("''");
        int semicolon = code.indexOf(';');
        if (semicolon >= 0 && !code.substring(semicolon + 1).isBlank()) {
            throw refusal("--query must be one statement, with no semicolon inside", access);
        }
        String first = firstWord(sql);
        if (!READS.contains(first) && !(access == Access.ROLL_BACK && WRITES.contains(first))) {
            String writes = access == Access.ROLL_BACK ? ", " + String.join(", ", WRITES) : "";
            String found = first.isEmpty() ? "" : ", not " + first;
            throw refusal("--query must begin with one of " + String.join(", ", READS) + writes + found, access);
        }
        refuseWords(ESCAPES, code, access);
        if (access == Access.READ_ONLY) {
            refuseWords(CHANGES, code, access);
        }
    }

    /** Tells whether the SQL's own words may change rows. */
    static boolean mayWrite(String sql) {
        return WRITES.contains(firstWord(sql)) || CHANGES.matcher(sql).find();
    }

    private static String firstWord(String sql) {
        Matcher first = FIRST_WORD.matcher(sql);
        return first.lookingAt() ? first.group(1).toUpperCase(Locale.ROOT) : "";
    }

    private static void refuseWords(Pattern words, String code, Access access) {
        Matcher word = words.matcher(code);
        if (word.find()) {
            throw refusal("--query must not contain " + word.group().toUpperCase(Locale.ROOT), access);
        }
    }

    private static CommandFailure refusal(String rule, Access access) {
        return new CommandFailure(rule
                + (access == Access.READ_ONLY
                        ? ": the demo only reads"
                        : ": a rollback might not undo it. Add --commit to run it and keep its changes"));
    }
}
