package dev.millpond.manager;

import dev.millpond.config.internal.Spelling;
import dev.millpond.manager.Node.Entry;
import dev.millpond.manager.Node.Form;
import dev.millpond.manager.Node.Mapping;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Settles which entries of a map count. */
final class Keys {
    private Keys() {}

    /**
     * Returns the entries by their canonical keys, in order, without those that are absent or overridden.
     *
     * @param where the start of a message about a duplicate
     */
    static Map<String, Entry> distinct(
            Mapping mapping, UnaryOperator<String> canonical, String where, Mistakes mistakes) {
        Map<String, Entry> entries = new LinkedHashMap<>();
        for (Entry entry : mapping.entries()) {
            Entry first = entries.putIfAbsent(canonical.apply(entry.key()), entry);
            if (first != null && !entry.merged()) {
                String spelling = first.key().equals(entry.key()) ? "" : " as " + Names.quote(first.key());
                String line = first.line() > 0 ? " on line " + first.line() : "";
                mistakes.add(
                        entry.line(),
                        where + "duplicate key " + Names.quote(entry.key()) + ", already given" + spelling + line);
            }
        }
        entries.values().removeIf(entry -> entry.is(Form.ABSENT));
        return entries;
    }

    /** Reports duplicates in a part that is only there to be merged into others, which would hide them. */
    static void checkTemplate(Node node, Mistakes mistakes) {
        if (node instanceof Mapping mapping) {
            distinct(mapping, Spelling::normal, "", mistakes);
            mapping.entries().stream().filter(Entry::anchored).forEach(entry -> checkTemplate(entry.value(), mistakes));
        }
    }
}
