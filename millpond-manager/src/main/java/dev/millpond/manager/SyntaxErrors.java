package dev.millpond.manager;

import java.nio.charset.CharacterCodingException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/** Rewords the parser's failures. Its own messages quote the file, passwords and all, so none becomes a cause. */
final class SyntaxErrors {
    private static final int NEARBY = 200;
    private static final Pattern SLASH_COMMENT = Pattern.compile("(?m)(?:^ *+|[,{] ++)(?:// |/\\*)");

    private SyntaxErrors() {}

    static ConfigException report(YamlEngineException failure, Mistakes mistakes) {
        if (failure instanceof MarkedYamlEngineException marked) {
            return reportMarked(marked, mistakes);
        }
        if (failure instanceof ReaderException unreadable) {
            return mistakes.fatal(
                    0,
                    "character %d is U+%04X, which YAML does not allow; save the file as UTF-8 text"
                            .formatted(unreadable.getPosition() + 1, unreadable.getCodePoint()));
        }
        if (failure.getCause() instanceof CharacterCodingException) {
            return mistakes.fatal(0, "the file is not UTF-8, nor UTF-16 with a byte order mark; save it as UTF-8");
        }
        return mistakes.fatal(0, "not valid YAML or JSON: " + failure.getMessage());
    }

    private static ConfigException reportMarked(MarkedYamlEngineException failure, Mistakes mistakes) {
        String problem = Objects.requireNonNullElse(failure.getProblem(), "");
        Optional<Mark> at = failure.getProblemMark().or(failure::getContextMark);
        int line = at.map(mark -> mark.getLine() + 1).orElse(0);
        String column = at.map(mark -> " at column " + (mark.getColumn() + 1)).orElse("");
        String context = failure.getContextMark()
                .filter(mark -> mark.getLine() + 1 != line && failure.getContext() != null)
                .map(mark -> ", " + failure.getContext() + " that starts on line " + (mark.getLine() + 1))
                .orElse("");
        String cause = at.flatMap(SyntaxErrors::pastedIn).orElseGet(() -> explain(problem) + context);
        return mistakes.fatal(line, "not valid YAML or JSON" + column + ": " + cause);
    }

    /** Looks, at and before the failure, for what comes along with copied text and is hard to see as the cause. */
    private static Optional<String> pastedIn(Mark mark) {
        int[] text = mark.getBuffer();
        int from = Math.max(0, mark.getPointer() - NEARBY);
        String nearby = new String(text, from, Math.min(text.length, mark.getPointer() + 3) - from);
        if (nearby.contains("```")) {
            return Optional.of("remove the ``` lines of Markdown");
        }
        if (nearby.contains("\u00a0")) {
            return Optional.of("a no-break space (U+00A0) on or just before this line must be a plain space");
        }
        return SLASH_COMMENT.matcher(nearby).find()
                ? Optional.of("a comment starts with #, not with // or /*")
                : Optional.empty();
    }

    private static String explain(String problem) {
        if (problem.contains("TAB")) {
            return "a tab is used to indent, where YAML allows only spaces";
        }
        if (problem.contains("escape")) {
            return "a backslash in double quotes starts an escape (double it, or use single quotes)";
        }
        if (problem.contains("cannot start any token")
                || problem.contains("tag handle")
                || problem.startsWith("unexpected character")) {
            return "text that starts with punctuation needs quotes";
        }
        if (problem.endsWith("but got {")) {
            return "a comma is missing, or a ${VARIABLE} inside { } or [ ] needs quotes";
        }
        if (problem.startsWith("mapping values") || problem.startsWith("expected <block end>")) {
            return "the indentation is wrong, a colon or the space after it is missing, or the value needs quotes";
        }
        return problem.replaceFirst("(?s)(?:, but (?:found|got)|: ).*", "");
    }
}
