package dev.millpond.manager;

import dev.millpond.manager.Node.Entry;
import dev.millpond.manager.Node.Form;
import dev.millpond.manager.Node.Mapping;
import dev.millpond.manager.Node.Scalar;
import dev.millpond.manager.Node.Sequence;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/**
 * Turns YAML or JSON into {@link Node}s. It works from the parser's events, so that limits apply before any recursion,
 * no scalar is converted, and no tag makes an object.
 */
final class YamlTree {
    private static final Set<String> NULL_WORDS = Set.of("~", "null", "Null", "NULL");
    private static final Set<String> HARMLESS_TAGS = Set.of("str", "int", "bool", "map", "seq", "merge");
    private static final String TAG_PREFIX = "tag:yaml.org,2002:";

    private record Anchored(Node node, long weight, int height) {}

    private final Iterator<Event> events;
    private final Mistakes mistakes;
    private final Map<String, Anchored> anchors = new HashMap<>();
    private int aliases;
    /** The size so far, with aliases written out. */
    private long weight;
    /** The deepest level reached within the node being read, with aliases written out. */
    private int deepest;

    private YamlTree(Iterator<Event> events, Mistakes mistakes) {
        this.events = events;
        this.mistakes = mistakes;
    }

    static Node read(byte[] bytes, Mistakes mistakes) {
        // With a smaller buffer the parser takes quadratic time over a long scalar.
        LoadSettings settings =
                LoadSettings.builder().setBufferSize(bytes.length + 2).build();
        try {
            var text = new StreamReader(settings, new YamlUnicodeReader(new ByteArrayInputStream(bytes)));
            return new YamlTree(new ParserImpl(settings, text), mistakes).onlyDocument();
        } catch (YamlEngineException failure) {
            throw SyntaxErrors.report(failure, mistakes);
        } catch (NumberFormatException failure) {
            throw mistakes.fatal(0, "a backslash escape is out of range; to keep backslashes, use single quotes");
        }
    }

    private Node onlyDocument() {
        Node root = null;
        while (events.hasNext()) {
            if (events.next() instanceof NodeEvent start) {
                Node document = node(start, 1);
                if (document instanceof Scalar scalar && scalar.form() == Form.MISSING) {
                    continue;
                }
                if (root == null) {
                    root = document;
                } else {
                    mistakes.add(document.line(), "a second document starts here; put all pools in one");
                }
            }
        }
        if (root == null) {
            throw mistakes.fatal(1, "the file is empty; it must start with \"pools:\"");
        }
        return root;
    }

