package dev.millpond.examples.pools;

import java.util.ArrayList;
import java.util.List;
import java.util.StringTokenizer;

/** Stands for any object that is costly to make and not thread-safe. */
public final class Parser {
    private final List<String> words = new ArrayList<>();

    /** Splits a text into words. */
    public List<String> parse(String text) {
        words.clear();
        for (StringTokenizer tokens = new StringTokenizer(text); tokens.hasMoreTokens(); ) {
            words.add(tokens.nextToken());
        }
        return List.copyOf(words);
    }
}
