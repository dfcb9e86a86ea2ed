package dev.millpond.manager;

import java.util.List;

/** A part of a configuration, from a file or a map, before anything is made of it. Every value is still text. */
sealed interface Node {
    /** Returns the line, counted from 1, or 0 if it came from a map. */
    int line();

    /** How a scalar was written. */
    enum Form {
        TEXT,
        /** Nothing at all after the key. */
        MISSING,
        /** YAML's {@code null} or {@code ~} without quotes, which may mean nothing or that text. */
        NULL_WORD,
        /** JSON's or Java's null: the same as leaving the key out. */
        ABSENT,
        /** Already reported as a mistake. */
        FAULTY
    }

    record Scalar(int line, String text, Form form) implements Node {}

    record Sequence(int line, List<Node> items) implements Node {}

    /** Entries in the order written, duplicates included, and then those that merge keys brought in. */
    record Mapping(int line, List<Entry> entries) implements Node {}

    /**
     * A key and its value.
     *
     * @param merged whether a merge key brought it in, so that it yields to any earlier entry
     * @param anchored whether the value has an anchor
     */
    record Entry(int line, String key, Node value, boolean merged, boolean anchored) {
        boolean is(Form form) {
            return value instanceof Scalar scalar && scalar.form() == form;
        }
    }
}
