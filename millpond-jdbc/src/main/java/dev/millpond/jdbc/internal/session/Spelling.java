package dev.millpond.jdbc.internal.session;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds what a mistyped name was meant to be. */
final class Spelling {
    private Spelling() {}

    /** Returns the name that has the largest share of pairs of adjacent letters in common with the typed one. */
    static Optional<String> nearest(String typed, List<String> names) {
        Set<String> wanted = pairs(typed);
        return names.stream().max(Comparator.comparingDouble(name -> {
            Set<String> pairs = pairs(name);
            return pairs.stream().filter(wanted::contains).count() / (double) (pairs.size() + wanted.size());
        }));
    }

    private static Set<String> pairs(String name) {
        String letters = "^" + name.toLowerCase(Locale.ROOT).replaceAll("[-_.]", "") + "$";
        return IntStream.range(1, letters.length())
                .mapToObj(end -> letters.substring(end - 1, end + 1))
                .collect(Collectors.toSet());
    }
}
