package dev.millpond.manager;

import dev.millpond.config.Setting;
import dev.millpond.config.SettingGroups;
import dev.millpond.config.Settings;
import dev.millpond.config.SettingsException;
import dev.millpond.config.internal.Spelling;
import dev.millpond.manager.Node.Entry;
import dev.millpond.manager.Node.Form;
import dev.millpond.manager.Node.Mapping;
import dev.millpond.manager.Node.Scalar;
import dev.millpond.pool.PoolSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads one setting that holds named groups of further settings, such as a pool's workloads. */
final class GroupsReader {
    private final Setting<?> setting;
    private final String label;
    private final Values values;
    private final Mistakes mistakes;

    /** By their normal names. */
    private final Map<String, Setting<?>> members = new LinkedHashMap<>();

    /** Prepares to read the setting; {@code label} starts any message. */
    GroupsReader(Setting<?> setting, String label, Values values, Mistakes mistakes) {
        this.setting = setting;
        this.label = label;
        this.values = values;
        this.mistakes = mistakes;
        setting.members().forEach(member -> members.put(Spelling.normal(member.name()), member));
    }

    /** Returns the groups, without whatever was reported as a mistake. */
    SettingGroups read(Node node) {
        if (!(node instanceof Mapping mapping)) {
            refuseUnlessEmpty(
                    node, label + " takes a map from each name to its settings, such as { name: " + example() + " }");
            return SettingGroups.NONE;
        }
        Map<String, Settings> groups = new LinkedHashMap<>();
        byName(mapping).forEach((name, group) -> {
            Settings own = Settings.defaults();
            for (Entry entry : Keys.distinct(group, Spelling::normal, where(name), mistakes)
                    .values()) {
                own = with(own, entry, where(name));
            }
            if (isSoundAlone(name, own, group.line())) {
                groups.put(name, own);
            }
        });
        return new SettingGroups(groups);
    }

    /** Gathers each group's entries, which may be nested under its name or be dotted keys, as in properties. */
    private Map<String, Mapping> byName(Mapping mapping) {
        Map<String, Mapping> groups = new LinkedHashMap<>();
        for (Entry entry :
                Keys.distinct(mapping, name -> name, label + ": ", mistakes).values()) {
            String name = entry.key();
            String tail = name.substring(name.lastIndexOf('.') + 1);
            List<Entry> entries = List.of();
            if (entry.value() instanceof Mapping nested) {
                entries = nested.entries();
            } else if (!tail.equals(name) && (!isEmpty(entry.value()) || members.containsKey(Spelling.normal(tail)))) {
                name = name.substring(0, name.lastIndexOf('.'));
                entries = List.of(new Entry(entry.line(), tail, entry.value(), entry.merged(), false));
            } else if (entry.is(Form.MISSING) && name.contains(":")) {
                mistakes.add(entry.line(), where(name) + "a colon needs a space after it");
            } else {
                refuseUnlessEmpty(
                        entry.value(), label + ": " + Names.quote(name) + " takes a map, such as " + example());
            }
            groups.computeIfAbsent(name, first -> new Mapping(entry.line(), new ArrayList<>()))
                    .entries()
                    .addAll(entries);
        }
        return groups;
    }

    private Settings with(Settings own, Entry entry, String where) {
        Setting<?> member = members.get(Spelling.normal(entry.key()));
        if (member == null) {
            List<String> keys = setting.members().stream().map(Setting::key).toList();
            mistakes.add(
                    entry.line(),
                    where + "unknown setting " + Names.quote(entry.key()) + Spelling.suggest(entry.key(), keys));
            return own;
        }
        try {
            return with(own, member, entry, where).orElse(own);
        } catch (SettingsException outOfRange) {
            mistakes.add(entry.line(), where + outOfRange.message(same -> entry.key()));
            return own;
        }
    }

    private <T> Optional<Settings> with(Settings own, Setting<T> member, Entry entry, String where) {
        return values.read(member, entry.value(), where + entry.key()).map(value -> own.with(member, value));
    }

    /** Tries one group in a pool of any size, so that a fault of its own is reported on its own line. */
    private boolean isSoundAlone(String name, Settings own, int line) {
        Settings roomy = Settings.defaults().with(PoolSettings.MAX_SIZE, Integer.MAX_VALUE);
        try {
            PoolSettings.check(with(roomy, setting, SettingGroups.NONE.with(name, own)));
            return true;
        } catch (SettingsException rule) {
            mistakes.add(line, rule.message(same -> label));
            return false;
        }
    }

    private static <T> Settings with(Settings pool, Setting<T> setting, SettingGroups groups) {
        return pool.with(setting, setting.type().cast(groups));
    }

    private void refuseUnlessEmpty(Node node, String message) {
        if (!isEmpty(node)) {
            mistakes.add(node.line(), message);
        }
    }

    private static boolean isEmpty(Node node) {
        return node instanceof Scalar scalar && scalar.text().isEmpty();
    }

    private String where(String name) {
        return label + ": " + Names.quote(name) + ": ";
    }

    private String example() {
        return "{ " + setting.members().get(0).key() + ": ... }";
    }
}
