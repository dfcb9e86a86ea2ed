package dev.millpond.config;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The value of a setting that holds named groups of further settings; see {@link Setting#groups}. Immutable.
 *
 * @param byName the groups, in the order in which they were given
 */
public record SettingGroups(Map<String, Settings> byName) {
    /** No groups. */
    public static final SettingGroups NONE = new SettingGroups(Map.of());

    /** Copies the map. */
    public SettingGroups {
        byName = Collections.unmodifiableMap(new LinkedHashMap<>(byName));
    }

    /** Returns a copy that has this group, in place of any of the same name. */
    public SettingGroups with(String name, Settings group) {
        Map<String, Settings> copy = new LinkedHashMap<>(byName);
        copy.put(name, group);
        return new SettingGroups(copy);
    }

    /** Returns a copy that has no group of this name. */
    public SettingGroups without(String name) {
        Map<String, Settings> copy = new LinkedHashMap<>(byName);
        copy.remove(name);
        return new SettingGroups(copy);
    }
}
