package dev.millpond.manager;

import java.util.List;
import java.util.stream.Collectors;

/** A configuration was refused, so nothing was started or changed. The message lists every mistake. */
public final class ConfigException extends IllegalArgumentException {
    private final List<Mistake> mistakes;

    ConfigException(List<Mistake> mistakes) {
        super(describe(mistakes));
        this.mistakes = List.copyOf(mistakes);
    }

    private static String describe(List<Mistake> mistakes) {
        if (mistakes.size() == 1) {
            return mistakes.get(0).toString();
        }
        return mistakes.stream()
                .map(Mistake::toString)
                .collect(Collectors.joining("\n  ", mistakes.size() + " mistakes:\n  ", ""));
    }

    /** Returns the mistakes, in the order of their lines. */
    public List<Mistake> mistakes() {
        return mistakes;
    }
}
