package dev.millpond.manager;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.config.SettingsException;
import dev.millpond.config.internal.Spelling;
import dev.millpond.kind.KeyedKind;
import dev.millpond.kind.PoolKind;
import dev.millpond.kind.ResourceKind;
import dev.millpond.manager.Node.Entry;
import dev.millpond.manager.Node.Form;
import dev.millpond.manager.Node.Mapping;
import dev.millpond.pool.PoolSettings;
import dev.millpond.thread.internal.VirtualDefaults;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads one pool's entry, going on after each mistake to find the rest. */
final class PoolReader {
    /** A word that stands alone, and is not a part of a path, an address or a class name. */
    private static final Pattern WORD = Pattern.compile("(?<![\\w./$-])[A-Za-z]\\w*+");

    private final Entry pool;
    private final String where;
    private final Kinds kinds;
    private final Values values;
    private final Surroundings surroundings;
    private final ClassLoader loader;
    private final Mistakes mistakes;

    /** The kind's settings by their normal names. */
    private final Map<String, Setting<?>> declared = new LinkedHashMap<>();

    private final Map<Setting<?>, Entry> given = new HashMap<>();

    /** Settings whose value or key was reported as a mistake. A rule that involves one of them is not reported too. */
    private final Set<Setting<?>> doubtful = new HashSet<>();

    private Settings settings = Settings.defaults();
    private FromFiles fromFiles = FromFiles.NONE;

    PoolReader(
            Entry pool, Kinds kinds, Values values, Surroundings surroundings, ClassLoader loader, Mistakes mistakes) {
        this.surroundings = surroundings;
        this.pool = pool;
        this.where = Names.pool(pool.key());
        this.kinds = kinds;
        this.values = values;
        this.loader = loader;
        this.mistakes = mistakes;
    }

    /** Returns the definition, which is only fit for use if no mistake was reported. */
    Optional<PoolDefinition> read() {
        if (pool.key().isBlank() || pool.key().chars().anyMatch(Character::isISOControl)) {
            mistakes.add(pool.line(), "a pool's name must not be blank or hold control characters");
        }
        if (!(pool.value() instanceof Mapping mapping)) {
            mistakes.add(
                    pool.line(),
                    "pool " + Names.quote(pool.key()) + ": expected its type and settings, indented under its name");
            return Optional.empty();
        }
        Map<String, Entry> entries = Keys.distinct(mapping, Spelling::normal, where, mistakes);
        Entry type = entries.remove("type");
        Optional<PoolKind> kind =
                (type == null ? reportNoType(entries) : kind(type)).map(plain -> keyedIfAsked(plain, entries));
        // With no kind to go by, the settings that most kinds share can still be checked.
        declared.putAll(kinds.byNormalName(kind.map(PoolKind::settings).orElse(PoolSettings.ALL)));
        entries.forEach((key, entry) -> {
            Setting<?> setting = declared.get(key);
            if (setting != null) {
                set(setting, entry);
            } else {
                kind.ifPresent(known -> reportUnknown(entry, known));
            }
        });
        settings = VirtualDefaults.apply(settings);
        checkTogether(kind);
        return kind.map(known -> new PoolDefinition(
                pool.key(), known, List.copyOf(declared.values()), settings, fromFiles, loader, pool.line()));
    }

    private Optional<PoolKind> reportNoType(Map<String, Entry> entries) {
        entries.values().stream()
                .filter(entry -> !entry.is(Form.MISSING) && Spelling.isClose(entry.key(), "type"))
                .findFirst()
                .ifPresentOrElse(
                        entry -> mistakes.add(
                                entry.line(),
                                where + "unknown setting " + Names.quote(entry.key()) + "; did you mean \"type\"?"),
                        () -> mistakes.add(pool.line(), where + "type is required (" + kinds.choices() + ")"));
        return Optional.empty();
    }

    private Optional<PoolKind> kind(Entry entry) {
        int mark = surroundings.mark();
        Optional<String> type = values.text(entry.value(), where + "type", false);
        if (surroundings.mark() > mark) {
            mistakes.add(entry.line(), where + "type cannot come from a secret file");
            return Optional.empty();
        }
        return type.flatMap(text -> kind(text.strip(), entry.line()));
    }

    private Optional<PoolKind> kind(String type, int line) {
        if (surroundings.isOffline() && kinds.isMissingClass(type)) {
            mistakes.warn(
                    line, where + "the class " + Names.quote(type) + " cannot be loaded here, so it was not checked");
            return Optional.of(ItemKind.missing(type));
        }
        try {
            return Optional.of(kinds.find(type));
        } catch (IllegalArgumentException unknown) {
            mistakes.add(line, where + unknown.getMessage());
            return kinds.guess(type);
        }
    }

