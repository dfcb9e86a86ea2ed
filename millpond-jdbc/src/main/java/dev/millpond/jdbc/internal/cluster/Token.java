package dev.millpond.jdbc.internal.cluster;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** A primary's position as text: the format's version, a checksum of the {@link Report#era}, and the position. Immutable. */
public final class Token {
    /** The most characters that a token has. */
    public static final int LONGEST = 512;

    /** Only a primary satisfies it. */
    public static final Token PRIMARY = new Token("1.primary", 0, null);

    private static final Pattern FORM = Pattern.compile("1\\.(?<era>[0-9a-f]{8})\\.(?:p(?<lsn>[0-9a-f]{1,15})"
            + "|m(?<server>[0-9]{1,10})(?<heads>(?:_[0-9]{1,10}-[0-9]{1,10}-[0-9]{1,18})*))");

    private final String text;
    private final long era;
    private final @Nullable Position position;

    private Token(String text, long era, @Nullable Position position) {
        this.text = text;
        this.era = era;
        this.position = position;
    }

    static Token of(Report primary) {
        String text = "1.%08x.%s".formatted(eraOf(primary), primary.position().text());
        return text.length() <= LONGEST && FORM.matcher(text).matches() ? parse(text) : PRIMARY;
    }

    static long eraOf(Report primary) {
        CRC32 sum = new CRC32();
        sum.update(primary.era().getBytes(StandardCharsets.UTF_8));
        return sum.getValue();
    }

    /** Reads a token. An error does not quote it, since it comes from outside. */
    public static Token parse(String text) {
        if (text.length() > LONGEST) {
            throw new IllegalArgumentException("A consistency token has at most " + LONGEST + " characters");
        }
        if (text.equals(PRIMARY.text)) {
            return PRIMARY;
        }
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("That is not a consistency token of version 1");
        }
        Position position = parts.group("lsn") != null
                ? new Lsn(Long.parseLong(parts.group("lsn"), 16))
                : new Gtids(
                        Long.parseLong(parts.group("server")), 0, Gtids.Gtid.parse(parts.group("heads")), List.of());
        return new Token(text, Long.parseLong(parts.group("era"), 16), position);
    }

    /** Tells whether a replica of a primary of that era has all that the token stands for. */
    boolean isMetBy(Report replica, long currentEra) {
        return position != null && era == currentEra && replica.position().reaches(position);
    }

    @Override
    public String toString() {
        return text;
    }
}
