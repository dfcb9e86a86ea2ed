package dev.millpond.manager;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;

/** Collects the mistakes of one source, so that they are reported together. */
final class Mistakes {
    private final String source;
    private final Set<Mistake> found = new LinkedHashSet<>();

    Mistakes(String source) {
        this.source = source;
    }

    void add(int line, String message) {
        found.add(new Mistake(source, line, message));
        if (found.size() >= Limits.MISTAKES) {
            throw fatal(line, "stopped after " + Limits.MISTAKES + " mistakes");
        }
    }

    /** Returns what to throw for a mistake after which reading cannot go on. */
    ConfigException fatal(int line, String message) {
        found.add(new Mistake(source, line, message));
        return exception();
    }

    void throwIfAny() {
        if (!found.isEmpty()) {
            throw exception();
        }
    }

    private ConfigException exception() {
        return new ConfigException(
                found.stream().sorted(Comparator.comparingInt(Mistake::line)).toList());
    }
}
