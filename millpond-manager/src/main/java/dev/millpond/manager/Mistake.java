package dev.millpond.manager;

import java.io.Serializable;

/**
 * One thing that is wrong with a configuration. It holds no secret.
 *
 * @param source the file, or what stands for it
 * @param line the line, counted from 1, or 0 if there is none
 * @param message what is wrong, and how to mend it
 */
public record Mistake(String source, int line, String message) implements Serializable {
    /** Returns {@code source:line: message}, as compilers write it. */
    @Override
    public String toString() {
        return source + (line > 0 ? ":" + line : "") + ": " + message;
    }
}
