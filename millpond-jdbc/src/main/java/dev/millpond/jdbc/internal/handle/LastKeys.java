package dev.millpond.jdbc.internal.handle;

import dev.millpond.jdbc.internal.sql.Effects;
import java.sql.SQLException;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Keeps a connection that has moved from asking its new session for the last generated key, which would be another borrower's.
 * It goes by words alone, and where they leave a doubt it lets the SQL pass.
 */
final class LastKeys {
    /** Text, since a handle may have no static initialiser. */
    private static final String MAKES_KEY =
            "\\b(insert|replace|merge|load|copy|nextval|setval|next value for|last_insert_id)\\b";

    private LastKeys() {}

    /**
     * Checks SQL for a session on which its borrower has generated no key, and tells whether it may generate one.
     *
     * @throws SQLException if it asks for the last key
     */
    static boolean admit(String sql, int effects) throws SQLException {
        String text = sql.toLowerCase(Locale.ROOT);
        int asks = firstOf(text, "last_insert_id()", "lastval(", "currval(", "previous value for", "@@identity");
        if (asks < firstOf(text, ";", "returning", "nextval", "setval", "next value for")) {
            throw new SQLException(
                    "The connection has moved to another session since it last wrote, so that cannot tell its last"
                            + " generated key. Ask before setReadOnly or the end of the transaction, or use"
                            + " getGeneratedKeys",
                    "55000");
        }
        return (effects & (Effects.CALL | Effects.DOUBT | Effects.SESSION)) != 0
                || Pattern.compile(MAKES_KEY).matcher(text).find();
    }

    /** Returns the length of the text if it has none of them. */
    private static int firstOf(String text, String... words) {
        int first = text.length();
        for (String word : words) {
            int at = text.indexOf(word);
            first = at < 0 ? first : Math.min(first, at);
        }
        return first;
    }
}
