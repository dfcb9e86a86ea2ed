package dev.millpond.manager;

import dev.millpond.config.Durations;
import dev.millpond.config.Secrets;
import dev.millpond.config.Setting;
import dev.millpond.manager.Node.Entry;
import dev.millpond.manager.Node.Form;
import dev.millpond.manager.Node.Mapping;
import dev.millpond.manager.Node.Scalar;
import dev.millpond.manager.Node.Sequence;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Converts nodes to the types that settings declare. What it cannot convert it reports, and answers with nothing. */
final class Values {
    /** Programs that write JSON may give 2 as 2.0; 2.000 is two thousand in much of the world. */
    private static final Pattern WHOLE_NUMBER = Pattern.compile("[+-]?\\d[\\d_]*+(?:\\.0)?");

    /** Text that is short and plain enough to be no secret that ran over from the next line. */
    private static final Pattern QUOTABLE = Pattern.compile("[\\w.,+${}-]{0,24}(?: [a-zA-Z]{1,12})?");

    private final UnaryOperator<String> variables;
    private final Mistakes mistakes;

    Values(UnaryOperator<String> variables, Mistakes mistakes) {
        this.variables = variables;
        this.mistakes = mistakes;
    }

    /** Reads a setting's value; {@code label} starts any message. The range is not checked here. */
    <T> Optional<T> read(Setting<T> setting, Node node, String label) {
        Optional<?> value;
        if (setting.type() == Map.class) {
            Map<String, String> map = new LinkedHashMap<>();
            value = flatten(node, "", label, map) ? Optional.of(map) : Optional.empty();
        } else if (setting.type() == List.class) {
            value = list(node, label);
        } else {
            value = text(node, label, setting.isSecret()).flatMap(text -> convert(setting, text, (Scalar) node, label));
        }
        return value.map(setting.type()::cast);
    }

    Optional<String> text(Node node, String label, boolean secret) {
        if (!(node instanceof Scalar scalar)) {
            return refuse(node, label + " takes one value; text that starts with { or [ needs quotes");
        }
        if (scalar.form() == Form.FAULTY) {
            return Optional.empty();
        }
        if (scalar.form() == Form.MISSING || scalar.form() == Form.ABSENT) {
            return refuse(
                    node, label + " has no value; write \"\" for empty text, and quote text that starts with # or &");
        }
        if (scalar.form() == Form.NULL_WORD && !secret) {
            return refuse(
                    node, label + " is " + scalar.text() + ", which is ambiguous; quote it, or leave the key out");
        }
        try {
            return Optional.of(variables.apply(scalar.text()));
        } catch (IllegalArgumentException failure) {
            return refuse(node, label + ": " + failure.getMessage());
        }
    }

    private Optional<Object> convert(Setting<?> setting, String text, Scalar written, String label) {
        try {
            return Optional.of(setting.type() == String.class ? text : parse(setting, text.strip()));
        } catch (IllegalArgumentException failure) {
            // As written, so that a variable's value is not shown.
            String is = QUOTABLE.matcher(written.text()).matches() ? " is \"" + written.text() + '"' : "";
            return refuse(written, label + is + ": " + failure.getMessage());
        }
    }

    private static Object parse(Setting<?> setting, String text) {
        if (setting.type() == Duration.class) {
            return Durations.parse(text);
        }
        if (setting.type() == Integer.class) {
            return wholeNumber(text, setting.range());
        }
        if (setting.type() == Boolean.class) {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "true", "yes", "on" -> true;
                case "false", "no", "off" -> false;
                default -> throw new IllegalArgumentException("expected true or false");
            };
        }
        return choice(setting, text);
    }

    private static Integer wholeNumber(String text, String range) {
        if (!WHOLE_NUMBER.matcher(text).matches()) {
            throw new IllegalArgumentException("expected a whole number, " + range);
        }
        try {
            return Integer.valueOf(text.replace("_", "").replace(".0", ""));
        } catch (NumberFormatException tooLong) {
            throw new IllegalArgumentException("expected " + range + ", and at most " + Integer.MAX_VALUE);
        }
    }

    private static <T> T choice(Setting<T> setting, String text) {
        List<T> constants = List.of(setting.type().getEnumConstants());
        return constants.stream()
                .filter(constant -> Names.normal(setting.show(constant)).equals(Names.normal(text)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("expected one of " + setting.range()
                        + Names.suggest(
                                text, constants.stream().map(setting::show).toList())));
    }

    /** A list may also be text with commas, or a map with the keys 0, 1, 2, which is how properties spell one. */
    private Optional<List<String>> list(Node node, String label) {
        if (node instanceof Scalar) {
            return text(node, label, false)
                    .map(text -> Arrays.stream(text.split(",", -1))
                            .map(String::strip)
                            .filter(item -> !item.isEmpty())
                            .toList());
        }
        List<Node> items = new ArrayList<>();
        if (node instanceof Mapping mapping) {
            Map<String, Entry> indexed = Keys.distinct(mapping, key -> key, label + ": ", mistakes);
            for (int index = 0; index < indexed.size(); index++) {
                Entry entry = indexed.get(Integer.toString(index));
                if (entry == null) {
                    return refuse(node, label + " takes a list, such as [one, two]");
                }
                items.add(entry.value());
            }
        } else {
            items.addAll(((Sequence) node).items());
        }
        List<String> texts = items.stream()
                .flatMap(item -> text(item, label + ": an item", false).stream())
                .toList();
        return texts.size() == items.size() ? Optional.of(texts) : Optional.empty();
    }

    /** Nested maps become dotted keys, which is how they are spelled as properties. Keys stay as typed. */
    private boolean flatten(Node node, String prefix, String label, Map<String, String> into) {
        if (!(node instanceof Mapping mapping)) {
            boolean emptied = node instanceof Scalar scalar && scalar.text().isEmpty();
            if (!emptied) {
                mistakes.add(node.line(), label + " takes a map, such as { key: value }");
            }
            return emptied;
        }
        boolean sound = true;
        for (Entry entry :
                Keys.distinct(mapping, key -> key, label + ": ", mistakes).values()) {
            String key = prefix + entry.key();
            if (entry.value() instanceof Mapping) {
                sound &= flatten(entry.value(), key + ".", label, into);
                continue;
            }
            // A key with no value may be the tail of a secret that a comma cut in two.
            String name = entry.is(Form.MISSING) ? "an entry" : Names.quote(key);
            Optional<String> text = text(entry.value(), label + ": " + name, Secrets.isSecretName(key));
            sound &= text.isPresent();
            if (text.isPresent() && into.putIfAbsent(key, text.get()) != null) {
                mistakes.add(entry.line(), label + ": duplicate key " + name);
            }
        }
        return sound;
    }

    private <T> Optional<T> refuse(Node node, String message) {
        mistakes.add(node.line(), message);
        return Optional.empty();
    }
}
