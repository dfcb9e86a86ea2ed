package dev.millpond.jdbc.internal.sql;

/** The ways in which a database's strings, names and comments depart from standard SQL. */
public enum Syntax {
    /** A backslash escapes a quote in any string. */
    BACKSLASH_ESCAPES,
    /** {@code "text"} is a string, not a name. */
    DOUBLE_QUOTED_STRINGS,
    /** {@code $tag$text$tag$}. */
    DOLLAR_STRINGS,
    /** {@code E'text'}, with backslash escapes. */
    E_STRINGS,
    /** {@code q'[text]'}. */
    Q_STRINGS,
    /** {@code `name`}. */
    BACKTICK_NAMES,
    /** {@code [name]}. */
    BRACKET_NAMES,
    /** {@code #} starts a line comment. */
    HASH_COMMENTS,
    /** {@code //} starts a line comment. */
    SLASH_COMMENTS,
    /** {@code --} starts a comment only before a blank. */
    DASH_COMMENTS_NEED_BLANK,
    /** A carriage return does not end a line comment. */
    ONLY_LINE_FEED_ENDS_COMMENT,
    /** Block comments nest. */
    NESTED_COMMENTS,
    /** The server runs a block comment that starts with {@code !} or {@code M!}. */
    EXECUTABLE_COMMENTS
}
