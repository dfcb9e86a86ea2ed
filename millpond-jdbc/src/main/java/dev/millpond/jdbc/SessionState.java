package dev.millpond.jdbc;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a borrower needs its session to have, usually to act for one tenant: a catalog, a schema, a role and named settings.
 * A part that it leaves out is as the pool sets it up. Immutable.
 *
 * <p>Give names as the database stores them, with no quotes. A name has at most 128 characters and a value 65,536, and a state
 * has at most 64 settings and 64 schemas. Past those limits, and for a blank name or a NUL character, the methods throw
 * {@link IllegalArgumentException}.
 */
public final class SessionState {
    private static final int LONGEST_NAME = 128;
    private static final int LONGEST_VALUE = 65_536;
    private static final int MOST_ENTRIES = 64;

    private static final SessionState NONE = new SessionState(null, List.of(), null, Map.of());

    private final @Nullable String catalog;
    private final List<String> schemas;
    private final @Nullable String role;
    private final Map<String, String> settings;
    private final int hash;

    private SessionState(
            @Nullable String catalog, List<String> schemas, @Nullable String role, Map<String, String> settings) {
        this.catalog = catalog;
        this.schemas = schemas;
        this.role = role;
        this.settings = settings;
        this.hash = Objects.hash(catalog, schemas, role, settings);
    }

    /** Returns the state that asks for nothing. */
    public static SessionState none() {
        return NONE;
    }

    /** Returns a copy with this catalog, which on MariaDB, MySQL and SQL Server is the current database. */
    public SessionState withCatalog(String catalog) {
        return new SessionState(checkName("catalog", catalog), schemas, role, settings);
    }

    /** Returns a copy with this schema. On PostgreSQL it is the whole search path. */
    public SessionState withSchema(String schema) {
        return withSearchPath(schema);
    }

    /** Returns a copy with this schema, and others to search after it. Only PostgreSQL takes more than one. */
    public SessionState withSearchPath(String schema, String... others) {
        checkCount("schemas", 1 + others.length);
        List<String> path = new ArrayList<>(List.of(checkName("schema", schema)));
        for (String other : others) {
            path.add(checkName("schema", other));
        }
        return new SessionState(catalog, List.copyOf(path), role, settings);
    }

    /** Returns a copy with this role, which the pool's user must have been granted. */
    public SessionState withRole(String role) {
        if (checkName("role", role).equalsIgnoreCase("none")) {
            // Servers read it so even in quotes, and would leave the borrower the rights of the pool's own user.
            throw new IllegalArgumentException("A role cannot be named \"" + role + "\", which means having no role");
        }
        return new SessionState(catalog, schemas, role, settings);
    }

    /**
     * Returns a copy with this setting, in place of any of the same name; the case of A to Z does not matter in the name. A name with a dot, such
     * as {@code app.tenant}, is your own: a custom setting on PostgreSQL, and a user variable on MariaDB and MySQL, as a name that
     * starts with {@code @} also is. Any other is one of the server's.
     */
    public SessionState withSetting(String name, String value) {
        checkName("setting", name);
        Map<String, String> more = new TreeMap<>(settings);
        more.put(inLowerCase(name), checkText("value of the setting " + name, value, LONGEST_VALUE));
        checkCount("settings", more.size());
        return new SessionState(catalog, schemas, role, Collections.unmodifiableMap(more));
    }

    /** To PostgreSQL, other letters that differ in case are different letters. */
    private static String inLowerCase(String name) {
        char[] letters = name.toCharArray();
        for (int at = 0; at < letters.length; at++) {
            if (letters[at] >= 'A' && letters[at] <= 'Z') {
                letters[at] = Character.toLowerCase(letters[at]);
            }
        }
        return new String(letters);
    }

    private static String checkName(String of, String name) {
        if (checkText("name of a " + of, name, LONGEST_NAME).isBlank()) {
            throw new IllegalArgumentException("The name of a " + of + " is blank");
        }
        return name;
    }

    private static String checkText(String what, String text, int longest) {
        Objects.requireNonNull(text, () -> "The " + what + " is null");
        if (text.length() > longest) {
            throw new IllegalArgumentException(
                    "The " + what + " has " + text.length() + " characters, and the most is " + longest);
        }
        // A driver sends half a surrogate pair as "?", which would make two tenants one.
        if (text.codePoints().anyMatch(point -> point == 0 || Character.getType(point) == Character.SURROGATE)) {
            throw new IllegalArgumentException("The " + what + " has a NUL character, or half a surrogate pair");
        }
        return text;
    }

    private static void checkCount(String what, int count) {
        if (count > MOST_ENTRIES) {
            throw new IllegalArgumentException("A session state has at most " + MOST_ENTRIES + " " + what);
        }
    }

    /** Returns the catalog. */
    public Optional<String> catalog() {
        return Optional.ofNullable(catalog);
    }

    /** Returns the schema and any others of the search path, or an empty list. */
    public List<String> schemas() {
        return schemas;
    }

    /** Returns the role. */
    public Optional<String> role() {
        return Optional.ofNullable(role);
    }

    /** Returns the settings, by their names with A to Z in lower case. */
    public Map<String, String> settings() {
        return settings;
    }

    /** Tells whether it asks for nothing. */
    public boolean isEmpty() {
        return catalog == null && schemas.isEmpty() && role == null && settings.isEmpty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof SessionState state
                        && hash == state.hash
                        && Objects.equals(catalog, state.catalog)
                        && schemas.equals(state.schemas)
                        && Objects.equals(role, state.role)
                        && settings.equals(state.settings));
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /** Shows the names of the settings but not their values, which may be secret. */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "SessionState[", "]");
        catalog().ifPresent(name -> text.add("catalog=" + name));
        if (!schemas.isEmpty()) {
            text.add("schema=" + String.join(",", schemas));
        }
        role().ifPresent(name -> text.add("role=" + name));
        if (!settings.isEmpty()) {
            text.add("settings=" + settings.keySet());
        }
        return text.toString();
    }
}