    private Node node(Event event, int depth) {
        int line = lineOf(event);
        if (event instanceof AliasEvent alias) {
            return alias(alias, depth);
        }
        long weightBefore = weight;
        int deepestBefore = deepest;
        deepest = 0;
        Node node;
        if (event instanceof ScalarEvent scalar) {
            grow(line, Limits.NODE_WEIGHT + scalar.getValue().length(), depth - 1);
            node = new Scalar(line, scalar.getValue(), accepts(scalar.getTag(), line) ? formOf(scalar) : Form.FAULTY);
        } else {
            grow(line, Limits.NODE_WEIGHT, depth);
            accepts(((CollectionStartEvent) event).getTag(), line);
            node = event instanceof MappingStartEvent ? mapping(line, depth) : sequence(line, depth);
        }
        Anchored anchored = new Anchored(node, weight - weightBefore, deepest - depth);
        ((NodeEvent) event).getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), anchored));
        deepest = Math.max(deepest, deepestBefore);
        return node;
    }

    private Node alias(AliasEvent alias, int depth) {
        int line = lineOf(alias);
        if (++aliases > Limits.ALIASES) {
            throw mistakes.fatal(line, "more than " + Limits.ALIASES + " aliases, which is the limit");
        }
        Anchored target = anchors.get(alias.getAlias().getValue());
        if (target == null) {
            mistakes.add(line, "this alias has no complete anchor before it; text that starts with * needs quotes");
            return new Scalar(line, "", Form.FAULTY);
        }
        grow(line, target.weight, depth + target.height);
        return target.node;
    }

    private void grow(int line, long more, int depth) {
        weight += more;
        deepest = Math.max(deepest, depth);
        if (depth > Limits.NESTING) {
            throw mistakes.fatal(line, Limits.TOO_DEEP);
        }
        if (weight > Limits.EXPANDED) {
            throw mistakes.fatal(
                    line, "aliases expand to more than " + (Limits.EXPANDED >> 20) + " MiB, which is the limit");
        }
    }

    private boolean accepts(Optional<String> tag, int line) {
        if (tag.isEmpty() || HARMLESS_TAGS.contains(tag.get().replace(TAG_PREFIX, ""))) {
            return true;
        }
        mistakes.add(line, "YAML tags are not supported; text that starts with ! needs quotes");
        return false;
    }

    private static Form formOf(ScalarEvent scalar) {
        if (!scalar.isPlain() || scalar.getTag().isPresent()) {
            return Form.TEXT;
        }
        if (scalar.getValue().isEmpty()) {
            return Form.MISSING;
        }
        return NULL_WORDS.contains(scalar.getValue()) ? Form.NULL_WORD : Form.TEXT;
    }

    private Node sequence(int line, int depth) {
        List<Node> items = new ArrayList<>();
        for (Event event = events.next(); !(event instanceof CollectionEndEvent); event = events.next()) {
            items.add(node(event, depth + 1));
        }
        return new Sequence(line, items);
    }

    private Node mapping(int line, int depth) {
        List<Entry> entries = new ArrayList<>();
        List<Entry> merged = new ArrayList<>();
        boolean hasMerged = false;
        for (Event event = events.next(); !(event instanceof CollectionEndEvent); event = events.next()) {
            int keyLine = lineOf(event);
            Node key = node(event, depth + 1);
            Event valueEvent = events.next();
            Node value = node(valueEvent, depth + 1);
            boolean quotedKey = event instanceof ScalarEvent scalar && !scalar.isPlain();
            if (!(key instanceof Scalar name)) {
                mistakes.add(keyLine, "a key must be text; a value that starts with { or [ needs quotes");
            } else if (name.text().equals("<<") && !quotedKey) {
                if (hasMerged) {
                    mistakes.add(keyLine, "duplicate key \"<<\"; to merge several, write <<: [*one, *other]");
                }
                hasMerged = true;
                merge(value, keyLine, merged);
            } else if (name.form() != Form.FAULTY) {
                boolean anchored = !(valueEvent instanceof AliasEvent)
                        && ((NodeEvent) valueEvent).getAnchor().isPresent();
                entries.add(new Entry(keyLine, name.text(), quotedKey ? asInJson(value) : value, false, anchored));
            }
        }
        entries.addAll(merged);
        return new Mapping(line, entries);
    }

    /** JSON quotes every key and every text, so its null is never meant as a word. */
    private static Node asInJson(Node value) {
        return value instanceof Scalar scalar && scalar.form() == Form.NULL_WORD
                ? new Scalar(scalar.line(), "", Form.ABSENT)
                : value;
    }

    private void merge(Node value, int line, List<Entry> into) {
        for (Node source : value instanceof Sequence several ? several.items() : List.of(value)) {
            if (source instanceof Mapping mapping) {
                for (Entry entry : mapping.entries()) {
                    into.add(new Entry(entry.line(), entry.key(), entry.value(), true, false));
                }
            } else if (!(source instanceof Scalar scalar && scalar.form() == Form.FAULTY)) {
                mistakes.add(line, "\"<<\" takes an alias of a map, or a list of those");
            }
        }
    }

    private static int lineOf(Event event) {
        return event.getStartMark().map(mark -> mark.getLine() + 1).orElse(0);
    }
}
