package dev.millpond.spring;

import dev.millpond.config.Setting;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Sorts flat keys such as {@code web.reserve} into named groups, whichever way each source spells them. */
final class GroupKeys {
    private GroupKeys() {}

    /**
     * Returns, by name, each group's map of values; or the text that was given in place of one.
     *
     * @param flat as Spring binds it: of two spellings of a key, the first has the higher precedence
     */
    static Map<String, Object> nest(Map<String, String> flat, List<Setting<?>> members) {
        // By the plain form of each group's name.
        Map<String, String> names = new LinkedHashMap<>();
        Map<String, String> texts = new HashMap<>();
        Map<String, Map<String, String>> groups = new HashMap<>();
        flat.forEach((key, value) -> {
            int dot = endOfName(key, members);
            String name = key.substring(0, dot);
            String plain = PropertyNames.plain(name);
            names.put(plain, name); // A variable cannot spell every name, so a file's spelling wins.
            if (dot < key.length()) {
                String member = key.substring(dot + 1);
                groups.computeIfAbsent(plain, first -> new LinkedHashMap<>())
                        .putIfAbsent(
                                PropertyNames.find(member, members)
                                        .map(Setting::key)
                                        .orElse(member),
                                value);
            } else if (!value.isBlank()) {
                texts.putIfAbsent(plain, value);
            }
        });
        Map<String, Object> nested = new LinkedHashMap<>();
        names.forEach((plain, name) ->
                nested.put(name, texts.containsKey(plain) ? texts.get(plain) : groups.getOrDefault(plain, Map.of())));
        return nested;
    }

    /** The variable {@code WEB_TARGET_WAIT} arrives as {@code web.target.wait}. */
    private static int endOfName(String key, List<Setting<?>> members) {
        for (int dot = key.indexOf('.'); dot >= 0; dot = key.indexOf('.', dot + 1)) {
            if (dot == key.lastIndexOf('.')
                    || PropertyNames.find(key.substring(dot + 1), members).isPresent()) {
                return dot;
            }
        }
        return key.length();
    }
}
