package dev.millpond.jdbc.internal.session;

import dev.millpond.config.Secrets;
import dev.millpond.jdbc.Credentials;
import dev.millpond.jdbc.JdbcSettings;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes secrets out of the failures that the pool logs and throws, since drivers quote URLs and properties. */
final class Scrubber {
    /** A shorter secret is hidden only where it stands alone, or every word that holds its letters would go. */
    private static final int SHORTEST_DISTINCT = 5;

    private static final int MOST_LINKS = 16;

    private final Recipe recipe;
    private final List<String> secrets = new ArrayList<>();

    Scrubber(Recipe recipe) {
        this.recipe = recipe;
        add(recipe.credentials(), recipe.properties());
    }

    void add(Credentials login, Map<String, ?> properties) {
        if (login.password() != null) {
            secrets.add(login.password());
        }
        properties.forEach((name, value) -> {
            if (Secrets.isSecretName(name)) {
                secrets.add(value.toString());
            }
        });
        secrets.removeIf(String::isEmpty);
        secrets.sort(Comparator.comparing(String::length).reversed());
    }

    String scrub(String text) {
        String clean = Secrets.scrub(text, recipe.settings(), List.of(JdbcSettings.URL));
        for (String secret : secrets) {
            clean = secret.length() >= SHORTEST_DISTINCT
                    ? clean.replace(secret, Secrets.MASK)
                    : clean.replaceAll("(?<!\\w)" + Pattern.quote(secret) + "(?!\\w)", Secrets.MASK);
        }
        return clean.contains("jdbc:") ? Secrets.mask(clean) : clean; // A supplied DataSource has a URL of its own.
    }

    /** Returns the failure itself if it is an SQLException that shows no secret, and otherwise a clean likeness. */
    SQLException scrub(Throwable failure) {
        return scrub(failure, MOST_LINKS);
    }

    private SQLException scrub(Throwable failure, int links) {
        boolean shows = showsSecret(failure, Collections.newSetFromMap(new IdentityHashMap<>()));
        if (!shows) {
            return failure instanceof SQLException same ? same : new SQLException(failure.toString(), failure);
        }
        SQLException copy = failure instanceof SQLException sql
                ? new SQLException(scrub(String.valueOf(sql.getMessage())), sql.getSQLState(), sql.getErrorCode())
                : new SQLException(scrub(failure.toString()));
        copy.setStackTrace(failure.getStackTrace());
        if (failure.getCause() != null && links > 0) {
            copy.initCause(scrub(failure.getCause(), links - 1));
        }
        return copy;
    }

    private boolean showsSecret(@Nullable Throwable failure, Set<Throwable> seen) {
        if (failure == null || !seen.add(failure)) {
            return false;
        }
        String message = String.valueOf(failure.getMessage());
        return !scrub(message).equals(message)
                || showsSecret(failure.getCause(), seen)
                || (failure instanceof SQLException sql && showsSecret(sql.getNextException(), seen))
                || Arrays.stream(failure.getSuppressed()).anyMatch(other -> showsSecret(other, seen));
    }
}
