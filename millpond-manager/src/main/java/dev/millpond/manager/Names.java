package dev.millpond.manager;

import java.util.regex.Pattern;

/** Quotes names from a file in messages. */
final class Names {
    private static final int LONGEST = 80;
    private static final Pattern NAME_LIKE = Pattern.compile("[\\p{L}\\p{N}_.$ -]*+");

    private Names() {}

    /**
     * Quotes a name from a file, up to the first character that no name has. What follows may be a secret that ran
     * into its key, as in {@code password=secret}.
     */
    static String quote(String name) {
        var start = NAME_LIKE.matcher(name).region(0, Math.min(name.length(), LONGEST));
        int end = start.lookingAt() ? start.end() : 0;
        return '"' + name.substring(0, end) + (end < name.length() ? "..." : "") + '"';
    }

    /** Returns the start of a message about a pool. */
    static String pool(String name) {
        String shown = name.length() > LONGEST ? name.substring(0, LONGEST) + "..." : name;
        return "pool \"" + shown.replaceAll("\\p{Cc}", "?") + "\": ";
    }
}
