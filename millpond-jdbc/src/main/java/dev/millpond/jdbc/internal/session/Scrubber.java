package dev.millpond.jdbc.internal.session;

import dev.millpond.config.Secrets;
import dev.millpond.config.Setting;
import dev.millpond.config.internal.Redaction;
import dev.millpond.jdbc.Credentials;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.SessionState;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes secrets out of the failures that the pool logs and throws, since drivers quote URLs and properties. */
final class Scrubber {
    private static final int MOST_LINKS = 16;

    /** The properties whose values readers know, so that a mask in one would give the password away. */
    private static final Pattern OPEN_PROPERTY =
            Pattern.compile("(?i)url|(user|database|db|catalog|(current)?schema|server|host)(name)?");

    private final Redaction redaction = new Redaction();

    Scrubber(ConnectionSpec spec) {
        for (Setting<String> name : List.of(JdbcSettings.URL, JdbcSettings.CATALOG, JdbcSettings.SCHEMA)) {
            spec.settings().find(name).ifPresent(redaction::addOpen);
        }
        add(spec.credentials(), spec.properties());
    }

    void add(Credentials login, Map<String, ?> properties) {
        if (login.username() != null) {
            redaction.addOpen(login.username());
        }
        String password = login.password();
        if (password != null) {
            redaction.addSecret(password);
        }
        properties.forEach((name, value) -> {
            String text = value instanceof char[] chars ? new String(chars) : value.toString();
            if (password != null
                    && !password.isEmpty()
                    && text.contains(password)
                    && !OPEN_PROPERTY.matcher(name).matches()) {
                redaction.addEntry(name, text); // As an open value, it would keep the password from being masked.
            } else {
                redaction.addProperty(name, text);
            }
        });
    }

    /** Notes the values of a state's settings as secrets, and its names as open. */
    void add(SessionState state) {
        state.catalog().ifPresent(redaction::addOpen);
        state.schemas().forEach(redaction::addOpen);
        state.role().ifPresent(redaction::addOpen);
        state.settings().forEach(redaction::addEntry);
    }

    String scrub(String text) {
        String clean = redaction.apply(text);
        return clean.contains("jdbc:") ? Secrets.mask(clean) : clean; // A supplied DataSource has a URL of its own.
    }

    /** Returns the failure itself if it is an SQLException that shows no secret, and otherwise a masked copy. */
    SQLException scrub(Throwable failure) {
        return scrub(failure, MOST_LINKS);
    }

    private SQLException scrub(Throwable failure, int links) {
        boolean shows = showsSecret(failure, Collections.newSetFromMap(new IdentityHashMap<>()));
        if (!shows) {
            return failure instanceof SQLException same ? same : new SQLException(failure.toString(), failure);
        }
        SQLException copy = failure instanceof SQLException sql
                ? copy(sql, scrub(String.valueOf(sql.getMessage())))
                : new SQLException(scrub(failure.toString()));
        copy.setStackTrace(failure.getStackTrace());
        if (failure.getCause() != null && links > 0) {
            copy.initCause(scrub(failure.getCause(), links - 1));
        }
        return copy;
    }

    /** Copies a failure as the nearest of JDBC's own classes, by which callers tell what went wrong. */
    private static SQLException copy(SQLException failure, String message) {
        for (Class<?> type = failure.getClass(); type != SQLException.class; type = type.getSuperclass()) {
            if (type.getPackageName().equals("java.sql")) {
                try {
                    return (SQLException) type.getConstructor(String.class, String.class, int.class)
                            .newInstance(message, failure.getSQLState(), failure.getErrorCode());
                } catch (ReflectiveOperationException needsMore) {
                    // A few, such as BatchUpdateException, have no such constructor. Their superclass does.
                }
            }
        }
        return new SQLException(message, failure.getSQLState(), failure.getErrorCode());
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
