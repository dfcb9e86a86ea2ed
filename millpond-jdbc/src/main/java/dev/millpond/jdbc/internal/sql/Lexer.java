package dev.millpond.jdbc.internal.sql;

import dev.millpond.jdbc.internal.vendor.Vendor;
import java.util.Locale;
import java.util.stream.IntStream;

/** Splits SQL into words and signs, passing over comments and the insides of strings. It never steps back. */
final class Lexer {
    static final String END = "";
    static final String LITERAL = "'";

    /** What a quoted identifier's token starts with, so that it is no keyword. */
    static final String QUOTED = "\"";

    /** No word that matters is longer. */
    private static final int LONGEST_WORD = 32;

    private static final String[] SIGNS =
            IntStream.range(0, 128).mapToObj(Character::toString).toArray(String[]::new);

    private final String sql;
    private final Vendor vendor;
    private final boolean backslashEscapes;
    private int at;

    /** Inside one of MySQL's comments that are run. */
    private boolean inHint;

    Lexer(String sql, Vendor vendor, boolean backslashEscapes) {
        this.sql = sql;
        this.vendor = vendor;
        this.backslashEscapes = backslashEscapes;
    }

    /** Returns a word in upper case, a quoted identifier, {@link #LITERAL}, a sign or {@link #END}. */
    String next() {
        skipBlanks();
        if (at >= sql.length()) {
            return END;
        }
        char first = sql.charAt(at);
        if (first == '\'' || (first == '"' && vendor == Vendor.MYSQL)) {
            skipQuoted(first, backslashEscapes);
            return LITERAL;
        }
        if (first == '"' || (first == '`' && vendor != Vendor.POSTGRESQL)) {
            return identifier(first);
        }
        if (first == '[' && (vendor == Vendor.SQL_SERVER || vendor == Vendor.SQLITE)) {
            return identifier(']');
        }
        if (first == '$' && (vendor == Vendor.POSTGRESQL || vendor == Vendor.H2) && skipDollarQuoted()) {
            return LITERAL;
        }
        if (isLetter(first)) {
            return word();
        }
        at++;
        return SIGNS[first];
    }

    private char peek(int ahead) {
        return at + ahead < sql.length() ? sql.charAt(at + ahead) : 0;
    }

    private static boolean isLetter(char c) {
        return c >= SIGNS.length || c == '_' || Character.isLetterOrDigit(c);
    }

    private void skipBlanks() {
        while (at < sql.length()) {
            char c = sql.charAt(at);
            if (c <= ' ' || c == '\uFEFF' || Character.isSpaceChar(c)) {
                at++;
            } else if (startsLineComment(c)) {
                while (at < sql.length()
                        && peek(0) != '\n'
                        && (peek(0) != '\r' || vendor == Vendor.MYSQL || vendor == Vendor.SQLITE)) {
                    at++;
                }
            } else if (c == '/' && peek(1) == '*') {
                skipBlockComment();
            } else if (inHint && c == '*' && peek(1) == '/') {
                inHint = false;
                at += 2;
            } else {
                return;
            }
        }
    }

    private boolean startsLineComment(char c) {
        return switch (c) {
            case '-' -> peek(1) == '-' && (vendor != Vendor.MYSQL || peek(2) <= ' ');
            case '#' -> vendor == Vendor.MYSQL;
            case '/' -> peek(1) == '/' && vendor == Vendor.H2;
            default -> false;
        };
    }

    private void skipBlockComment() {
        at += 2;
        if (vendor == Vendor.MYSQL && (peek(0) == '!' || (peek(0) == 'M' && peek(1) == '!'))) {
            inHint = true;
            at += peek(0) == '!' ? 1 : 2;
            while (Character.isDigit(peek(0))) {
                at++;
            }
            return;
        }
        boolean nests = vendor == Vendor.POSTGRESQL || vendor == Vendor.H2 || vendor == Vendor.SQL_SERVER;
        for (int depth = 1; depth > 0 && at < sql.length(); at++) {
            if (peek(0) == '*' && peek(1) == '/') {
                depth--;
                at++;
            } else if (nests && peek(0) == '/' && peek(1) == '*') {
                depth++;
                at++;
            }
        }
    }

    private void skipQuoted(char closing, boolean escapes) {
        for (at++; at < sql.length(); at++) {
            char c = sql.charAt(at);
            if ((c == '\\' && escapes) || (c == closing && peek(1) == closing)) {
                at++;
            } else if (c == closing) {
                at++;
                return;
            }
        }
    }

    private String identifier(char closing) {
        int from = at + 1;
        skipQuoted(closing, false);
        return QUOTED + upper(from, Math.max(from, Math.min(at, sql.length()) - 1));
    }

    private boolean skipDollarQuoted() {
        int end = at + 1;
        while (end < sql.length() && isLetter(sql.charAt(end))) {
            end++;
        }
        if (!sql.startsWith("$", end) || Character.isDigit(peek(1))) {
            return false;
        }
        String tag = sql.substring(at, end + 1);
        // A tag holds no other dollar, so each failed comparison ends before the next one starts.
        int closing = sql.indexOf(tag, end + 1);
        at = closing < 0 ? sql.length() : closing + tag.length();
        return true;
    }

    private String word() {
        int from = at;
        while (at < sql.length() && ((isLetter(peek(0)) && !Character.isSpaceChar(peek(0))) || peek(0) == '$')) {
            at++;
        }
        String word = upper(from, at);
        if (peek(0) == '\'' && vendor == Vendor.POSTGRESQL && word.equals("E")) {
            skipQuoted('\'', true);
            return LITERAL;
        }
        if (peek(0) == '\'' && vendor == Vendor.ORACLE && (word.equals("Q") || word.equals("NQ"))) {
            int bracket = "([{<".indexOf(peek(1));
            int closing = sql.indexOf((bracket < 0 ? peek(1) : ")]}>".charAt(bracket)) + "'", at + 2);
            at = closing < 0 ? sql.length() : closing + 2;
            return LITERAL;
        }
        return word;
    }

    private String upper(int from, int to) {
        return sql.substring(from, Math.min(to, from + LONGEST_WORD)).toUpperCase(Locale.ROOT);
    }
}