    /** A kind's own setting named {@code keyedBy} keeps its meaning. */
    private PoolKind keyedIfAsked(PoolKind kind, Map<String, Entry> entries) {
        String key = Spelling.normal(KeyedKind.KEYED_BY.name());
        Entry keyedBy = entries.get(key);
        if (keyedBy == null || kinds.byNormalName(kind.settings()).containsKey(key)) {
            return kind;
        }
        if (kind instanceof ResourceKind<?> resources) {
            settings = settings.with(PoolSettings.MIN_SIZE, 0); // The default of a keyed pool.
            return new KeyedKind<>(resources);
        }
        mistakes.add(keyedBy.line(), where + "a pool of type " + kind.type() + " cannot be keyed");
        entries.remove(key);
        return kind;
    }

    private <T> void set(Setting<T> setting, Entry entry) {
        given.put(setting, entry);
        int mark = surroundings.mark();
        try {
            values.read(setting, entry.value(), where + entry.key())
                    .ifPresent(value -> settings = settings.with(setting, value));
        } catch (SettingsException outOfRange) {
            mistakes.add(entry.line(), where + outOfRange.message(this::spelling));
        }
        fromFiles = fromFiles.with(setting, surroundings.secretsSince(mark));
        if (!settings.isSet(setting)) {
            doubtful.add(setting);
        }
    }

    private void reportUnknown(Entry entry, PoolKind kind) {
        List<String> keys = declared.values().stream().map(Setting::key).toList();
        Optional<String> counterpart = OtherPools.counterpart(entry.key(), keys);
        Optional<String> meant = counterpart.or(() -> Spelling.meant(entry.key(), keys));
        meant.ifPresent(key -> doubtful.add(declared.get(Spelling.normal(key))));
        if (entry.is(Form.MISSING)) {
            // Not quoted, because it may be the tail of a password that a comma cut in two.
            mistakes.add(
                    entry.line(),
                    where + "text that is no setting and has no value; a colon needs a space after it, and inside { }"
                            + " a value with a comma needs quotes");
            return;
        }
        String advice = counterpart
                .map(key -> "; in a pool of type " + kind.type() + ", use \"" + key + '"')
                .orElse(Spelling.suggest(entry.key(), keys));
        if (meant.isEmpty()) {
            advice = kind.settings().contains(ItemKind.SETTINGS)
                    ? " (the item's own go under \"settings\")"
                    : " for a pool of type " + kind.type();
        }
        mistakes.add(entry.line(), where + "unknown setting " + Names.quote(entry.key()) + advice);
    }

    private void checkTogether(Optional<PoolKind> kind) {
        boolean complete = true;
        for (Setting<?> setting : declared.values()) {
            if (setting.isRequired() && !settings.isSet(setting)) {
                complete = false;
                if (!doubtful.contains(setting)) {
                    mistakes.add(pool.line(), where + setting.key() + " is required");
                }
            }
        }
        try {
            if (!complete || kind.isEmpty()) {
                PoolSettings.check(settings);
            } else if (surroundings.isOffline()) {
                kind.get().checkOffline(settings, loader);
            } else {
                kind.get().check(settings, loader);
            }
        } catch (RuntimeException | LinkageError failure) {
            List<Throwable> faults = new ArrayList<>(List.of(failure));
            faults.addAll(List.of(failure.getSuppressed()));
            faults.forEach(fault -> report(fault instanceof SettingsException rule ? rule : withNamedSettings(fault)));
        }
    }

    private void report(SettingsException rule) {
        if (rule.settings().stream().noneMatch(doubtful::contains)) {
            int line = rule.settings().stream()
                    .map(given::get)
                    .filter(Objects::nonNull)
                    .map(Entry::line)
                    .min(Comparator.naturalOrder())
                    .orElse(pool.line());
            mistakes.add(line, where + fromFiles.scrub(rule.message(this::spelling), settings, declared.values()));
        }
    }

    /** A kind may throw a plain exception, whose message names the settings at fault. */
    private SettingsException withNamedSettings(Throwable fault) {
        String message = fault instanceof IllegalArgumentException
                ? Objects.requireNonNullElse(fault.getMessage(), fault.toString())
                : fault.toString();
        List<Object> parts = new ArrayList<>();
        int end = 0;
        for (Matcher word = WORD.matcher(message); word.find(); ) {
            Setting<?> setting = declared.get(Spelling.normal(word.group()));
            if (setting != null && setting.name().equals(word.group())) {
                parts.add(message.substring(end, word.start()));
                parts.add(setting);
                end = word.end();
            }
        }
        parts.add(message.substring(end));
        return new SettingsException(parts.toArray());
    }

    /** Returns a setting's name as the file spells it. */
    private String spelling(Setting<?> setting) {
        Entry entry = given.get(setting);
        return entry != null ? entry.key() : setting.key();
    }
}
