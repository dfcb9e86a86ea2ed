package dev.millpond.manager;

import dev.millpond.manager.Node.Entry;
import dev.millpond.manager.Node.Form;
import dev.millpond.manager.Node.Mapping;
import dev.millpond.manager.Node.Scalar;
import dev.millpond.manager.Node.Sequence;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns nested Java maps into {@link Node}s, so that they are read by the same rules as a file. */
final class MapTree {
    private MapTree() {}

    /** Takes the pools by name, or a map that holds them under {@code pools} as a file does. */
    static Node read(Map<String, ?> map, Mistakes mistakes) {
        boolean likeAFile = map.get("pools") instanceof Map<?, ?> pools
                && (pools.get("type") == null || pools.get("type") instanceof Map);
        return node(likeAFile ? map : Map.of("pools", map), 1, mistakes);
    }

    private static Node node(@Nullable Object value, int depth, Mistakes mistakes) {
        if (depth > Limits.NESTING && (value instanceof Map || value instanceof Collection)) {
            throw mistakes.fatal(0, Limits.TOO_DEEP);
        }
        if (value instanceof Map<?, ?> map) {
            List<Entry> entries = new ArrayList<>();
            map.forEach((key, each) ->
                    entries.add(new Entry(0, String.valueOf(key), node(each, depth + 1, mistakes), false, false)));
            return new Mapping(0, entries);
        }
        if (value instanceof Collection<?> items) {
            return new Sequence(
                    0,
                    items.stream().map(item -> node(item, depth + 1, mistakes)).toList());
        }
        return value == null ? new Scalar(0, "", Form.ABSENT) : new Scalar(0, textOf(value), Form.TEXT);
    }

    private static String textOf(Object value) {
        if (value instanceof Class<?> type) {
            return type.getName();
        }
        return value instanceof char[] characters ? new String(characters) : value.toString();
    }
}
