package dev.millpond.jdbc;

import dev.millpond.jdbc.internal.cluster.Token;
import org.jspecify.annotations.Nullable;

/**
 * Stands for all that a primary had committed at one moment, so that a later request, in any process, can read it. Its text is
 * short, is safe in a cookie, a header or a URL, and holds no secret. Immutable.
 *
 * @see MillpondDataSource#consistencyToken()
 * @see MillpondDataSource#readAfter
 */
public final class ConsistencyToken {
    /** The time during which a thread's reads must satisfy a token. Close it on that thread. */
    public interface Scope extends AutoCloseable {
        @Override
        void close();
    }

    final Token token;

    ConsistencyToken(Token token) {
        this.token = token;
    }

    /**
     * Reads what {@link #toString()} wrote. A forged token can do no more than send its reads to the primary.
     *
     * @throws IllegalArgumentException if the text is malformed, of an unknown version, or over 512 characters long
     */
    public static ConsistencyToken parse(String text) {
        return new ConsistencyToken(Token.parse(text));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ConsistencyToken that && toString().equals(that.toString());
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    /** Returns the text, which has only letters, digits, dots, hyphens and underscores. */
    @Override
    public String toString() {
        return token.toString();
    }
}
