package dev.millpond.spring;

import dev.millpond.config.Setting;
import dev.millpond.config.SettingGroups;
import dev.millpond.config.Settings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Reads declared settings from the keys below a prefix. An empty value, as an empty placeholder gives, is not set. */
final class OwnKeys {
    private OwnKeys() {}

    /** Throws {@link IllegalArgumentException}, naming the key, if one is unknown or has a wrong value. */
    static Settings read(Environment environment, String prefix, List<Setting<?>> declared) {
        List<String> unknown = PropertyNames.under(environment, prefix).stream()
                .filter(name -> declared.stream().noneMatch(setting -> belongs(name, prefix, setting)))
                .toList();
        if (!unknown.isEmpty()) {
            throw unknown(unknown, prefix, declared);
        }
        Settings settings = Settings.defaults();
        for (Setting<?> setting : declared) {
            settings = settings.with(read(Binder.get(environment), prefix + "." + setting.key(), setting));
        }
        return settings;
    }

    private static boolean belongs(String name, String prefix, Setting<?> setting) {
        String own = setting.type() == List.class ? name.replaceFirst("\\[\\d+]$", "") : name;
        String key = prefix + "." + setting.key();
        return PropertyNames.plain(own).equals(PropertyNames.plain(key))
                || (!setting.members().isEmpty() && PropertyNames.isBelow(name, key));
    }

    private static IllegalArgumentException unknown(List<String> names, String prefix, List<Setting<?>> declared) {
        return new IllegalArgumentException("Unknown " + names + "; " + prefix + " takes "
                + declared.stream().map(Setting::key).toList());
    }

    private static <T> Settings read(Binder binder, String name, Setting<T> setting) {
        Optional<?> value;
        if (!setting.members().isEmpty()) {
            value = groups(binder, name, setting.members());
        } else if (setting.type() == List.class) {
            value = Optional.of(items(binder, name).stream()
                            .filter(item -> !item.isBlank())
                            .toList())
                    .filter(all -> !all.isEmpty());
        } else {
            return parse(name, setting, binder.bind(name, String.class).orElse(""));
        }
        try {
            return value.map(given ->
                            Settings.defaults().with(setting, setting.type().cast(given)))
                    .orElse(Settings.defaults());
        } catch (IllegalArgumentException refused) {
            throw new IllegalArgumentException(name + ": " + refused.getMessage(), refused);
        }
    }

    /** Spring cuts one text at every comma, even among a URL's parameters, which are joined again here. */
    private static List<String> items(Binder binder, String name) {
        List<String> bound = binder.bind(name, Bindable.listOf(String.class)).orElseGet(List::of);
        List<String> pieces = List.of(binder.bind(name, String.class).orElse("").split(",", -1));
        if (!bound.equals(pieces.stream().map(String::trim).toList())) {
            return bound; // They were given one by one.
        }
        List<String> items = new ArrayList<>();
        for (String piece : pieces) {
            int last = items.size() - 1;
            if (last >= 0
                    && items.get(last).contains("?")
                    && !piece.isBlank()
                    && !piece.strip().startsWith("jdbc:")) {
                items.set(last, items.get(last) + "," + piece);
            } else {
                items.add(piece);
            }
        }
        return items.stream().map(String::strip).toList();
    }

    private static <T> Settings parse(String name, Setting<T> setting, String text) {
        try {
            return text.isBlank() ? Settings.defaults() : Settings.defaults().with(setting, setting.parse(text));
        } catch (IllegalArgumentException refused) {
            throw new IllegalArgumentException(name + ": " + refused.getMessage(), refused);
        }
    }

    private static Optional<SettingGroups> groups(Binder binder, String name, List<Setting<?>> members) {
        requireEmpty(name, binder.bind(name, String.class).orElse(""), name + ".NAME", members);
        Map<String, String> flat =
                binder.bind(name, Bindable.mapOf(String.class, String.class)).orElseGet(Map::of);
        Map<String, Settings> groups = new LinkedHashMap<>();
        GroupKeys.nest(flat, members)
                .forEach((group, values) -> groups.put(group, group(name + "." + group, values, members)));
        return groups.isEmpty() ? Optional.empty() : Optional.of(new SettingGroups(groups));
    }

    private static Settings group(String prefix, Object values, List<Setting<?>> members) {
        if (!(values instanceof Map<?, ?> byKey)) {
            requireEmpty(prefix, values.toString(), prefix, members);
            return Settings.defaults();
        }
        Settings own = Settings.defaults();
        for (Map.Entry<?, ?> entry : byKey.entrySet()) {
            String name = prefix + "." + entry.getKey();
            Setting<?> member = PropertyNames.find(entry.getKey(), members)
                    .orElseThrow(() -> unknown(List.of(name), prefix, members));
            own = own.with(parse(name, member, entry.getValue().toString()));
        }
        return own;
    }

    private static void requireEmpty(String name, String text, String group, List<Setting<?>> members) {
        if (!text.isBlank()) {
            throw new IllegalArgumentException(name + " takes no value of its own; " + group + " takes "
                    + members.stream().map(Setting::key).toList());
        }
    }
}
